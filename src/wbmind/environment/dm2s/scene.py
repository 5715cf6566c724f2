"""A screen as a short list of patches, so that only the part in view is ever painted.

Scenes are hashable, and equal views recur often, so their resized pixels are cached.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, wraps
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Color = tuple[int, int, int]
Box = tuple[int, int, int, int]  # left, top, width, height
Pixels = NDArray[np.float32]  # channel, row, column; 0..1
Result = TypeVar("Result")

MAX_CACHED_SIDE = 100  # of a result; keeps the caches within about 200 MB at worst
WHITE: Color = (255, 255, 255)
BLACK: Color = (0, 0, 0)


@dataclass(frozen=True, slots=True, eq=False)
class Picture:
    """An RGB image that is painted where `mask` allows, or everywhere. Hashed by identity."""

    image: Image.Image
    mask: Image.Image | None = None

    def at(self, left: int, top: int) -> "Patch":
        return Patch(left, top, *self.image.size, self)

    def centred(self, x: int, y: int) -> "Patch":
        return self.at(x - self.image.width // 2, y - self.image.height // 2)


class Patch(NamedTuple):
    """A rectangle of flat colour, or a picture."""

    left: int
    top: int
    width: int
    height: int
    fill: Color | Picture


class Scene(NamedTuple):
    """Patches painted in order on a flat ground."""

    width: int
    height: int
    ground: Color
    patches: tuple[Patch, ...] = ()

    def crop(self, left: int, top: int, width: int, height: int) -> "Scene":
        """The part inside a box, without the patches that miss it."""
        inside = tuple(
            Patch(x - left, y - top, w, h, fill)
            for x, y, w, h, fill in self.patches
            if -w < x - left < width and -h < y - top < height
        )
        return Scene(width, height, self.ground, inside)

    def paint(self) -> Image.Image:
        image = Image.new("RGB", (self.width, self.height), self.ground)
        for x, y, w, h, fill in self.patches:
            if isinstance(fill, Picture):
                image.paste(fill.image, (x, y), fill.mask)
            else:
                image.paste(fill, (x, y, x + w, y + h))
        return image


def _cached_if_small(
    resize: Callable[[Scene, int, Image.Resampling], Result],
) -> Callable[[Scene, int, Image.Resampling], Result]:
    cached = lru_cache(maxsize=512)(resize)

    @wraps(resize)
    def chosen(scene: Scene, side: int, resample: Image.Resampling) -> Result:
        return (cached if side <= MAX_CACHED_SIDE else resize)(scene, side, resample)

    return chosen


@_cached_if_small
def resized(scene: Scene, side: int, resample: Image.Resampling) -> Pixels:
    """Exactly `scene.paint().resize(...)`, as a read-only array."""
    return _to_float(scene.paint().resize((side, side), resample))


@_cached_if_small
def resized_by_strips(scene: Scene, side: int, resample: Image.Resampling) -> Pixels:
    """The same values as `resized`, several times sooner for a large and sparse scene.

    Pillow narrows each row by itself, and only then shortens the columns. So empty rows need no
    work, and a strip of rows that recurs (a band, the buttons) is narrowed once.
    """
    narrow = Image.new("RGB", (side, scene.height), scene.ground)
    for top, bottom in _occupied_rows(scene):
        strip = scene.crop(0, top, scene.width, bottom - top)
        narrow.paste(_narrowed(strip, side, resample), (0, top))
    return _to_float(narrow.resize((side, side), resample))


def _occupied_rows(scene: Scene) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    for top, bottom in sorted((patch.top, patch.top + patch.height) for patch in scene.patches):
        if spans and top < spans[-1][1]:
            spans[-1] = (spans[-1][0], max(bottom, spans[-1][1]))
        else:
            spans.append((top, bottom))
    return spans


@_cached_if_small
def _narrowed(strip: Scene, width: int, resample: Image.Resampling) -> Image.Image:
    return strip.paint().resize((width, strip.height), resample)


def _to_float(image: Image.Image) -> Pixels:
    # The hackathon multiplies. Dividing by 255 differs from it in the last bit.
    pixels = np.asarray(image).transpose(2, 0, 1).astype(np.float32, order="C")
    pixels *= np.float32(1 / 255)
    pixels.flags.writeable = False
    return pixels
