"""The hackathon's JSON configs. Keys keep its spelling, and default to its six games' values."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from wbmind.architecture.errors import InputError, invalid, unknown
from wbmind.architecture.files import read_json
from wbmind.environment.dm2s.games import GAMES, is_delayed, rule_of
from wbmind.environment.dm2s.given import MAX_MS, MAX_TRIALS, Milliseconds

GAME_TYPES = {"color": "color", "shape": "shape", "position": "bar"}  # its name: our rule
SHAPES = ("Barred_Ring", "Triangle", "Crescent", "Cross", "Heart", "Square")
COLORS = ("LB", "LG", "PINK")
TRANSFORMS = ("None", "Reduce", "Rotate")
DELAY_STATES = {
    name: {"interval": 2000} for name in ("tutor-stim", "tutor-hide", "play-stim", "play-hide")
}
BASIC_STATES = {
    "tutor-show": {"interval": 1000},
    "tutor-feedback": {"interval": 1000, "flash_interval": 100},
    "inter": {"interval": 1200, "flash_interval": 400},
    "play-show": {"interval": 5000},
    "play-feedback": {"interval": 1000, "flash_interval": 100},
}
STATES = DELAY_STATES | BASIC_STATES

Names = Annotated[list[str], Field(min_length=1, max_length=1000)]
Fraction = Annotated[float, Field(gt=0, le=1)]


class State(BaseModel):
    model_config = ConfigDict(extra="forbid")

    interval: Milliseconds
    flash_interval: float | None = Field(None, ge=1, le=MAX_MS)


class Config(BaseModel):
    model_config = ConfigDict(extra="forbid")

    observationRepeat: int = Field(2, ge=0, le=MAX_TRIALS)
    mainTaskRepeat: int = Field(6, ge=0, le=MAX_TRIALS)
    frameRate: float = Field(3, ge=0.1, le=1000)
    videoWidth: int = Field(800, ge=100, le=2000)
    videoHeight: int = Field(800, ge=100, le=2000)
    states: dict[str, State]
    gameTypes: Names
    txTypes: Names = list(TRANSFORMS)
    colors: Names = list(COLORS)
    shapes: Names = list(SHAPES)
    enable_active_vision: int = Field(1, ge=0, le=1)
    grid_length_x: int = Field(5, ge=1, le=200)
    grid_length_y: int = Field(5, ge=1, le=200)
    fovea_fraction: Fraction = 0.25
    fovea_scale: Fraction = 0.2
    peripheral_scale: Fraction = 0.02
    peripheral_noise_magnitude: float = Field(0.1, ge=0, le=2)
    screen_scale: Fraction = 0.1
    show_fovea_on_screen: int = Field(0, ge=0, le=1)
    # These three change nothing. `sprites` says where the figures are.
    imageDir: str = ""
    gaze_step_size: int = 100
    summaries: bool = False

    @property
    def fovea_side(self) -> int:
        return int(2 * int(0.5 * self.videoWidth * self.fovea_fraction) * self.fovea_scale)

    @property
    def periphery_side(self) -> int:
        return int(self.videoWidth * self.peripheral_scale)

    @property
    def full_side(self) -> int:
        return int(self.videoWidth * self.screen_scale)

    @property
    def games(self) -> tuple[str, ...]:
        """Those whose type is listed, whose states are timed, and that can have a distractor."""
        rules = {GAME_TYPES[name] for name in self.gameTypes}
        for rule, names in (("shape", self.shapes), ("color", self.colors)):
            if len({name.casefold() for name in names}) < 2:
                rules.discard(rule)
        can_delay = DELAY_STATES.keys() <= self.states.keys()
        return tuple(g for g in GAMES if rule_of(g) in rules and (can_delay or not is_delayed(g)))

    @model_validator(mode="after")
    def _check(self) -> Self:
        for kind, names, known in (
            ("state", self.states, STATES),
            ("game type", self.gameTypes, GAME_TYPES),
            ("transform", self.txTypes, TRANSFORMS),
        ):
            for name in names:
                if name not in known:
                    raise unknown(kind, name, known)
        for name, usual in BASIC_STATES.items():
            if name not in self.states:
                raise ValueError(f'"states" lacks "{name}"')
            if "flash_interval" in usual and self.states[name].flash_interval is None:
                raise ValueError(f'the state "{name}" lacks "flash_interval"')
        if self.videoWidth != self.videoHeight:
            raise ValueError("videoWidth and videoHeight differ, but the screen must be square")
        for key, side in (
            ("fovea_scale", self.fovea_side),
            ("peripheral_scale", self.periphery_side),
            ("screen_scale", self.full_side),
        ):
            if side < 1:
                raise ValueError(f"{key} is so small that no pixel is left")
        if not self.games:
            raise ValueError("no game can be played: a distractor needs a second shape or colour")
        return self


def parse_config(raw: object, where: str) -> Config:
    """A config from parsed JSON. `where` names its source in errors."""
    if not isinstance(raw, Mapping):
        raise InputError(f"{where}: must hold one JSON object, as the hackathon's configs do.")
    try:
        return Config.model_validate(raw)
    except ValidationError as error:
        raise invalid(error, where, [*Config.model_fields, *State.model_fields]) from None


def read_config(path: str | Path) -> dict[str, Any]:
    """A hackathon config, checked, with defaults for the keys that it leaves out."""
    config = parse_config(read_json(Path(path), limit_mb=1), str(path))
    return config.model_dump(exclude_none=True)


def overridden(raw: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """`raw` with `changes` laid over it. Tables merge, so that one state can change alone."""
    merged = dict(raw)
    for key, value in changes.items():
        both = isinstance(value, Mapping) and isinstance(raw.get(key), Mapping)
        merged[key] = overridden(raw[key], value) if both else value
    return merged
