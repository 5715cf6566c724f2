"""Loads a class or function that a user names as `FILE.py:name`."""

import importlib
import sys
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from wbmind.architecture.errors import InputError, ModuleError, unknown
from wbmind.architecture.files import reading

_copies: dict[Path, Path] = {}  # what is run in place of a file
_neighbours: dict[str, dict[str, Path]] = {}  # for each file that ran: what it imported beside it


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


def source_files(path: Path) -> list[Path]:
    """A user's file, and those that it imports from its own folder."""
    return [path.resolve(), *sorted(_neighbours[_run(path).__name__].values())]


@contextmanager
def running_copies(copies: Mapping[Path, Path]) -> Iterator[None]:
    """Within the block, run each file's copy. Its `__file__` still names the original."""
    _copies.update(copies)
    try:
        yield
    finally:
        _copies.clear()


def _run(original: Path) -> ModuleType:
    path = _copies.get(original, original).resolve()
    with reading(original):
        source = path.read_bytes()
    name = f"wbmind_user_{zlib.crc32(bytes(path) + source):08x}"
    if name in _neighbours:
        return sys.modules[name]
    try:
        code = compile(source, path, "exec")
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        place = f", line {line}" if (line := getattr(error, "lineno", None)) else ""
        cause = getattr(error, "msg", str(error)) or "it is nested too deeply"
        raise InputError(f"{original}{place}: is not valid Python: {cause}.") from None
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(original)
    with _importing_from(path.parent) as neighbours:
        try:
            exec(code, vars(module))
        except (Exception, SystemExit) as error:
            raise ModuleError(
                f"{original}: raised {type(error).__name__} while it was loaded: {error}"
            ) from error
    _neighbours[name] = neighbours
    return module


@contextmanager
def _importing_from(folder: Path) -> Iterator[dict[str, Path]]:
    """Let a file import its neighbours, and never those of another file or of an earlier edit."""
    for earlier in _neighbours.values():
        for name in earlier:
            sys.modules.pop(name, None)
            sys.modules.pop(name.partition(".")[0], None)  # a package may have no file of its own
    found: dict[str, Path] = {}
    known = set(sys.modules)
    sys.path.append(str(folder))  # last, so that a neighbour hides no installed package
    importlib.invalidate_caches()
    try:
        yield found
    finally:
        sys.path.remove(str(folder))
    for name in set(sys.modules) - known:
        file, home = getattr(sys.modules[name], "__file__", None), folder.joinpath(*name.split("."))
        if file and Path(file) in (home.with_suffix(".py"), home / "__init__.py"):
            found[name] = Path(file)
