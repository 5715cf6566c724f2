"""A fovea that learns nothing: a control for what the learned codes add."""

import numpy as np

from wbmind.architecture.messages.base import Array
from wbmind.modules.fovea import segment
from wbmind.modules.fovea.looking import Fovea, Numbers


class PixelFovea(Fovea):
    """Reports raw pixels: the median colour, and the ink in two rows of four tiles."""

    def describe(self, thing: segment.Thing) -> tuple[Numbers, Numbers]:
        is_ink = np.abs(thing.ink).max(axis=0) > segment.INK_CONTRAST
        color = thing.paper + np.median(thing.ink[:, is_ink], axis=1)
        rows = np.array_split(is_ink, 2)
        tiles = [tile.mean() for row in rows for tile in np.array_split(row, 4, axis=1)]
        return _numbers(color), _numbers(np.array(tiles))

    def describe_bearing(self, bearing: Array) -> Numbers:
        return _numbers(0.5 + bearing / 4)


def _numbers(values: Array) -> Numbers:
    return tuple(values.astype(float).clip(0, 1).round(3).tolist())
