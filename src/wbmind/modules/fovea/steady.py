"""Ventral stream: codes for the colour, shape and bar of the thing that is looked at.

Follows slow feature analysis (Wiskott and Sejnowski 2002, Neural Computation 14): with no labels,
it learns the blends of its cells that change least over views of one thing.
Receives `Frame` and `Saccade`. Sends `Glimpse`.

Departures from the paper:
- The views are replays of its own glimpses, turned and resized, since nothing on the screen moves.
- Figure-ground segmentation, the three banks of cells and their tolerance of turns are built in.
"""

import numpy as np
from pydantic import Field

from wbmind.architecture import module
from wbmind.architecture.messages.base import Array
from wbmind.architecture.module import Weights
from wbmind.modules.fovea import cells, imagery, segment
from wbmind.modules.fovea.looking import Fovea, Numbers
from wbmind.modules.fovea.stream import Stream

COLOR = Stream("color", cells=3, size=3, noise=0.02)
SHAPE = Stream("shape", cells=cells.FORM_CELLS, size=8, noise=0.002)
BAR = Stream("bar", cells=2, size=2, noise=0.02)
VIEWS = 4
BEARING_JITTER = 0.1  # of the direction to a thing on the rim, as the centre is known only roughly


class SteadyFovea(Fovea):
    """Describes what each aimed saccade lands on, and learns its codes from those glimpses."""

    class Params(module.Params):
        replays: int = Field(8, ge=0, description="glimpses replayed after each session")

    params: Params
    learns_in = ("pretraining",)

    def initial_weights(self) -> Weights:
        return COLOR.blank(self.rng) | SHAPE.blank(self.rng) | BAR.blank(self.rng)

    def reset(self) -> None:
        super().reset()
        self._figures: list[segment.Thing] = []
        self._bearings: list[Array] = []

    def describe(self, thing: segment.Thing) -> tuple[Numbers, Numbers]:
        if self.learning:
            self._figures.append(thing)
        color, form = _respond(thing.ink, thing.paper)
        return COLOR.encode(self.weights, color), SHAPE.encode(self.weights, form)

    def describe_bearing(self, bearing: Array) -> Numbers:
        if self.learning:
            self._bearings.append(bearing)
        return BAR.encode(self.weights, bearing)

    def finish(self) -> None:
        if not self.learning:
            return
        colors, forms = [], []
        for index in self.rng.permutation(len(self._figures))[: self.params.replays]:
            seen = self._figures[index]
            for ink in (seen.ink, *(imagery.other_thing(seen.ink, self.rng) for _ in range(2))):
                views = [
                    _respond(imagery.other_view(ink, self.rng), seen.paper) for _ in range(VIEWS)
                ]
                colors.append([color for color, _ in views])
                forms.append([form for _, form in views])
        if colors:
            COLOR.learn(self.weights, np.array(colors))
            SHAPE.learn(self.weights, np.array(forms))
        bearings = np.array(self._bearings or [np.zeros(2)])[:, None]
        jitter = self.rng.normal(0, BEARING_JITTER, (len(bearings), VIEWS, 2))
        BAR.learn(self.weights, bearings + jitter)


def _respond(ink: Array, paper: Array) -> tuple[Array, Array]:
    color = cells.surface(ink)
    return color, cells.form(cells.silhouette(ink, color, paper))
