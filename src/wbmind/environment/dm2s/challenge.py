"""The `challenge` profile: the hackathon's written description, with its leaks closed."""

import random
from collections.abc import Sequence

import numpy as np
from PIL import Image

from wbmind.architecture.errors import InputError
from wbmind.environment.dm2s import design, drawings
from wbmind.environment.dm2s.eyes import MovingEye
from wbmind.environment.dm2s.fitting import TRANSFORMS, disc, fitted
from wbmind.environment.dm2s.games import rule_of
from wbmind.environment.dm2s.given import GivenTrial, Vocabulary
from wbmind.environment.dm2s.profile import Profile, View, bar_patch
from wbmind.environment.dm2s.scene import Color, Patch, Scene
from wbmind.environment.dm2s.settings import ChallengeSettings
from wbmind.environment.dm2s.sprites import OWN, Sprites
from wbmind.environment.dm2s.trials import BARS, Period, Session, Stimulus, Trial, periods

SHAPES = ("Barred_Ring", "Triangle", "Crescent", "Heart", "Pentagon")
COLORS = ("LB", "LG", "YELLOW", "PINK")

SCREEN_PX = 800
BAND_PX = 50
SAMPLE_Y, CANDIDATES_Y = 190, 460
PITCH_PX = {2: 300, 3: 250, 4: 200}  # between columns, by their number
JITTER_PX = 25
CROWDED_JITTER_PX = 10  # across, with four columns: keeps neighbours' bars apart
BUTTON_TOP, BUTTON_SIZE = 625, (120, 50)
NO_MATCH_BOX = (340, 697, 120, 36)
NO_MATCH_COLOR: Color = (0, 110, 130)
PAUSE_STEPS = 4  # feedback, and the break between the periods


