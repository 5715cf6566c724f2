"""The flags that `gcog run` and `tomi run` share."""

from pathlib import Path
from typing import Annotated

from typer import Option

Out = Annotated[
    Path | None,
    Option(
        "--out",
        metavar="DIR",
        help="Write answers.csv, report.html, trace.mcap and a JSON record here.",
    ),
]
Trace = Annotated[bool, Option("--trace/--no-trace", help="Whether --out gets trace.mcap.")]
Explain = Annotated[
    str | None,
    Option("--explain", metavar="ID", help="Answer only this item, and show each step."),
]
