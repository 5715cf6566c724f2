"""`wbmind spikes`: export."""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from wbmind.cli.trace import File

app = Typer(help="Work with the spikes that a spiking brain recorded.", no_args_is_help=True)


@app.command()
def export(
    file: File,
    out: Annotated[Path, Option("--out", metavar="FILE.mat", help="The file to write.")],
    sessions: Annotated[
        list[int] | None, Option("--session", min=0, help="Only this session, from 0.")
    ] = None,
    populations: Annotated[
        list[str] | None,
        Option("--population", help="Only this one, such as memory.columns, or all of a slot's."),
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an earlier --out.")] = False,
) -> None:
    """Write spike trains, rates and trial epochs through Neo, for Elephant or MATLAB."""
    from wbmind.experiments.spikes.export import export_spikes

    export_spikes(file, out, sessions or [], populations or [], overwrite=overwrite)
