"""Reads a summary CSV: one row to a condition, with a mean and a standard error to a measure."""

import re
from collections import Counter
from contextlib import suppress
from pathlib import Path

from scipy import special

from wbmind.architecture.errors import InputError
from wbmind.architecture.sheets import read_sheet
from wbmind.environment.human.study import (
    ARRAY_MS,
    DELAY_MS,
    MEASURES,
    Condition,
    Estimate,
    Paradigm,
    Study,
    Summary,
)

MAX_MB = 1
MAX_CONDITIONS = 200
MISSING = ("", "na", "n/a", "nan")  # as spreadsheets, R and pandas write it
_GROUPED = re.compile(r"[1-9]\d{0,2}[.,](?=\d{3}$)")  # 6.000 and 6,000: six, or six thousand
_BOUNDS = {
    "set_size": (1, 64),
    "delay_ms": (0, 120_000),
    "array_ms": (0, 120_000),
    "n_participants": (1, 10**9),
    "accuracy": (0, 1),
    "cowan_k": (-64, 64),
    "hit_rate": (0, 1),
    "false_alarm_rate": (0, 1),
    "abs_error_deg": (0, 180),
    "circular_sd_deg": (0, 720),
    "share_over_90_deg": (0, 1),
}


def read_study(path: Path) -> Study:
    """The study in a file. Its columns tell which paradigm it is; unknown ones are ignored."""
    headings, rows = read_sheet(path, ["set_size"], limit_mb=MAX_MB)
    columns = [heading.removesuffix("_mean") for heading in headings]
    paradigm = _paradigm(columns, path)
    summary: Summary = {}
    for number, cells in rows:
        where = f"{path}, row {number}"
        if len(cells) != len(columns):
            raise InputError(f"{where}: has {len(cells)} cells, but the header has {len(columns)}.")
        row = _Row(dict(zip(columns, cells, strict=True)), where)
        condition = row.condition(paradigm)
        if condition in summary:
            raise InputError(
                f"{where}: repeats an earlier row's set size and timings. "
                "Give one row to a condition, averaged over participants."
            )
        if len(summary) == MAX_CONDITIONS:
            raise InputError(f"{where}: is past the limit of {MAX_CONDITIONS} conditions.")
        summary[condition] = row.estimates(paradigm)
    if not summary:
        raise InputError(f"{path}: has a header but no rows.")
    return Study(path.stem, f"From {path.name}.", dict(sorted(summary.items())))


def _paradigm(columns: list[str], path: Path) -> Paradigm:
    counts = Counter(columns)
    for name, count in counts.items():
        if name.removesuffix("_se") in _BOUNDS and count > 1:
            raise InputError(f'{path}: has two columns for "{name}". Keep one.')
        for timing in ("delay", "array"):
            if name.startswith(timing) and f"{timing}_ms" not in counts:
                raise InputError(
                    f'{path}: has a column "{name:.40}" but no "{timing}_ms". '
                    "Give the time in milliseconds, under that name."
                )
    found = [paradigm for paradigm, measures in MEASURES.items() if measures[0] in columns]
    if len(found) != 1:
        raise InputError(
            f'{path}: needs one of the columns "accuracy_mean" (change detection) and '
            f'"abs_error_deg_mean" (colour report), but has {"both" if found else "neither"}.'
        )
    return found[0]


class _Row:
    def __init__(self, cells: dict[str, str], where: str) -> None:
        self._cells = {name: text for name, text in cells.items() if text.lower() not in MISSING}
        self._where = where

    def condition(self, paradigm: Paradigm) -> Condition:
        size = self._number("set_size")
        if not size.is_integer():
            raise InputError(f"{self._where}, set_size: got {size}, but it must be a whole number.")
        timings = self._number("delay_ms", DELAY_MS), self._number("array_ms", ARRAY_MS)
        return Condition(paradigm, int(size), *timings)

    def estimates(self, paradigm: Paradigm) -> dict[str, Estimate]:
        main, *others = MEASURES[paradigm]
        people = self._number("n_participants", 1)
        quantile = special.stdtrit(people - 1, 0.975) if people >= 2 else special.ndtri(0.975)
        estimates = {}
        for name in (main, *(name for name in others if name in self._cells)):
            mean, half = self._number(name), float(quantile) * self._number(f"{name}_se", 0)
            estimates[name] = Estimate(mean, mean - half, mean + half)
        return estimates

    def _number(self, column: str, default: float | None = None) -> float:
        if column not in self._cells:
            if default is None:
                raise InputError(f"{self._where}, {column}: has no value.")
            return default
        low, high = _BOUNDS.get(column) or (0, _BOUNDS[column.removesuffix("_se")][1])
        text = self._cells[column]
        if column.endswith("_ms") and _GROUPED.match(text):
            raise InputError(
                f"{self._where}, {column}: got {text!r}, whose mark may stand for thousands or "
                "for decimals. Write whole milliseconds, with no mark."
            )
        with suppress(ValueError):
            if low <= (number := float(text.replace(",", "."))) <= high:
                return number
        raise InputError(
            f"{self._where}, {column}: got {text!r:.40}, "
            f"but it must be a number from {low} to {high}."
        )
