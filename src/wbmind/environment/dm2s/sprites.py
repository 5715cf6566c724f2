"""Sets of figures: the project's own, or a folder of `SHAPE_COLOR.png` files."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
from PIL import Image, UnidentifiedImageError

from wbmind.architecture.errors import InputError
from wbmind.architecture.files import reading
from wbmind.environment.dm2s import drawings
from wbmind.environment.dm2s.given import spelled
from wbmind.environment.dm2s.scene import WHITE, Picture

MAX_FILES = 1000
MAX_SIDE_PX = 2048
MAX_TOTAL_PX = 100_000_000
PAPER = 240  # a pixel with no channel below this is background

Names = tuple[str, ...]
Table = tuple[Names, Names]  # shapes, colours


@dataclass(frozen=True, eq=False, kw_only=True)
class Sprites:
    """Figures on white, by shape and colour."""

    source: str  # for messages
    colors_of: Mapping[str, Names]  # the colours that each shape comes in
    figure: Callable[[str, str], Picture]
    buttons: Mapping[str, Picture]  # by what follows "Button_", in lower case

    def table(self, shapes: Sequence[str] | None, colors: Sequence[str] | None) -> Table:
        """The named shapes and colours, as this set spells them, with every pair present.

        Where a list is None, as many are taken as keep the table complete: with a gap in it, a
        figure's colour would hint at its shape.
        """
        all_colors = tuple(dict.fromkeys(itertools.chain(*self.colors_of.values())))
        rows = self._spelled("shape", shapes, tuple(self.colors_of))
        columns = self._spelled("color", colors, all_colors)
        has = {shape: frozenset(self.colors_of[shape]) for shape in rows}
        if colors:
            palettes = {frozenset(columns)}
        elif shapes:
            palettes = {frozenset.intersection(*has.values())}
        else:
            pairs = itertools.combinations_with_replacement(set(has.values()), 2)
            palettes = {one & other for one, other in pairs}
        tables = (
            (
                tuple(shape for shape in rows if palette <= has[shape]),
                tuple(color for color in columns if color in palette),
            )
            for palette in palettes
        )
        best = max(tables, key=lambda t: (min(map(len, t)) > 1, len(t[0]) * len(t[1]), t))
        if not all(best) or (shapes and best[0] != rows):
            gap = next(f"{s}_{c}.png" for s in rows for c in columns if c not in has[s])
            raise InputError(
                f"{self.source}: each shape is needed in each colour; {gap} is missing."
            )
        return best

    def has_all(self, shapes: Sequence[str], colors: Sequence[str]) -> bool:
        """Whether each of `shapes` comes in each of `colors`."""
        present = {f"{s}_{c}".casefold() for s, own in self.colors_of.items() for c in own}
        return all(f"{s}_{c}".casefold() in present for s in shapes for c in colors)

    def _spelled(self, kind: str, wanted: Sequence[str] | None, known: Names) -> Names:
        return tuple(spelled(kind, name, known, self.source) for name in wanted or ()) or known


OWN = Sprites(
    source="the built-in figures",
    colors_of=dict.fromkeys(drawings.SHAPES, tuple(drawings.COLORS)),
    figure=drawings.figure,
    buttons={},
)


def ink(image: Image.Image) -> drawings.Mask:
    """Which pixels belong to the figure."""
    return np.asarray(np.min([np.asarray(band) for band in image.split()], axis=0) < PAPER)


def load_sprites(folder: str | Path | None) -> Sprites:
    """A folder's figures, or the project's own. A folder is read again only if it changed."""
    if folder is None:
        return OWN
    folder = Path(folder)
    with reading(folder):
        pngs = (p for p in folder.iterdir() if p.suffix.lower() == ".png" and p.name[0] != ".")
        paths = sorted(itertools.islice(pngs, MAX_FILES + 1), key=lambda p: p.name.casefold())
    if len(paths) > MAX_FILES:
        raise InputError(f"{folder}: holds more than the limit of {MAX_FILES:,} PNG files.")
    return _read_folder(folder, tuple((path, _stamp(path)) for path in paths))


def _stamp(path: Path) -> tuple[int, ...]:
    with reading(path):
        status = path.stat()
    return status.st_ino, status.st_mtime_ns, status.st_size


@lru_cache(maxsize=4)
def _read_folder(folder: Path, files: tuple[tuple[Path, object], ...]) -> Sprites:
    shapes: dict[str, str] = {}  # the first spelling of each name
    colors: dict[str, str] = {}
    pictures: dict[tuple[str, str], Picture] = {}
    pixels = 0
    for path, _ in files:
        shape, _, color = path.stem.rpartition("_")
        if not (shape and color):
            raise InputError(f"{path}: is not named SHAPE_COLOR.png, as in Heart_Red.png.")
        if shape.casefold() != "button":  # a button does not decide how a colour is spelled
            color = colors.setdefault(color.casefold(), color)
        key = shapes.setdefault(shape.casefold(), shape), color
        if key in pictures:
            raise InputError(f"{path}: another file has the same name in other letter case.")
        image = _read_image(path)
        pixels += image.width * image.height
        if pixels > MAX_TOTAL_PX:
            raise InputError(f"{folder}: holds more than the limit of {MAX_TOTAL_PX:,} pixels.")
        pictures[key] = Picture(image)
    buttons: dict[str, Picture] = {}
    colors_of: dict[str, Names] = {}
    for (shape, color), picture in pictures.items():
        if shape.casefold() == "button":
            buttons[color.casefold()] = picture
        else:
            colors_of[shape] = (*colors_of.get(shape, ()), color)
    if not colors_of:
        raise InputError(f"{folder}: holds no figures. Name them SHAPE_COLOR.png.")
    return Sprites(
        source=str(folder),
        colors_of=colors_of,
        figure=partial(_look_up, pictures),
        buttons=buttons,
    )


def _look_up(pictures: Mapping[tuple[str, str], Picture], shape: str, color: str) -> Picture:
    return pictures[shape, color]


def _read_image(path: Path) -> Image.Image:
    too_large = InputError(f"{path}: is larger than the limit of {MAX_SIDE_PX} pixels a side.")
    try:
        with Image.open(path, formats=["PNG"]) as file:
            rgba = file.convert("RGBA") if max(file.size) <= MAX_SIDE_PX else None
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        raise InputError(f"{path}: is not a PNG image. Save it as PNG.") from None
    except (OSError, SyntaxError, ValueError) as error:  # Pillow has all three for a damaged file
        raise InputError(f"{path}: cannot be read: {error}.") from None
    if rgba is None:
        raise too_large
    image = Image.new("RGB", rgba.size, WHITE)
    image.paste(rgba, mask=rgba)
    if not ink(image).any():
        raise InputError(f"{path}: is blank on a white screen.")
    return image
