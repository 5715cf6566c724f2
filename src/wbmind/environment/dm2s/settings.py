"""The settings of the `challenge` profile."""

from contextlib import suppress
from typing import Annotated, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)

from wbmind.environment.dm2s.given import MAX_MS, MAX_TRIALS, Milliseconds

Duration = Annotated[float, Field(gt=0, le=MAX_MS)]
NameList = Annotated[tuple[str, ...], Field(min_length=2, max_length=1000)]


class ChallengeSettings(BaseModel):
    """Arguments of `gymnasium.make`, or `--set env.KEY=VALUE`."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    candidates: int = Field(2, ge=2, le=4)
    no_match: bool = False  # one more button, for the trials in which no candidate matches
    delay_ms: float | tuple[float, float] = (700.0, 2000.0)  # fixed, or a range to draw from
    demonstrations: int = Field(3, ge=0, le=MAX_TRIALS)
    trials: int = Field(6, ge=1, le=MAX_TRIALS)
    feedback: bool = True  # False: no verdict and no lit button during play
    step_ms: float = Field(1000 / 3, ge=1, le=10_000)
    sample_ms: Milliseconds = 2000.0  # how long a delayed game shows its sample
    timeout_ms: Duration = 5000.0
    noise: float = Field(0.1, ge=0, le=2)  # the full width of the periphery's uniform noise
    shapes: NameList | None = None
    colors: NameList | None = None

    @field_validator("delay_ms", mode="wrap")
    @classmethod
    def _check_delay(cls, value: object, parse: ValidatorFunctionWrapHandler) -> object:
        with suppress(ValidationError):  # one message in place of one for each form
            delay = parse(value)
            low, high = _as_range(delay)
            if 0 <= low <= high <= MAX_MS:
                return delay
        raise ValueError(f"it must be a number or a range [low, high], from 0 to {MAX_MS:,}")

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        for key, names in (("shapes", self.shapes), ("colors", self.colors)):
            if names and len({name.casefold() for name in names}) < len(names):
                raise ValueError(f'"{key}" lists a name twice')
        return self

    @property
    def delay_range_ms(self) -> tuple[float, float]:
        return _as_range(self.delay_ms)


def _as_range(delay: float | tuple[float, float]) -> tuple[float, float]:
    return delay if isinstance(delay, tuple) else (delay, delay)
