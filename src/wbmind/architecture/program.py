"""Programs: the productions that a task hands to the `rules` module.

A program has no state. A production sees one percept and what memory recalled for it, so a fact
outlives its step only by being stored.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar, cast

from wbmind.architecture.messages.base import Array, Message, Percept, record
from wbmind.architecture.messages.memory import Key, Value

P = TypeVar("P", bound=Percept)
Q = TypeVar("Q", bound=Percept)
V = TypeVar("V", bound=Value)


@record
class Fired(Message):
    """A production took a step. What the step sends has this among its causes."""

    production: str


@dataclass(frozen=True, slots=True)
class Step(Generic[P]):
    """All that a production has to go on."""

    percept: P
    recalled: Mapping[Key, Value | None]
    companions: Mapping[type[Percept], Percept]  # the latest of each kind since the last step
    posterior: tuple[float, ...]  # over the program's variants
    chance: Callable[[], float]  # a uniform draw from the rules module's stream, for guessing

    def companion(self, kind: type[Q]) -> Q | None:
        return cast(Q | None, self.companions.get(kind))

    def held(self, key: Key, kind: type[V]) -> V | None:
        """What memory recalled for a key, or None if that is lost or is a value of another type."""
        value = self.recalled[key]
        return value if type(value) is kind else None


@dataclass(frozen=True, slots=True)
class Option:
    """One thing that could be done, and the messages that do it."""

    name: str
    commands: tuple[Message, ...] = ()
    button: int | None = None


@dataclass(frozen=True, slots=True)
class Choice:
    """Options that a production leaves to the basal ganglia. See `Bids`."""

    loop: str
    options: tuple[Option, ...]
    features: Array
    situation: Array
    informed: float = 0.0


@dataclass(frozen=True, slots=True)
class Production(Generic[P]):
    """When a percept of this kind comes, read these keys and then do this."""

    name: str
    on: type[P]
    reads: Callable[[P], tuple[Key, ...]]
    fire: Callable[[Step[P]], Iterable[Message | Choice]]
    when: Callable[[P], bool] | None = None  # the first production that fits is the one that fires
    settle_ms: float = 0.0  # how long to wait for companions before reading memory


@dataclass(frozen=True, slots=True)
class Loop:
    """The inputs of one loop through the basal ganglia, by name."""

    name: str
    features: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Program:
    """A task's productions, and the variants among which evidence has to decide."""

    productions: tuple[Production[Any], ...]
    sends: tuple[type[Message], ...]  # beyond those of the rules module itself
    variants: tuple[str, ...] = ("given",)
    loops: tuple[Loop, ...] = ()
    situation: tuple[str, ...] = ()  # the names of the features of `Choice.situation`
