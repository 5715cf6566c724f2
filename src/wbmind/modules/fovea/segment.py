"""Picks the attended thing out of a foveal image."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from wbmind.architecture import retina
from wbmind.architecture.messages.base import Array
from wbmind.architecture.messages.vision import Frame, Saccade

INK_CONTRAST = 0.07
SMALLEST_PART_CELLS = 6
FIGURE_REACH = 0.3  # how far from the aim a figure's parts may be centred, as a share of the fovea
RIM_REACH = 0.4  # the same for a thing on the rim, as a share of the rim's radius
NEIGHBOURS = np.ones((3, 3), dtype=bool)


@dataclass(frozen=True, slots=True)
class Thing:
    ink: Array  # channel, row, column: departure from the ground, and zero around the thing
    paper: Array  # the colour of the ground
    centre_px: Array  # on the screen


def is_in_view(frame: Frame, saccade: Saccade, fovea_px: int) -> bool:
    """Whether the eye landed near enough to its aim to see it."""
    return bool(np.abs(np.subtract(saccade.aim_px, frame.gaze_px)).max() < fovea_px / 2)


def attend(frame: Frame, saccade: Saccade, fovea_px: int) -> Thing | None:
    """The ink that is centred near the saccade's aim, if there is any."""
    paper = retina.ground(frame.peripheral)
    ink = retina.ink(frame.fovea, paper, INK_CONTRAST / 2)
    labels, count = ndimage.label(np.abs(ink).max(axis=0) > INK_CONTRAST, NEIGHBOURS)
    cells = len(labels)
    sizes = np.bincount(labels.ravel(), minlength=count + 1)
    sums = [
        np.bincount(labels.ravel(), axis.ravel(), count + 1) for axis in np.indices(labels.shape)
    ]
    centres = np.array(sums[::-1]).T / np.maximum(sizes, 1)[:, None]
    centres_px = frame.gaze_px + ((centres + 0.5) / cells - 0.5) * fovea_px
    reach_px = FIGURE_REACH * fovea_px
    if saccade.aspect == "rim" and saccade.centre_px is not None:
        reach_px = RIM_REACH * float(np.linalg.norm(np.subtract(saccade.aim_px, saccade.centre_px)))
    chosen = np.linalg.norm(centres_px - saccade.aim_px, axis=1) < reach_px
    chosen &= sizes >= SMALLEST_PART_CELLS
    chosen[0] = False
    if not chosen.any():
        return None
    mask = ndimage.maximum_filter(chosen[labels], 3)
    return Thing(ink * mask, paper, np.average(centres_px[chosen], axis=0, weights=sizes[chosen]))
