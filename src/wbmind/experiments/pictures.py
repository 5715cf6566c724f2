"""A figure as files: PNG, SVG and PDF, and the numbers that it draws as CSV."""

import csv
import io
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.container import BarContainer, ErrorbarContainer
from matplotlib.figure import Figure
from matplotlib.patches import StepPatch
from matplotlib.text import Text

from wbmind.architecture.files import guard_cell, replacing
from wbmind.experiments.console import plain

COLUMNS = ("panel", "title", "series", "x_label", "x", "x_name", "y_label", "y", "y_name")
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def rendered(figure: Figure, formats: tuple[str, ...]) -> dict[str, bytes]:
    """The figure in each format. It is laid out once, for the first."""
    for text in figure.findobj(Text):  # users' text stays text, and is never read as a formula
        if (written := text.get_text()) and not written.startswith(r"$\mathdefault"):
            text.set(text=plain(written).replace("\t", " ").replace(r"\$", "$"), parse_math=False)
    files = {}
    for kind in formats:
        if kind == "csv":
            files[kind] = _numbers(figure)
            continue
        with warnings.catch_warnings(), io.BytesIO() as file:
            warnings.filterwarnings("ignore", "Glyph .* missing")  # it is drawn as a box
            figure.savefig(file, format=kind, dpi=figure.dpi, metadata=_UNDATED.get(kind))
            files[kind] = file.getvalue()
        figure.set_layout_engine("none")
    return files


def save_figure(figure: Figure, path: Path) -> None:
    """Write a figure in the format that the path's ending names."""
    (content,) = rendered(figure, (path.suffix.removeprefix("."),)).values()
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def _numbers(figure: Figure) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(COLUMNS)
    for panel, axes in enumerate(figure.axes, start=1):
        x_names, y_names = _tick_names(axes, "x"), _tick_names(axes, "y")
        title, x_label, y_label = axes.get_title(), axes.get_xlabel(), axes.get_ylabel()
        for series, points in _series(axes):
            name = "" if series.startswith("_") else series
            for x, y in np.asarray(points, float).reshape(-1, 2).round(6).tolist():
                along = (x_label, x, x_names.get(_tick(x), ""))
                up = (y_label, y, y_names.get(_tick(y), ""))
                writer.writerow(map(guard_cell, (panel, title, name, *along, *up)))
    return text.getvalue().encode()


def _tick(position: float) -> float:
    return float(np.round(position))


def _tick_names(axes: Axes, which: str) -> dict[float, str]:
    """The words on an axis of categories, from whichever of the panels that share it has them."""
    shared = getattr(axes, f"get_shared_{which}_axes")().get_siblings(axes)
    labels = (label for each in shared for label in getattr(each, f"get_{which}ticklabels")())
    names = {label.get_position()[which == "y"]: label.get_text() for label in labels}
    is_plain = all(
        name.replace("\N{MINUS SIGN}", "-").strip("0.") == f"{at:g}".strip("0.")
        for at, name in names.items()
    )
    return {} if is_plain else names


def _series(axes: Axes) -> Iterator[tuple[str, Any]]:
    names: dict[object, str] = {}
    for group in axes.containers:
        name = str(group.get_label() or "_")  # Matplotlib 3.9 leaves a missing label empty
        if isinstance(group, BarContainer) and group.datavalues is not None:
            centres = [bar.get_center() for bar in group]
            upright = group.orientation == "vertical"
            pairs = zip(centres, np.ravel(group.datavalues), strict=True)
            yield name, [(x, value) if upright else (value, y) for (x, y), value in pairs]
        elif isinstance(group, ErrorbarContainer):
            line, caps, ranges = group.lines
            ends = f"{name if name[0] != '_' else ''} interval".strip()
            names[line] = name
            names.update(dict.fromkeys(caps, ""))
            names.update(dict.fromkeys(ranges, ends))
    for line in axes.lines:
        if line.get_transform() is axes.transData and names.get(line) != "":
            yield names.get(line, str(line.get_label())), line.get_xydata()
    for patch in axes.patches:
        if isinstance(patch, StepPatch):
            values, edges, _ = patch.get_data()
            yield str(patch.get_label()), np.column_stack([(edges[1:] + edges[:-1]) / 2, values])
    for marks in axes.collections:
        name = names.get(marks, str(marks.get_label()))
        if isinstance(marks, LineCollection):
            yield name, [point for segment in marks.get_segments() for point in segment]
        elif isinstance(marks, PathCollection):
            yield name, marks.get_offsets()