class Challenge(Profile):
    def __init__(self, settings: ChallengeSettings, sprites: Sprites) -> None:
        self._settings, self._sprites = settings, sprites
        count = settings.candidates
        self.vocabulary = _vocabulary(settings, sprites)
        self.step_ms, self.play_trials = settings.step_ms, settings.trials
        self.eye = MovingEye(
            screen_px=SCREEN_PX,
            fovea_px=120,
            fovea_side=40,
            periphery_side=32,
            noise=settings.noise,
            columns=32,
            rows=32,
            resample=Image.Resampling.BOX,
        )
        first = (SCREEN_PX - (count - 1) * PITCH_PX[count]) // 2
        self._columns = [first + index * PITCH_PX[count] for index in range(count)]
        boxes = [(x - BUTTON_SIZE[0] // 2, BUTTON_TOP, *BUTTON_SIZE) for x in self._columns]
        self.button_boxes = (*boxes, NO_MATCH_BOX) if settings.no_match else tuple(boxes)
        self._button_colors = (*drawings.BUTTON_COLORS[:count], NO_MATCH_COLOR)
        self._steps = {
            "tutor-stim": self._steps_past(settings.sample_ms),
            "play-stim": self._steps_past(settings.sample_ms),
            "tutor-show": 2 * (count + 1) + 3,  # a look at each figure and each bar, and spare
            "play-show": self._steps_past(settings.timeout_ms),
        }
        self._rng = random.Random()

    def seed(self, seed: int) -> None:
        self._rng.seed(seed)

    def draw_session(self, games: Sequence[str], rng: np.random.Generator) -> Session:
        game, settings = games[int(rng.integers(len(games)))], self._settings
        rules = rule_of(game), settings.candidates, settings.no_match, self._rng
        holders = design.draw_demonstrations(settings.demonstrations, *rules)
        holders += [design.draw_holders(*rules) for _ in range(settings.trials)]
        order = periods(settings.demonstrations, settings.trials)
        trials = [self._draw_trial(game, *pair) for pair in zip(order, holders, strict=True)]
        return Session(game=game, periods=order, trials=iter(trials))

    def place(self, given: GivenTrial) -> Trial:
        return given.placed(self._draw_spots(), self._draw_delay_ms())

    def is_over(self, state: str, trial: Trial | None, steps: int, elapsed_ms: float) -> bool:
        if trial and state.endswith("-hide"):
            return steps >= round(trial.delay_ms / self.step_ms)
        return steps >= self._steps.get(state, PAUSE_STEPS)

    def flashes(self, state: str, steps: int, elapsed_ms: float) -> bool:
        if state == "inter":
            return steps == 2
        return steps == 1 and (state == "tutor-feedback" or self._settings.feedback)

    def scenes(self, view: View) -> tuple[Scene, Scene]:
        blank = view.blank(SCREEN_PX)
        if view.trial is None:
            return blank, blank
        verdict_top = SCREEN_PX - BAND_PX if self._settings.feedback else None
        shared = view.bands(SCREEN_PX, BAND_PX, verdict_top=verdict_top)
        for index, (left, top, width, height) in enumerate(self.button_boxes):
            lit = index + 1 == view.lit_button
            picture = drawings.button(width, height, self._button_colors[index], lit=lit)
            shared.append(picture.at(left, top))
        figures: list[Patch] = []
        discs: list[Patch] = []
        for item in view.stimuli:
            sprite = self._sprites.figure(item.shape, item.color)
            figures.append(fitted(sprite, item.transform).centred(item.x, item.y))
            blob = disc(self._sprites, self.vocabulary.shapes, item.color)
            discs.append(blob.centred(item.x, item.y))
            shared.append(bar_patch(item, distance=70, length=64, thickness=14))
        return blank._replace(patches=(*figures, *shared)), blank._replace(
            patches=(*discs, *shared)
        )

    def _steps_past(self, duration_ms: float) -> int:
        """The steps until strictly more than `duration_ms` has passed, as the hackathon counts."""
        return int(round(duration_ms / self.step_ms, 6)) + 1

    def _draw_trial(self, game: str, period: Period, holders: design.Holders) -> Trial:
        count, names = self._settings.candidates, self.vocabulary
        values = {"shape": names.shapes, "color": names.colors, "bar": BARS}
        figures = design.draw_figures(holders, values, count, self._rng)
        transforms = ["None", *self._rng.choices(names.transforms, k=count)]
        sample, *candidates = (
            Stimulus(**figure, transform=transform, x=x, y=y)
            for figure, transform, (x, y) in zip(
                figures, transforms, self._draw_spots(), strict=True
            )
        )
        return Trial(
            period=period,
            sample=sample,
            candidates=tuple(candidates),
            answer=holders[rule_of(game)] + 1,
            delay_ms=self._draw_delay_ms(),
        )

    def _draw_spots(self) -> list[tuple[int, int]]:
        """The centres of the sample and of each candidate."""
        across = CROWDED_JITTER_PX if len(self._columns) == 4 else JITTER_PX
        homes = [(SCREEN_PX // 2, SAMPLE_Y, JITTER_PX)]
        homes += [(x, CANDIDATES_Y, across) for x in self._columns]
        between = self._rng.randint
        return [(between(x - dx, x + dx), y + between(-JITTER_PX, JITTER_PX)) for x, y, dx in homes]

    def _draw_delay_ms(self) -> float:
        return self._rng.uniform(*self._settings.delay_range_ms)


def _vocabulary(settings: ChallengeSettings, sprites: Sprites) -> Vocabulary:
    usual_shapes, usual_colors = (SHAPES, COLORS) if sprites is OWN else (None, None)
    shapes, colors = sprites.table(settings.shapes or usual_shapes, settings.colors or usual_colors)
    if min(len(shapes), len(colors)) < 2:
        raise InputError(
            f"{sprites.source}: the challenge needs two shapes that both come in the same two "
            f"colours, but the most on offer is {', '.join(shapes)} in {', '.join(colors)}."
        )
    return Vocabulary(
        shapes=shapes,
        colors=colors,
        transforms=tuple(TRANSFORMS),
        candidates=settings.candidates,
        no_match=settings.no_match,
    )
