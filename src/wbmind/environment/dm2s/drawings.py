"""The project's own figures and buttons, under the names that the hackathon gave its own."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from scipy import ndimage

from wbmind.environment.dm2s.scene import WHITE, Color, Picture

Plane = NDArray[np.float64]
Mask = NDArray[np.bool_]

COLORS: dict[str, Color] = {
    "LB": (120, 190, 255),
    "LG": (120, 230, 120),
    "YELLOW": (255, 225, 60),
    "PINK": (255, 130, 200),
    "DB": (20, 30, 150),
}
OUTLINE: Color = (50, 50, 50)
OVERSAMPLING = 3  # figures are drawn this many times too large, then reduced
OUTLINE_PX = 5 / 3
FIGURE_PX = 120  # as the official profile shows them: clear of its band


def _polygon(x: Plane, y: Plane, sides: int) -> Mask:
    """A regular polygon inscribed in the unit circle, standing on a side."""
    normals = 2 * np.pi * np.arange(sides) / sides
    heights = [x * np.sin(angle) - y * np.cos(angle) for angle in normals]
    return np.asarray(np.max(heights, axis=0) <= np.cos(np.pi / sides))


def _ring(x: Plane, y: Plane) -> Mask:
    return np.asarray(np.abs(np.hypot(x, y) - 0.81) <= 0.19)


def _heart(x: Plane, y: Plane) -> Mask:
    lobes = np.hypot(np.abs(x) - 0.42, y - 0.36) <= 0.48
    tip = (np.abs(x) * 1.17 <= y + 0.88) & (y <= 0.3) & (np.abs(x) <= 0.8)
    return np.asarray(lobes | tip)


def _cross(x: Plane, y: Plane) -> Mask:
    across, along = np.sort(np.abs([x, y]), axis=0)
    return np.asarray((across <= 0.33) & (along <= 0.94))


SHAPES = {  # which points are inside; x runs right and y up, from -1 to 1
    "Barred_Ring": lambda x, y: _ring(x, y) | ((np.hypot(x, y) < 1) & (np.abs(x + y) <= 0.26)),
    "Triangle": lambda x, y: _polygon(x, y, 3),
    "Crescent": lambda x, y: (np.hypot(x - 0.2, y) <= 1) & (np.hypot(x - 0.72, y) > 0.8),
    "Heart": _heart,
    "Pentagon": lambda x, y: _polygon(x, y, 5),
    "Cross": _cross,
    "Square": lambda x, y: _polygon(x, y, 4),
    "Circle": lambda x, y: np.hypot(x, y) <= 1,
    "Ring": _ring,
}


def outlined(fill: Image.Image, inside: Mask) -> Image.Image:
    """`fill` within an oversampled silhouette, edged with the outline, on white, at true size."""
    core = ndimage.distance_transform_edt(inside) > OUTLINE_PX * OVERSAMPLING
    image = Image.new("RGB", fill.size, WHITE)
    image.paste(OUTLINE, mask=Image.fromarray(inside))
    image.paste(fill, mask=Image.fromarray(core))
    return image.reduce(OVERSAMPLING)


@cache
def _silhouette(shape: str) -> Mask:
    axis = np.linspace(-1.04, 1.04, FIGURE_PX * OVERSAMPLING)
    return np.asarray(SHAPES[shape](*np.meshgrid(axis, -axis)))


@cache
def figure(shape: str, color: str) -> Picture:
    """One figure on white."""
    inside = _silhouette(shape)
    return Picture(outlined(Image.new("RGB", inside.shape[::-1], COLORS[color]), inside))


@cache
def rounded_box(width: int, height: int, radius: int, color: Color) -> Picture:
    """A button or, if the radius is half of each side, a disc."""
    mask = Image.new("L", (width * OVERSAMPLING, height * OVERSAMPLING))
    corners = (0, 0, mask.width - 1, mask.height - 1)
    ImageDraw.Draw(mask).rounded_rectangle(corners, radius * OVERSAMPLING, fill=255)
    return Picture(Image.new("RGB", (width, height), color), mask.reduce(OVERSAMPLING))


BUTTON_COLORS: tuple[Color, ...] = ((20, 140, 50), (205, 30, 40), (120, 40, 170), (200, 100, 0))


def button(width: int, height: int, color: Color, *, lit: bool) -> Picture:
    """A button, which turns pale when it is lit."""
    red, green, blue = (255 - (255 - value) // 4 if lit else value for value in color)
    return rounded_box(width, height, 8, (red, green, blue))
