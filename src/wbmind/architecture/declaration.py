"""What a module class must declare before it can be wired, and the making of its instances."""

from typing import get_args

import numpy as np

from wbmind.architecture.errors import InputError, ModuleError
from wbmind.architecture.messages.base import Message
from wbmind.architecture.module import Module, Params, Phase, Setup, Weights


def declared(found: object, name: str) -> type[Module]:
    """`found`, if it is a module class whose declarations have the right form."""
    if not _is_subclass(found, Module):
        raise InputError(f"{name}: is not a subclass of wbmind.Module.")
    assert isinstance(found, type)
    if fault := _fault(found):
        raise InputError(f"{name}: {fault}")
    return found


def _fault(cls: type[Module]) -> str | None:
    if not isinstance(cls.sends, tuple | list) or not all(
        _is_subclass(kind, Message) for kind in cls.sends
    ):
        return "make `sends` a tuple of message classes, with a comma if it has one: (Recall,)."
    if not _is_subclass(cls.Params, Params):
        return "make the inner class `Params` a subclass of wbmind.Params."
    if not isinstance(cls.learns_in, tuple | list) or not (
        set(cls.learns_in) <= set(get_args(Phase)) - {"evaluation"}
    ):
        return (
            f'`learns_in` is {cls.learns_in!r}. Make it a tuple of "pretraining", "training" or '
            "both: nothing learns in evaluation."
        )
    return None


def _is_subclass(found: object, base: type) -> bool:
    return isinstance(found, type) and issubclass(found, base)


def instance(cls: type[Module], setup: Setup) -> Module:
    try:
        return cls(setup)
    except Exception as error:
        raise _blame(cls, setup, "__init__(self, setup)", error) from error


def initial_weights(cls: type[Module], setup: Setup) -> Weights:
    module = instance(cls, setup)
    try:
        weights = module.initial_weights()
    except Exception as error:
        raise _blame(cls, setup, "initial_weights()", error) from error
    if fault := weights_fault(weights):
        raise InputError(f"{setup.name} ({cls.__name__}): initial_weights() gives {fault}")
    return weights


def weights_fault(weights: object) -> str | None:
    """What in `weights` a checkpoint could not hold, and how to mend it."""
    if not isinstance(weights, dict):
        return f"{type(weights).__name__}. Make it a dict of NumPy arrays."
    for key, array in weights.items():
        if not (isinstance(key, str) and isinstance(array, np.ndarray)) or (
            array.dtype.kind not in "biuf"
        ):
            return (
                f"{array!r:.40} under {key!r}. A checkpoint holds only NumPy arrays of real "
                "numbers, under text keys."
            )
    return None


def _blame(cls: type[Module], setup: Setup, method: str, error: Exception) -> Exception:
    if isinstance(error, InputError):
        raise error  # a bad setting is no fault of the module
    return ModuleError(
        f"{setup.name} ({cls.__name__}) raised {type(error).__name__}: {error}\n"
        f"before the session began, in {method}"
    )
