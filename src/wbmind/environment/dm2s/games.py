"""The six games, and what each is worth."""

from collections.abc import Mapping
from types import MappingProxyType

ATTRIBUTES = ("shape", "color", "bar")
POINTS: Mapping[str, int] = MappingProxyType(
    {
        "shape": 60,
        "color": 20,
        "bar": 20,
        "delayed-shape": 120,
        "delayed-color": 40,
        "delayed-bar": 40,
    }
)
GAMES = tuple(POINTS)


def rule_of(game: str) -> str:
    """The attribute that decides the match."""
    return game.removeprefix("delayed-")


def is_delayed(game: str) -> bool:
    """Whether the sample has gone by the time that the candidates show."""
    return game != rule_of(game)
