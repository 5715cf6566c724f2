"""Which pools stand for a value. A digit is three active pools out of a column of six.

No pattern lies inside another, so a pool that falls silent or lights up spoils its digit, and
cannot turn it into another.
"""

import itertools
from dataclasses import dataclass
from typing import Protocol, TypeVar

import numpy as np

from wbmind.architecture.errors import InputError
from wbmind.architecture.messages.base import Array
from wbmind.architecture.messages.memory import Code, Symbol

Held = TypeVar("Held")

COLUMN = 6
PATTERNS = [pattern for pattern in itertools.product((0, 1), repeat=COLUMN) if sum(pattern) == 3]
DIGITS = {pattern: digit for digit, pattern in enumerate(PATTERNS)}
BASE = len(PATTERNS)
SYMBOL_COLUMNS = 3
MAX_SYMBOLS = BASE**SYMBOL_COLUMNS


class Spelling(Protocol[Held]):
    columns: int

    def pattern(self, value: Held, /) -> Array:
        """Whether each pool is to be lit."""

    def read(self, active: Array) -> Held | None:
        """The value that these active pools spell."""


@dataclass
class Numbers:
    """A code, with a column for each number, to the nearest nineteenth. An unknown one is dark."""

    columns: int

    def pattern(self, code: Code) -> Array:
        return _pattern(
            [None if v is None else round(min(1, max(0, v)) * (BASE - 1)) for v in code.values]
        )

    def read(self, active: Array) -> Code:
        return Code(tuple(None if d is None else round(d / (BASE - 1), 4) for d in _digits(active)))


class Codebook:
    """Gives each symbol a pattern when it is first met. It does not know which key holds which."""

    columns = SYMBOL_COLUMNS

    def __init__(self) -> None:
        self._symbols: list[Symbol] = []
        self._numbers: dict[tuple[type, Symbol], int] = {}  # by type too, since True == 1

    def pattern(self, symbol: Symbol) -> Array:
        if (type(symbol), symbol) not in self._numbers:
            if len(self._symbols) == MAX_SYMBOLS:
                raise InputError(
                    f"The spiking memory has room for {MAX_SYMBOLS:,} different symbols."
                )
            self._numbers[type(symbol), symbol] = len(self._symbols)
            self._symbols.append(symbol)
        number = self._numbers[type(symbol), symbol]
        return _pattern([number // BASE**place % BASE for place in range(SYMBOL_COLUMNS)])

    def read(self, active: Array) -> Symbol | None:
        number = 0
        for digit in reversed(_digits(active)):
            if digit is None:
                return None
            number = number * BASE + digit
        return self._symbols[number] if number < len(self._symbols) else None


def _pattern(digits: list[int | None]) -> Array:
    return np.array([(0,) * COLUMN if d is None else PATTERNS[d] for d in digits], bool).ravel()


def _digits(active: Array) -> list[int | None]:
    return [DIGITS.get(tuple(column)) for column in active.reshape(-1, COLUMN).tolist()]
