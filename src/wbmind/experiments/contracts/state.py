"""Finds state that lives outside a module's instance, or randomness that is not its own."""

import inspect
import pickle
import random
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress

import numpy as np

from wbmind.architecture.module import Module

_GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)


def shared_state(cls: type[Module]) -> dict[str, bytes]:
    """The content of each class attribute, global and default argument that the class can reach."""
    return _contents(dict(_shared(cls)))


def _shared(cls: type[Module]) -> Iterator[tuple[str, object]]:
    for base in (base for base in cls.__mro__ if base not in Module.__mro__):
        for name, value in vars(base).items():
            yield f"the class attribute {base.__name__}.{name}", value
            if inspect.isfunction(value):
                defaults = value.__defaults__, value.__kwdefaults__
                yield f"a default argument of {base.__name__}.{name}", defaults
        for name, value in vars(sys.modules[base.__module__]).items():
            if not name.startswith("__"):
                yield f"the global {name}", value


def global_streams() -> dict[str, bytes]:
    """The state of the random streams that the whole process shares."""
    legacy = np.random.get_state()  # noqa: NPY002
    return _contents({"random": random.getstate(), "numpy.random": legacy})


def own_streams(module: Module) -> dict[str, bytes]:
    """The state of each random generator that a module has made for itself."""
    held = vars(module).items()
    return _contents({f"self.{k}": value for k, value in held if isinstance(value, _GENERATORS)})


def changed(before: Mapping[str, bytes], after: Mapping[str, bytes]) -> list[str]:
    return [name for name in {**before, **after} if before.get(name) != after.get(name)]


def _contents(values: Mapping[str, object]) -> dict[str, bytes]:
    """What cannot be pickled is left out. If it leaks, two like sessions will still differ."""
    contents = {}
    for name, value in values.items():
        with suppress(Exception):
            contents[name] = pickle.dumps(value)
    return contents
