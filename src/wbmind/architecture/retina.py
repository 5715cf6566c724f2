"""The first stage of vision, shared by the fovea and the periphery: figure against ground."""

import numpy as np

from wbmind.architecture.messages.base import Array


def ground(peripheral: Array) -> Array:
    """The colour of most of the screen."""
    pixels = peripheral.reshape(3, -1)[:, ::5]
    middle = pixels.shape[1] // 2
    return np.partition(pixels, middle, axis=1)[:, middle]


def ink(image: Array, paper: Array, faintest: float) -> Array:
    """How each pixel departs from the ground, as channel, row, column.

    A band of one colour that runs from edge to edge is ground too, as is any blend of the two.
    Differences under `faintest` neither make a band nor break one.
    """
    departure: Array = image - paper[:, None, None]
    left, right = departure[:, :, 0], departure[:, :, -1]
    band = (left + right) / 2
    rows = np.flatnonzero(
        (np.abs(band).max(axis=0) > faintest) & (np.abs(left - right).max(axis=0) < faintest)
    )
    if rows.size:
        tint = band[:, rows, None]
        share = (departure[:, rows] * tint).sum(axis=0) / (tint**2).sum(axis=0)
        departure[:, rows] -= share.clip(0, 1.1) * tint
    return departure
