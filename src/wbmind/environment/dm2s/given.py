"""Trials that an experimenter supplies, in the form that the hackathon's recordings list them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from wbmind.architecture.errors import InputError, invalid, unknown
from wbmind.environment.dm2s.games import rule_of
from wbmind.environment.dm2s.trials import BARS, Period, Stimulus, Trial

MAX_TRIALS = 10_000
MAX_MS = 3_600_000
WHERE = 'options["trials"]'

Milliseconds = Annotated[float, Field(ge=0, le=MAX_MS)]


@dataclass(frozen=True, kw_only=True)
class Vocabulary:
    """What a profile can show."""

    shapes: tuple[str, ...]
    colors: tuple[str, ...]
    transforms: tuple[str, ...]
    candidates: int
    no_match: bool


class GivenFigure(BaseModel):
    model_config = ConfigDict(extra="forbid")

    shape: str
    color: str
    bar: str
    transform: str | None = None
    x: int | None = Field(None, ge=0, le=800)
    y: int | None = Field(None, ge=0, le=800)

    def placed(self, x: int, y: int, transform: str) -> Stimulus:
        """The figure, with the arguments in place of whatever it leaves open."""
        defaults: dict[str, Any] = {"x": x, "y": y, "transform": transform}
        return Stimulus(**(defaults | self.model_dump(exclude_none=True)))


class GivenTrial(BaseModel):
    model_config = ConfigDict(extra="forbid")

    period: Period
    correct_side: int = Field(ge=1, le=5)
    sample: GivenFigure
    match: GivenFigure | None
    distractor: GivenFigure | None = None
    distractors: list[GivenFigure] = []
    transform: str = "None"
    delay_ms: Milliseconds | None = None
    first_step: int | None = None  # a recording notes it; it follows from the player's presses

    @property
    def others(self) -> list[GivenFigure]:
        return [self.distractor] if self.distractor else self.distractors

    @property
    def candidates(self) -> list[GivenFigure]:
        """From left to right."""
        figures = list(self.others)
        if self.match:
            figures.insert(self.correct_side - 1, self.match)
        return figures

    def placed(self, spots: Sequence[tuple[int, int]], delay_ms: float) -> Trial:
        """The trial, by default with its sample at the first spot and candidates at the rest."""
        pairs = zip(self.candidates, spots[1:], strict=True)
        return Trial(
            period=self.period,
            sample=self.sample.placed(*spots[0], "None"),
            candidates=tuple(figure.placed(*spot, self.transform) for figure, spot in pairs),
            answer=self.correct_side,
            delay_ms=delay_ms if self.delay_ms is None else self.delay_ms,
        )


def read_trials(listed: object, vocabulary: Vocabulary) -> list[GivenTrial]:
    """Check a user's trials, and respell their names as `vocabulary` does."""
    if not isinstance(listed, list | tuple) or not 1 <= len(listed) <= MAX_TRIALS:
        raise InputError(f"{WHERE}: must be a list of 1 to {MAX_TRIALS:,} trials.")
    trials: list[GivenTrial] = []
    for index, entry in enumerate(listed):
        where = f"{WHERE}[{index}]"
        try:
            trial = GivenTrial.model_validate(entry)
        except ValidationError as error:
            keys = [*GivenTrial.model_fields, *GivenFigure.model_fields]
            raise invalid(error, where, keys) from None
        if trials and (trials[-1].period, trial.period) == ("play", "tutor"):
            raise InputError(f"{where}: a tutor trial follows a play trial. List tutoring first.")
        _check_layout(trial, vocabulary, where)
        _respell(trial, vocabulary, where)
        trials.append(trial)
    return trials


def games_that_fit(trials: Sequence[GivenTrial], games: Sequence[str]) -> list[str]:
    """Those of `games` whose rule picks the stated answer in every trial."""
    fitting = [game for game in games if all(_follows(t, rule_of(game)) for t in trials)]
    if fitting:
        return fitting
    faults = (
        f"the {rule} rule does not give the answer of trial "
        f"{next(index for index, trial in enumerate(trials) if not _follows(trial, rule))}"
        for rule in dict.fromkeys(map(rule_of, games))
    )
    raise InputError(
        f"{WHERE}: {'; '.join(faults)}. The match, and no distractor, must share the deciding "
        "attribute with the sample."
    )


def spelled(kind: str, name: str, names: Sequence[str], where: str) -> str:
    """The one of `names` that is `name` in any letter case."""
    for known in names:
        if known.casefold() == name.casefold():
            return known
    raise unknown(kind, name, names, where)


def _follows(trial: GivenTrial, rule: str) -> bool:
    wanted = getattr(trial.sample, rule)
    return all((getattr(f, rule) == wanted) == (f is trial.match) for f in trial.candidates)


def _check_layout(trial: GivenTrial, vocabulary: Vocabulary, where: str) -> None:
    count = vocabulary.candidates
    if trial.distractor and trial.distractors:
        raise InputError(f'{where}: has both "distractor" and "distractors". Keep one.')
    if trial.match is None and not vocabulary.no_match:
        raise InputError(f"{where}: has no match, which needs the challenge setting no_match.")
    if len(trial.candidates) != count:
        raise InputError(
            f"{where}: the environment shows {count} candidates, but the match and distractors "
            f"come to {len(trial.candidates)}."
        )
    sides = range(1, count + 1) if trial.match else [count + 1]
    if trial.correct_side not in sides:
        raise InputError(
            f"{where}, correct_side: got {trial.correct_side}, but a trial "
            f"{'with' if trial.match else 'without'} a match needs {' or '.join(map(str, sides))}."
        )


def _respell(trial: GivenTrial, vocabulary: Vocabulary, where: str) -> None:
    trial.transform = spelled("transform", trial.transform, vocabulary.transforms, where)
    for figure in (trial.sample, *trial.candidates):
        figure.shape = spelled("shape", figure.shape, vocabulary.shapes, where)
        figure.color = spelled("color", figure.color, vocabulary.colors, where)
        figure.bar = spelled("bar", figure.bar, BARS, where)
        if figure.transform is not None:
            figure.transform = spelled("transform", figure.transform, vocabulary.transforms, where)
