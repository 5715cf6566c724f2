"""Scenes as pictures, both ways. Reading letters is a built-in sense, outside the brain.

`glyphs.txt` holds the 26 lower-case letters of A. V. Hershey's plain stroke font, as OpenCV 4.9
draws them at scale 1. A picture is read by finding the nearest glyph and colour in each cell.
"""

import warnings
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from PIL import Image

from wbmind.architecture.messages.base import Array
from wbmind.environment.gcog.trials import (
    COLORS,
    GRID,
    RGB,
    SHAPES,
    MalformedError,
    Object,
    Scene,
)

SIDE_PX = 200
SIDES_PX = range(170, 2001)  # letters do not scale, so in a smaller picture they are cut off
_ROWS, _COLUMNS, _ASCENT = 14, 13, 11  # a glyph's box, and its rows above the baseline
_INK = 80  # the brightest channel of every colour is at least twice this
_MISFIT = 0.5  # the share of a glyph's ink that may differ
_PALETTE = np.array(list(RGB.values()))


@cache
def _glyphs() -> Array:
    """Shape, row, column: whether there is ink."""
    rows = Path(__file__).with_name("glyphs.txt").read_text(encoding="utf-8").split()
    ink = np.array([[mark == "#" for mark in row] for row in rows])
    return ink.reshape(len(SHAPES), _ROWS, _COLUMNS)


def _boxes(side: int) -> tuple[Array, Array]:
    """For each row and each column of cells, the pixel rows and columns of a glyph there."""
    cell = side // GRID
    starts = cell * np.arange(GRID)[:, None]
    tops, lefts = starts + int(cell / 1.5) - _ASCENT, starts + cell // 3
    return tops + np.arange(_ROWS), lefts + np.arange(_COLUMNS)


@lru_cache(maxsize=4)
def _places(side: int) -> Array:
    """Cell (column by column), pixel of its glyph: that pixel's index in the flat picture."""
    rows, columns = _boxes(side)
    inside = np.minimum(columns, side - 1)  # a box may overhang the right edge
    places: Array = rows[None, :, :, None] * side + inside[:, None, None, :]
    return places.reshape(GRID * GRID, -1)


def draw_picture(scene: Scene, side: int = SIDE_PX) -> Image.Image:
    pixels = np.zeros((side + _COLUMNS, side + _COLUMNS, 3), np.uint8)
    rows, columns = _boxes(side)
    for x, y, color, shape in scene:
        down, across = np.nonzero(_glyphs()[SHAPES.index(shape)])
        pixels[rows[y, down], columns[x, across]] = RGB[color]
    return Image.fromarray(pixels[:side, :side])


def read_picture(path: Path) -> Scene:
    pixels = _load(path)
    places, pixels = _places(len(pixels)), pixels.reshape(-1, 3)
    bright = pixels > _INK
    ink = (bright[:, 0] | bright[:, 1] | bright[:, 2]).take(places)
    used = np.flatnonzero(ink.any(axis=1))
    ink = ink[used].astype(np.float32)
    cells = pixels.take(places[used], axis=0).astype(np.float32)
    glyphs = _glyphs().reshape(len(SHAPES), -1).astype(np.float32)
    misfits = ink.sum(axis=1)[:, None] + glyphs.sum(axis=1) - 2 * ink @ glyphs.T
    shapes = misfits.argmin(axis=1)
    if (unlike := used[misfits.min(axis=1) > _MISFIT * glyphs.sum(axis=1)[shapes]]).size:
        raise MalformedError(
            f"{path}: the cell {divmod(int(unlike[0]), GRID)} holds no letter of the gCOG font. "
            "Use the picture as it was drawn, on black and not resized"
        )
    tints = (ink[:, None] @ cells) / ink.sum(axis=1)[:, None, None]
    colors = np.linalg.norm(tints - _PALETTE, axis=2).argmin(axis=1)
    return tuple(
        Object(cell // GRID, cell % GRID, COLORS[color], SHAPES[shape])
        for cell, color, shape in zip(used.tolist(), colors, shapes, strict=True)
    )


def _load(path: Path) -> Array:
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=["PNG"]) as image:
            width, height = image.size
            if width == height and width in SIDES_PX:
                return np.asarray(image.convert("RGB"))
    except (OSError, ValueError, SyntaxError, MemoryError, Image.DecompressionBombError) as error:
        cause = getattr(error, "strerror", None) or error
        raise MalformedError(f"{path}: cannot be read as a PNG: {cause}") from None
    raise MalformedError(
        f"{path}: is {width} by {height} pixels, but must be a square of {SIDES_PX[0]} to "
        f"{SIDES_PX[-1]}. In a smaller picture the letters overlap or are cut off"
    )
