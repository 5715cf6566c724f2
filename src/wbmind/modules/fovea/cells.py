"""The built-in cells of the ventral stream, whose responses the learned codes are made from."""

import numpy as np
from scipy import ndimage

from wbmind.architecture.messages.base import Array

RINGS = np.array([0.2, 0.5, 0.8, 1.1, 1.4, 1.7])  # in units of a thing's radius of gyration
RING_WIDTH = 0.22
HARMONICS = 7
FORM_CELLS = len(RINGS) * HARMONICS + 1


def surface(ink: Array) -> Array:
    """The colour of a thing where it is purest, away from its edges and its outline."""
    strength = np.abs(ink).max(axis=0)
    is_ink = strength > 0
    depth = ndimage.uniform_filter((strength > 0.05).astype(np.float32), 3)[is_ink]
    pixels = ink[:, is_ink]
    purity = np.ptp(pixels, axis=0) + 0.1 * depth
    purest = np.argsort(purity)[-max(3, len(purity) // 8) :]
    color: Array = np.median(pixels[:, purest], axis=1)
    return color


def silhouette(ink: Array, color: Array, paper: Array) -> Array:
    """How much of each pixel the thing covers, be it with its colour or with a dark line."""
    paints = np.array([color, -paper], dtype=float)
    unmix = np.linalg.solve(paints @ paints.T + np.diag([1e-6, 2e-3]), paints)
    cover: Array = (unmix.sum(axis=0) @ ink.reshape(3, -1)).clip(0, 1).reshape(ink.shape[1:])
    return cover


def form(cover: Array) -> Array:
    """Energy cells for radial frequency (Wilkinson, Wilson and Habak 1998), and compactness.

    Each cell is tuned to a ring about the thing's centre and to a number of lobes around it.
    """
    rows, columns = np.nonzero(cover > 0.02)
    if len(rows) < 2:
        return np.zeros(FORM_CELLS)
    area = cover[rows, columns].sum()
    share = cover[rows, columns] / area
    offset = columns + 1j * rows
    offset -= share @ offset
    radius = np.abs(offset) + 1e-9
    gyration = np.sqrt(share @ radius**2)
    rings = share * np.exp(-0.5 * ((radius / gyration - RINGS[:, None]) / RING_WIDTH) ** 2)
    lobes = np.vander(offset / radius, HARMONICS, increasing=True)
    return np.append(np.abs(rings @ lobes), area / (2 * np.pi * gyration**2) / 4)
