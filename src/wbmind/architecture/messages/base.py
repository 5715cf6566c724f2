"""What every message has."""

from dataclasses import dataclass, fields
from functools import cache
from typing import Any, TypeVar, dataclass_transform

from numpy.typing import NDArray

Array = NDArray[Any]
T = TypeVar("T")


@dataclass_transform(frozen_default=True, kw_only_default=True)
def record(cls: type[T]) -> type[T]:
    """Make a class a frozen dataclass with slots and keyword-only fields, as messages are."""
    return dataclass(frozen=True, slots=True, kw_only=True)(cls)


@record
class Message:
    """One event on the bus. The bus fills in these four fields when it is sent."""

    id: int = -1  # counts from 0 in each session
    time_ms: float = 0.0  # when it was sent, from the start of the session
    sender: str = ""
    causes: tuple[int, ...] = ()  # the ids of the messages that led to it


@record
class Percept(Message):
    """News of the outside world, on which a program's production can fire."""


@cache
def array_fields(kind: type[Message]) -> tuple[str, ...]:
    """The fields that are declared as arrays. The bus makes them read-only."""
    return tuple(field.name for field in fields(kind) if "array" in str(field.type).lower())
