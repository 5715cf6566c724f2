"""`wbmind ablate` and `wbmind sweep`, with their files and their output."""

import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import orjson
from matplotlib.figure import Figure

from wbmind.architecture.errors import InputError, WbmindError
from wbmind.experiments.ablation import tables
from wbmind.experiments.ablation.figures import ablation_figure, sweep_figure
from wbmind.experiments.ablation.ledger import Ledger, check_reusable
from wbmind.experiments.ablation.rows import Grid, Row, default_rows
from wbmind.experiments.ablation.study import Design, Study, Variant
from wbmind.experiments.ablation.summary import Line, entries
from wbmind.experiments.ablation.tasks import DM2S
from wbmind.experiments.ablation.work import Means, Work
from wbmind.experiments.console import note, show, show_json
from wbmind.experiments.dm2s.request import Request
from wbmind.experiments.output import resumable_folder
from wbmind.experiments.pages import save_figure


@dataclass(frozen=True, slots=True)
class _Table:
    """All that differs between the two commands."""

    command: str
    stem: str  # of its files
    variants: Sequence[Variant]
    labels: Sequence[dict[str, str]]
    compared: bool  # whether the first variant is the intact brain, and the rest are set against it
    draw: Callable[[Sequence[Line]], Figure]
    caption: str


def ablate(
    request: Request, rows: Sequence[Row], design: Design, means: Means, *, json: bool
) -> None:
    """Set each row against the intact brain. With no rows, take the default ones."""
    study = Study(request, design)
    intact = study.variant(Row())
    variants = [intact]
    for row in dict.fromkeys(rows or default_rows()):
        variant = study.variant(row)
        if rows or not all(variant.is_like(intact, task) for task in study.tasks):
            variants.append(variant)
    table = _Table(
        "ablate",
        "ablation",
        variants,
        [{"row": variant.row.name} for variant in variants],
        compared=True,
        draw=lambda lines: ablation_figure(lines[0], lines[1:], design.seeds),
        caption=(
            "Under the intact score: the difference from it, with its 95% paired interval over "
            f"{design.seeds} seeds.\n{tables.UNTOUCHED}: the task does not use what was changed."
        ),
    )
    _fill(table, study, means, json=json)


def sweep(request: Request, grid: Grid, design: Design, means: Means, *, json: bool) -> None:
    """Score every point of a grid."""
    study = Study(request, design)
    table = _Table(
        "sweep",
        "sweep",
        [study.variant(row) for row in grid.rows()],
        grid.points(),
        compared=False,
        draw=lambda lines: sweep_figure(lines, design.seeds),
        caption=f"Means, with 95% intervals over {design.seeds} seeds.",
    )
    _fill(table, study, means, json=json)


def _fill(table: _Table, study: Study, means: Means, *, json: bool) -> None:
    started = time.perf_counter()
    if means.workers and means.scheduler:
        raise InputError("--workers starts local processes, so it cannot go with --scheduler.")
    for earlier in means.reuse:
        check_reusable(earlier)
    files = [f"{table.stem}{ending}" for ending in (".csv", "-seeds.csv", ".png", ".pdf")]
    settings = _settings(table, study)
    with resumable_folder(
        means.out, table.command, files, settings, overwrite=means.overwrite
    ) as folder:
        ledger = Ledger(folder.path, means.reuse)
        work = Work(study, table.variants, ledger)
        work.do(means)
        lines = _lines(table, work)
        paths = [folder.path / name for name in files]
        tables.write_tables(paths[0], paths[1], lines, compared=table.compared)
        figure = table.draw(lines)
        for path in paths[2:]:
            save_figure(figure, path)
        result = {
            "out": str(folder.path),
            "rows": tables.records(lines, compared=table.compared),
            "checkpoints": {
                variant.row.name: str(ledger.path(lesson))
                for variant in table.variants
                if variant.trained and (lesson := variant.cells[DM2S][0].after)
            },
            **work.counts,
            "wall_s": time.perf_counter() - started,
        }
        if not work.counts["failed"]:
            folder.finish(result)
    if json:
        show_json(result)
    else:
        _show(table, lines)
    note(f"Results are in {folder.path}")
    if failed := work.counts["failed"]:
        raise WbmindError(
            f"{failed} of {work.counts['cells']} cells failed. The others are saved; mend the "
            "cause, and the same command does the rest."
        )


def _settings(table: _Table, study: Study) -> dict[str, Any]:
    pupil = study.pupil
    return {
        "checkpoint": study.checkpoint and str(study.checkpoint.resolve()),
        "seed": study.seed,
        **orjson.loads(orjson.dumps(asdict(study.design), default=str)),
        "brain": pupil.brain.config.model_dump(mode="json"),
        "environment": pupil.world.model_dump(mode="json"),
        "rows": [variant.row.name for variant in table.variants],
    }


def _lines(table: _Table, work: Work) -> list[Line]:
    lines: list[Line] = []
    for variant, labels in zip(table.variants, table.labels, strict=True):
        intact = lines[0] if lines and table.compared else None
        lines.append(Line(variant, labels, entries(variant, work.ending, intact)))
    return lines


def _show(table: _Table, lines: Sequence[Line]) -> None:
    tables.show_lines(lines)
    show(table.caption)
    if slots := dict.fromkeys(slot for line in lines for slot in line.variant.trained):
        show(
            f"{tables.TRAINED} For DM2S, new modules ({', '.join(slots)}) first learned alone, "
            "once, beside the others' fixed weights."
        )
