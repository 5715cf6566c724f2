"""What a check can find."""

from dataclasses import dataclass
from typing import Literal


class BreachError(Exception):
    """The contract is broken. The text says what to mend."""


class Advice(Exception):
    """The module works, but could serve better."""


@dataclass(frozen=True, slots=True)
class Verdict:
    check: str
    status: Literal["ok", "advice", "failed", "skipped"]
    detail: str
    traceback: str = ""
