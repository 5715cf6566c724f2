"""The `official` profile: the WBA hackathon's environment, pixel for pixel and quirks included.

Reimplements the behaviour of https://github.com/wbap/WM_Hackathon (Riken, 2020).
"""

import hashlib
import math
from collections.abc import Sequence
from functools import lru_cache, partial

import numpy as np
from PIL import Image

from wbmind.architecture.errors import InputError
from wbmind.environment.dm2s import drawings
from wbmind.environment.dm2s.config import GAME_TYPES, TRANSFORMS, Config
from wbmind.environment.dm2s.eyes import FixedEye, MovingEye
from wbmind.environment.dm2s.games import rule_of
from wbmind.environment.dm2s.given import WHERE, GivenTrial, Vocabulary
from wbmind.environment.dm2s.profile import Profile, View, bar_patch
from wbmind.environment.dm2s.scene import BLACK, Box, Patch, Picture, Scene
from wbmind.environment.dm2s.sprites import Sprites
from wbmind.environment.dm2s.trials import (
    BARS,
    REDUCTION,
    Period,
    Session,
    Stimulus,
    Trial,
    periods,
)

SPOTS = ((400, 140), (240, 410), (560, 410))  # sample, left, right
BAND_PX, VERDICT_TOP = 80, 720
BUTTON_BOXES = ((146, 610, 188, 84), (466, 610, 188, 84))
BUTTON_FILES = (("green", "lg"), ("red", "pink"))  # plain and lit


class Official(Profile):
    def __init__(self, config: Config, sprites: Sprites) -> None:
        self._config, self._sprites = config, sprites
        shapes, colors = sprites.table(config.shapes, config.colors)
        self.vocabulary = Vocabulary(
            shapes=shapes, colors=colors, transforms=TRANSFORMS, candidates=2, no_match=False
        )
        self.eye = _eye(config)
        self.step_ms = (1.0 / config.frameRate) * 1000.0
        self.play_trials = max(1, config.mainTaskRepeat)
        self.button_boxes = BUTTON_BOXES
        self.outlines_fovea = bool(config.show_fovea_on_screen)

    def seed(self, seed: int) -> None:
        digest = hashlib.sha512(str(seed % 2**64).encode()).digest()  # as gym 0.17 seeds
        self._rng = np.random.RandomState(np.frombuffer(digest[:8], "<u4"))

    def draw_session(self, games: Sequence[str], rng: np.random.Generator) -> Session:
        listed = [GAME_TYPES[name] for name in self._config.gameTypes]
        rules = [rule for rule in listed if rule in map(rule_of, games)]
        rule = rules[self._rng.randint(len(rules))]
        variants = [game for game in games if rule_of(game) == rule]  # not the original's to draw
        order = periods(max(1, self._config.observationRepeat), self.play_trials)
        trials = map(partial(self._draw_trial, rule), order)  # a session cut short draws no more
        return Session(game=variants[rng.integers(len(variants))], periods=order, trials=trials)

    def place(self, given: GivenTrial) -> Trial:
        if given.delay_ms is not None:
            raise InputError(
                f"{WHERE}: in the official profile, the config's -hide states set the delay. "
                'Remove "delay_ms".'
            )
        return given.placed(SPOTS, 0.0)

    def is_over(self, state: str, trial: Trial | None, steps: int, elapsed_ms: float) -> bool:
        return elapsed_ms > self._config.states[state].interval

    def flashes(self, state: str, steps: int, elapsed_ms: float) -> bool:
        interval = self._config.states[state].flash_interval
        return interval is not None and int(elapsed_ms / interval) % 2 == 1

    def scenes(self, view: View) -> tuple[Scene, Scene]:
        side = self.eye.screen_px
        screen = view.blank(side)
        if view.trial is None:
            return screen, screen
        patches = view.bands(side, BAND_PX, verdict_top=VERDICT_TOP)
        for item in view.stimuli:
            sprite = self._sprites.figure(item.shape, item.color)
            patches.append(_transformed(sprite, item.transform).centred(item.x, item.y))
            if rule_of(view.game) == "bar":
                patches.append(bar_patch(item, distance=120, length=150, thickness=20))
        for index, (left, top, width, height) in enumerate(BUTTON_BOXES):
            lit = index + 1 == view.lit_button
            own = drawings.button(width, height, drawings.BUTTON_COLORS[index], lit=lit)
            patches.append(self._sprites.buttons.get(BUTTON_FILES[index][lit], own).at(left, top))
        if view.outlined_gaze and isinstance(self.eye, MovingEye):
            patches += _frame(self.eye.fovea_box(view.outlined_gaze))
        screen = screen._replace(patches=tuple(patches))
        return screen, screen

    def _draw_trial(self, rule: str, period: Period) -> Trial:
        answer = self._rng.randint(2) + 1
        sample = self._draw_figure()
        match = self._draw_figure() | {rule: sample[rule]}
        while (distractor := self._draw_figure())[rule] == sample[rule]:
            pass
        transform = self._config.txTypes[self._rng.randint(len(self._config.txTypes))]
        figures = (sample, match, distractor) if answer == 1 else (sample, distractor, match)
        first, *targets = (
            Stimulus(**figure, transform="None" if figure is sample else transform, x=x, y=y)
            for figure, (x, y) in zip(figures, SPOTS, strict=True)
        )
        return Trial(
            period=period, sample=first, candidates=tuple(targets), answer=answer, delay_ms=0.0
        )

    def _draw_figure(self) -> dict[str, str]:
        lists = {"color": self.vocabulary.colors, "shape": self.vocabulary.shapes, "bar": BARS}
        return {key: names[self._rng.randint(len(names)) - 1] for key, names in lists.items()}


