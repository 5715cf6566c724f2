"""The folder that a command writes its results to."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import orjson
from filelock import FileLock, Timeout

from wbmind.architecture.errors import InputError
from wbmind.architecture.files import read_json, write_json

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


@dataclass(frozen=True, slots=True)
class Folder:
    """The folder of a command that is under way. Its record says "unfinished" until `finish`."""

    record: Path
    settings: Mapping[str, Any]

    @classmethod
    def begin(cls, record: Path, settings: Mapping[str, Any]) -> "Folder":
        write_results(record, {"status": "unfinished", "settings": settings})
        return cls(record, settings)

    @property
    def path(self) -> Path:
        return self.record.parent

    def finish(self, result: Mapping[str, Any]) -> None:
        content = {"status": "finished", "settings": self.settings, "result": result}
        write_results(self.record, content)


@contextmanager
def resumable_folder(
    out: Path | None,
    command: str,
    files: Iterable[str],
    settings: Mapping[str, Any],
    *,
    overwrite: bool = False,
) -> Iterator[Folder]:
    """As `claim_folder`, but an unfinished run with the same settings is taken up as it stands."""
    name = f"{command}.json"
    earlier = [out] if out else sorted(Path("results").glob(f"{command}-*"))
    begun = (p for p in earlier if not overwrite and is_recorded(p / name, "unfinished", settings))
    resumed = next(begun, None)
    path = resumed or claim_folder(out, command, ())
    with _locked(path, command):  # first, so that --overwrite spares a run that is under way
        if resumed is None:
            claim_folder(path, command, (*files, name), overwrite=overwrite)
        yield Folder.begin(path / name, settings)


@contextmanager
def _locked(path: Path, command: str) -> Iterator[None]:
    lock = FileLock(path / f".{command}.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"{path}: another wbmind is at work in it. Choose another --out."
        ) from None
    try:
        yield
    finally:
        lock.release()
        Path(lock.lock_file).unlink(missing_ok=True)


def is_recorded(record: Path, status: str, settings: Mapping[str, Any]) -> bool:
    """Whether a command's record has this status and these settings."""
    try:
        found = read_json(record, limit_mb=64)
    except InputError:  # absent, or no longer a record
        return False
    return (
        isinstance(found, dict)
        and found.get("status") == status
        and found.get("settings") == orjson.loads(orjson.dumps(settings))
    )
