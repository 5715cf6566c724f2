"""The folder that a command writes its results to."""

import itertools
from collections.abc import Iterable, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from wbmind.architecture.errors import InputError
from wbmind.architecture.files import write_json

RESULTS_VERSION = 1


def claim_folder(
    out: Path | None, command: str, files: Iterable[str], *, overwrite: bool = False
) -> Path:
    """A folder in which `files` can be written without losing an earlier result.

    With no `out`, it is the first of `results/COMMAND-1`, `results/COMMAND-2`... that is free.
    """
    try:
        if out is None:
            return _new_folder(command)
        taken = [name for name in files if (out / name).exists()]
        if taken and not overwrite:
            raise InputError(
                f"{out}: already holds {', '.join(taken)}. "
                "Choose another --out, or pass --overwrite."
            )
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{error.filename}: cannot be made a folder: {error.strerror}.") from None
    for name in taken:
        (out / name).unlink()
    return out


def _new_folder(command: str) -> Path:
    for number in itertools.count(1):
        folder = Path("results", f"{command}-{number}")
        try:
            folder.mkdir(parents=True)
        except FileExistsError:
            continue
        break
    return folder


def write_results(path: Path, content: Mapping[str, Any]) -> None:
    """Write a JSON file of settings or results, marked with the version of its format."""
    write_json(path, {"format_version": RESULTS_VERSION, "wbmind": version("wbmind"), **content})
