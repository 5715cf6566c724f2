"""Change detection and continuous colour report, run on any brain's memory."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from wbmind.architecture.config import BrainConfig
from wbmind.architecture.messages.memory import Angle
from wbmind.environment.human.study import Condition
from wbmind.experiments.human.subject import Subject
from wbmind.experiments.sessions import run_sessions

BETWEEN_TRIALS_MS = 900.0  # Adam and others (2015)
CHANGE_DEG = 180.0  # a change is to the opposite colour, and is reported past half of this
BLOCK_TRIALS = 250  # trials in one session; even, so that half of each block's probes change


@dataclass(frozen=True, slots=True)
class Trial:
    """One array and one answer. Colours are degrees on the wheel, from 0 to 360."""

    condition: Condition
    target: float
    non_targets: tuple[float, ...]
    held: bool  # whether memory returned a colour; if not, the response is a guess
    response: float  # a colour; in change detection, 1 for "changed" and 0 for "same"
    changed: bool | None = None  # None in colour report

    @property
    def error_deg(self) -> float:
        """The signed error of a colour report."""
        return _difference(self.response, self.target)


def run_blocks(
    config: BrainConfig, conditions: Sequence[Condition], trials: int, seed: int, workers: int = 1
) -> Iterator[list[Trial]]:
    """`trials` trials of each condition. They do not depend on which other conditions are run."""
    play = partial(_run_block, config, seed)
    return run_sessions(play, blocks(conditions, trials), config, workers)


def blocks(conditions: Sequence[Condition], trials: int) -> list[tuple[Condition, range]]:
    """The sessions into which the trials are split."""
    return [
        (condition, range(start, min(trials, start + BLOCK_TRIALS)))
        for condition in conditions
        for start in range(0, trials, BLOCK_TRIALS)
    ]


def _run_block(config: BrainConfig, seed: int, block: tuple[Condition, range]) -> list[Trial]:
    condition, numbers = block
    paradigm, *levels = condition
    stream = (seed, int(paradigm == "change"), *map(round, levels), numbers.start)
    subject = Subject(config, seed=stream)
    return [_run_trial(subject, condition, changed=number % 2 == 1) for number in numbers]


def _run_trial(subject: Subject, condition: Condition, *, changed: bool) -> Trial:
    colours = subject.rng.uniform(0, 360, condition.set_size).tolist()
    probed = int(subject.rng.integers(condition.set_size))
    guess = subject.rng.uniform(0, 360)  # falls on either side of the criterion equally often
    subject.show({f"place {n}": Angle(c) for n, c in enumerate(colours)}, condition.array_ms)
    subject.wait(condition.delay_ms)
    recalled = subject.recall(f"place {probed}")
    subject.clear()
    subject.wait(BETWEEN_TRIALS_MS)

    target = colours.pop(probed)
    held = isinstance(recalled, Angle)
    colour = recalled.degrees % 360 if isinstance(recalled, Angle) else guess
    if condition.paradigm == "report":
        return Trial(condition, target, tuple(colours), held, colour)
    looks_changed = abs(_difference(target + changed * CHANGE_DEG, colour)) > CHANGE_DEG / 2
    return Trial(condition, target, tuple(colours), held, int(looks_changed), changed)


def _difference(first_deg: float, second_deg: float) -> float:
    return (first_deg - second_deg + 180) % 360 - 180
