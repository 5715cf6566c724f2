"""Loads a class or function that a user names as `FILE.py:name`."""

import importlib.util
import sys
import zlib
from pathlib import Path
from types import ModuleType

from wbmind.architecture.errors import InputError, ModuleError, unknown
from wbmind.architecture.files import reading


def load_object(reference: str) -> object:
    """Run the file, once for each content that it has had, and return the named object."""
    file, colon, name = reference.rpartition(":")
    if not colon or not file.lower().endswith(".py"):
        raise InputError(f"{reference}: write FILE.py:NAME, such as my_memory.py:MyMemory.")
    module = _run(Path(file))
    if not hasattr(module, name):
        own = [
            key
            for key, value in vars(module).items()
            if getattr(value, "__module__", None) == module.__name__
        ]
        raise unknown("name", name, own, file)
    return getattr(module, name)


def _run(path: Path) -> ModuleType:
    with reading(path):
        source = path.read_bytes()
    name = f"wbmind_user_{zlib.crc32(source):08x}"
    if name not in sys.modules:
        module = importlib.util.module_from_spec(importlib.machinery.ModuleSpec(name, None))
        module.__file__ = str(path)
        sys.modules[name] = module
        try:
            exec(compile(source, path, "exec"), vars(module))
        except Exception as error:
            del sys.modules[name]
            raise ModuleError(
                f"{path}: raised {type(error).__name__} while it was loaded: {error}"
            ) from error
    return sys.modules[name]
