"""What the periphery learns of a scene: its noise, its fixtures, and where things come and go."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from wbmind.architecture.messages.base import Array
from wbmind.architecture.module import Weights

NEW_SCREEN = 0.3  # a change of contrast that noise does not reach
LASTING_QUANTILE = 0.35  # a fixture is there on more screens than a figure, and seldom lit
NOISE_MARGIN = 3.0
PLACE_SPACING_CELLS = 4.2
WEAKEST_PLACE = 0.3  # as a share of the strongest


@dataclass(frozen=True, slots=True)
class Scene:
    """The learned maps in the form that each frame needs. Maps are flat, row by row."""

    noise: float
    sites: list[Array]  # x and y in cells: the topmost, then the others from the left
    fixtures: Array  # fixture, cell: weights that average over each one, in reading order
    open: Array  # cell: true away from the fixtures


def blank(cells: int) -> Weights:
    maps = {name: np.zeros((cells, cells)) for name in ("lasting", "passing")}
    return {**maps, "noise": np.zeros(1), "sessions": np.zeros(1)}


def learn(weights: Weights, contrasts: list[Array]) -> None:
    """Fold one session into the running means. Each screen counts once, however long it stayed."""
    frames = np.array(contrasts)
    changed = np.abs(np.diff(frames, axis=0)).max(axis=(1, 2), initial=0) > NEW_SCREEN
    noise = NOISE_MARGIN * np.median(frames)
    screens = np.maximum(frames[np.concatenate(([True], changed))] - noise, 0)
    lasting = np.quantile(screens, LASTING_QUANTILE, axis=0)
    passing = np.maximum(screens - lasting, 0).mean(axis=0)
    weights["sessions"] += 1
    for name, value in (("noise", noise), ("lasting", lasting), ("passing", passing)):
        weights[name] += (value - weights[name]) / weights["sessions"]


def read(weights: Weights) -> Scene:
    lasting = weights["lasting"]
    is_open = lasting <= 0.05 * lasting.max()
    return Scene(
        noise=float(weights["noise"][0]),
        sites=_sites(weights["passing"] * is_open),
        fixtures=_fixtures(lasting),
        open=is_open.ravel(),
    )


def _sites(passing: Array) -> list[Array]:
    density = ndimage.gaussian_filter(passing, 0.7)
    grid = np.moveaxis(np.indices(density.shape)[::-1], 0, -1) + 0.5
    weakest = WEAKEST_PLACE * density.max()
    sites = []
    while density.max() > weakest:
        peak = grid[np.unravel_index(density.argmax(), density.shape)]
        distance = np.linalg.norm(grid - peak, axis=-1)
        sites.append(np.average(grid[distance < 2], axis=0, weights=density[distance < 2]))
        density[distance < PLACE_SPACING_CELLS] = 0
    sites.sort(key=lambda site: site[1])
    return sites[:1] + sorted(sites[1:], key=lambda site: site[0])


def _fixtures(lasting: Array) -> Array:
    labels, count = ndimage.label(lasting > 0.4 * lasting.max())
    centres = ndimage.center_of_mass(lasting, labels, range(1, count + 1))
    top = min((row for row, _ in centres), default=0.0)
    order = sorted(range(count), key=lambda i: (round((centres[i][0] - top) / 2), centres[i][1]))
    masks = np.array([labels.ravel() == i + 1 for i in order]).reshape(count, lasting.size)
    fixtures: Array = masks / masks.sum(axis=1, keepdims=True)
    return fixtures