def _eye(config: Config) -> MovingEye | FixedEye:
    if not config.enable_active_vision:
        return FixedEye(screen_px=config.videoWidth, side=config.full_side)
    return MovingEye(
        screen_px=config.videoWidth,
        fovea_px=int(config.fovea_fraction * config.videoWidth),
        fovea_side=config.fovea_side,
        periphery_side=config.periphery_side,
        noise=config.peripheral_noise_magnitude,
        columns=config.grid_length_x,
        rows=config.grid_length_y,
        resample=Image.Resampling.LANCZOS,
    )


def _frame(box: Box) -> list[Patch]:
    left, top, width, height = box
    across = [Patch(left, y, width, 1, BLACK) for y in (top, top + height - 1)]
    return across + [Patch(x, top, 1, height, BLACK) for x in (left, left + width - 1)]


@lru_cache(maxsize=256)
def _transformed(sprite: Picture, transform: str) -> Picture:
    """pygame's scaling and rotation, whose rounding no mode of Pillow shares."""
    if transform == "None":
        return sprite
    source = np.asarray(sprite.image)
    width, height = sprite.image.size
    if transform == "Reduce":
        new_width, new_height = (max(1, int(side * REDUCTION)) for side in (width, height))
        j, i = np.ogrid[:new_height, :new_width]
        return Picture(Image.fromarray(source[j * height // new_height, i * width // new_width]))
    side = int((width + height) * math.sqrt(0.5))
    shift = int(math.sqrt(0.5) * (side - 1) * 32768)  # 16.16 fixed point; 46340 is the sine of 45
    j, i = np.ogrid[:side, :side]
    p = (32768 * width - shift + 46340 * (i - j + side // 2)) // 65536
    q = (32768 * height - shift + 46340 * (i + j - side // 2)) // 65536
    inside = (p >= 0) & (p < width) & (q >= 0) & (q < height)
    turned = source[q.clip(0, height - 1), p.clip(0, width - 1)]
    return Picture(Image.fromarray(turned), Image.fromarray(inside))
