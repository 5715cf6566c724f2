"""Report pages: one HTML file each, with its pictures inside and all text escaped."""

import base64
import io
from pathlib import Path
from typing import Any

import jinja2
from matplotlib.figure import Figure

from wbmind.architecture.files import replacing, write_text

# Okabe and Ito's palette, which people with any common colour deficiency can tell apart.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#555555")


def new_figure(width_in: float = 7.0, height_in: float = 3.5) -> Figure:
    """A figure that needs no display and shares no state with others."""
    return Figure(figsize=(width_in, height_in), dpi=110, layout="constrained")


def save_figure(figure: Figure, path: Path) -> None:
    with replacing(path) as scratch:
        figure.savefig(scratch, dpi=figure.dpi)


def data_url(figure: Figure) -> str:
    """A figure as the `src` of an image. Templates have it as a filter."""
    png = io.BytesIO()
    figure.savefig(png, format="png")
    return "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("wbmind.experiments"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["data_url"] = data_url


def write_page(path: Path, template: str, **values: Any) -> None:
    """Render a file of `templates/`, which usually extends `page.html`."""
    write_text(path, _TEMPLATES.get_template(template).render(values))
