"""Replay of a glimpse, changed: as the same thing seen otherwise, or as some other thing."""

import numpy as np
from scipy import ndimage

from wbmind.architecture.messages.base import Array

CANVAS = 48
_GRID = np.indices((CANVAS, CANVAS)) - (CANVAS - 1) / 2
_OFFSET = _GRID[1] + 1j * _GRID[0]


def other_view(ink: Array, rng: np.random.Generator) -> Array:
    """The thing turned, resized, slightly stretched, and now and then clipped at one edge."""
    source = _OFFSET * np.exp(1j * rng.uniform(0, 2 * np.pi)) / rng.uniform(0.75, 1.15)
    source = source + 0.025 * complex(*rng.normal(size=2)) * source.conj()
    view = _sample(ink, source + complex(*rng.uniform(-0.5, 0.5, 2)))
    rows = np.flatnonzero(np.abs(view).max(axis=(0, 2)) > 0.1)
    if len(rows) and rng.random() < 0.3:
        view[:, rows[-1] + 1 - round(len(rows) * rng.uniform(0, 0.1)) :] = 0
    return view


def other_thing(ink: Array, rng: np.random.Generator) -> Array:
    """The thing pulled into a new shape, so that the code spans more than the shapes seen."""
    angle = np.angle(_OFFSET)
    bulge = sum(
        rng.normal(0, 0.16) * np.cos(lobes * angle + rng.uniform(0, 2 * np.pi))
        for lobes in rng.choice(np.arange(1, 7), 2, replace=False)
    )
    return _sample(ink, _OFFSET * np.exp(bulge))


def _sample(ink: Array, source: Array) -> Array:
    """The image at the given offsets from its centre of ink."""
    row, column = ndimage.center_of_mass(np.abs(ink).max(axis=0) + 1e-9)
    points = [source.imag + row, source.real + column]
    return np.array([ndimage.map_coordinates(channel, points, order=1) for channel in ink])
