"""Choosing, acting, and learning what came of it."""

from typing import Literal

from wbmind.architecture.messages.base import Array, Message, Percept, record
from wbmind.architecture.messages.memory import Symbol


@record
class Bids(Message):
    """Actions that compete in one loop through the basal ganglia."""

    loop: str
    names: tuple[str, ...]
    buttons: tuple[int | None, ...]  # the button that each bid would press, if any
    features: Array  # bid, feature: the cortical input to each striatal channel
    situation: Array  # feature: the input from which the worth of this moment is judged
    informed: float = 0.0  # how much of what the choice needs is known


@record
class Release(Message):
    """The bid that the basal ganglia let through."""

    bids: int  # the id of the message that made the bids
    loop: str
    choice: int
    name: str
    pallidum: tuple[float, ...]  # each channel's inhibitory output; the lowest is released


@record
class Press(Message):
    """A command to the hand."""

    button: int  # from 1


@record
class Action(Percept):
    """What the body did at the end of a step."""

    action: int  # in the environment's numbering
    button: int | None
    guess: bool  # time ran short, and the body pressed at random


@record
class Reward(Percept):
    """A reward from the environment. Zero is not sent."""

    value: float


@record
class Evidence(Message):
    """A button turned out right or wrong, and how well each variant of the program foresaw it."""

    source: Literal["shown", "reward"]
    button: int
    correct: bool
    support: tuple[float, ...]  # the probability that each variant gave this button
    fit: tuple[float, ...]  # from 0 to 1: how plausible the trial itself is under each variant


@record
class Posterior(Message):
    """The belief in each variant of the program."""

    variants: tuple[str, ...]
    probabilities: tuple[float, ...]


@record
class Answer(Message):
    """The reply to a question."""

    value: Symbol | tuple[int, ...] | None
    guess: bool = False
