"""Trials as the official token arrays, in an `.npz` file, both ways."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.npyio import NpzFile

from wbmind.architecture.errors import InputError
from wbmind.architecture.files import MEGABYTE, reading, replacing
from wbmind.architecture.messages.base import Array
from wbmind.environment.gcog.records import check_scene, from_target
from wbmind.environment.gcog.trials import (
    COLORS,
    GRID,
    OPERATORS,
    PARITIES,
    SHAPES,
    TARGETS,
    Branch,
    MalformedError,
    Object,
    Query,
    Scene,
    Tree,
    Trial,
    checked_condition,
)

MAX_UNPACKED_MB = 1024
_SWITCH = [len(OPERATORS) + 1, 0, 0, 0, 0, 0, 0, 0]
_END = [0, 0, 0, 0, 0, 0, 0, 1]
_CELLS = GRID * GRID


def read_tokens(path: Path) -> Iterator[Trial]:
    """`rule` and `stimulus` are needed; `id`, `target`, `split` and `distractors` are optional."""
    arrays = _load(path)
    for index, (rule, stimulus) in enumerate(zip(arrays["rule"], arrays["stimulus"], strict=True)):
        extra = {key: array[index].item() for key, array in arrays.items() if array.ndim == 1}
        try:
            yield Trial(
                str(extra.get("id", index)),
                _tree(rule.tolist()),
                _scene(stimulus.reshape(-1, 3)[:_CELLS]),
                from_target(extra["target"]) if "target" in extra else None,
                {tag: str(extra[tag]) for tag in ("split", "distractors") if tag in extra},
            )
        except MalformedError as error:
            raise InputError(f"{path}, trial {index} (from 0): {error}.") from None


def _load(path: Path) -> dict[str, Array]:
    with reading(path), path.open("rb") as file:
        try:
            with NpzFile(file, allow_pickle=False) as archive:
                unpacked = sum(member.file_size for member in archive.zip.infolist())
                fits = unpacked <= MAX_UNPACKED_MB * MEGABYTE
                arrays = {key: np.asarray(archive[key]) for key in archive if fits}
        except Exception as error:  # damage surfaces from zipfile, zlib and NumPy as a dozen types
            raise InputError(f"{path}: is not an .npz file of plain arrays: {error}.") from None
    if not fits:
        raise InputError(f"{path}: unpacks to more than the limit of {MAX_UNPACKED_MB} MB.")
    _check_layout(arrays, path)
    return arrays


def _check_layout(arrays: Mapping[str, Array], path: Path) -> None:
    rule, stimulus = arrays.get("rule"), arrays.get("stimulus")
    if rule is None or stimulus is None:
        raise InputError(f'{path}: needs the arrays "rule" and "stimulus".')
    if rule.ndim != 3 or rule.shape[2] != len(_END) or rule.dtype.kind not in "iuf":
        raise InputError(f'{path}: "rule" must be numbers of shape (trials, rows, 8).')
    shapes = ((_CELLS + 1, 3, 1), (_CELLS + 1, 3))
    if stimulus.shape[1:] not in shapes or stimulus.dtype.kind not in "iuf":
        raise InputError(f'{path}: "stimulus" must be numbers of shape (trials, 101, 3, 1).')
    for key, array in arrays.items():
        if (array.ndim == 1 or key == "stimulus") and len(array) != len(rule):
            raise InputError(f'{path}: "{key}" has {len(array)} trials, but "rule" {len(rule)}.')


def _named(names: tuple[str, ...], token: float, what: str) -> str:
    if token not in range(1, len(names) + 1):
        raise MalformedError(f"{token} is no {what} token; those run from 1 to {len(names)}")
    return names[int(token) - 1]


def _scene(cells: Array) -> Scene:
    used = np.flatnonzero(cells[:, :2].any(axis=1))
    columns = [column.tolist() for column in (*np.divmod(used, GRID), *cells[used, :2].T)]
    scene = tuple(
        Object(x, y, _named(COLORS, color, "colour"), _named(SHAPES, shape, "shape"))
        for x, y, color, shape in zip(*columns, strict=True)
    )
    check_scene(scene)
    return scene


def _tree(rows: list[list[int]]) -> Tree:
    """Rows go level by level: the conditions, as many switches, and at last the leaves."""
    if _END not in rows:
        raise MalformedError("the rule has no end marker")
    rows = rows[: rows.index(_END)]
    levels, width = [], 1
    while len(rows) > width and rows[width : 2 * width] == [_SWITCH] * width:
        levels.append([checked_condition(_query(row)) for row in rows[:width]])
        rows, width = rows[2 * width :], 2 * width
    if len(rows) != width:
        raise MalformedError("the rule's rows are not those of a complete tree")
    trees: list[Tree] = [_query(row) for row in rows]
    for conditions in reversed(levels):
        trees = list(map(Branch, conditions, trees[::2], trees[1::2]))
    return trees[0]


def _query(row: list[int]) -> Query:
    op = _named(OPERATORS, row[0], "query")
    used = [row[1:3], row[4:6]] if op in PARITIES and any(row[4:7]) else [row[1:3]]
    selectors = [
        (
            None if op == "getcolor" else _named(COLORS, color, "colour"),
            None if op == "getshape" else _named(SHAPES, shape, "shape"),
        )
        for shape, color in used
    ]
    return Query(op, tuple(selectors))


def write_tokens(path: Path, trials: Iterable[Trial]) -> None:
    """Write complete trees with keys. Rules are padded to the longest."""
    rules, stimuli = [], []
    columns: dict[str, Any] = {}
    for trial in trials:
        rules.append(np.array(_rule_rows(trial.tree), np.uint8))
        stimuli.append(_stimulus(trial.scene))
        target = None if trial.expected is None else np.uint8(TARGETS[trial.expected])
        for key, value in {"id": trial.id, "target": target, **trial.tags}.items():
            columns.setdefault(key, []).append(value)
    lengths = np.array([len(rule) for rule in rules])
    padded = np.zeros((len(rules), lengths.max(), len(_END)), np.uint8)
    padded[np.arange(lengths.max()) < lengths[:, None]] = np.concatenate(rules)
    arrays: dict[str, Any] = {"rule": padded, "rule_length": lengths, "stimulus": stimuli}
    with replacing(path) as scratch:
        np.savez_compressed(scratch, **arrays, **columns)


def _stimulus(scene: Scene) -> Array:
    cells = np.zeros((_CELLS + 1, 3, 1), np.uint8)
    cells[_CELLS, 2] = 1
    for x, y, color, shape in scene:
        cells[GRID * x + y, :2, 0] = COLORS.index(color) + 1, SHAPES.index(shape) + 1
    return cells


def _rule_rows(tree: Tree) -> list[list[int]]:
    rows, level = [], [tree]
    while branches := [node for node in level if isinstance(node, Branch)]:
        rows += [_query_row(branch.cond) for branch in branches] + [_SWITCH] * len(branches)
        level = [child for branch in branches for child in (branch.then, branch.otherwise)]
    return [*rows, *(_query_row(node) for node in level if isinstance(node, Query)), _END]


def _query_row(query: Query) -> list[int]:
    row = [OPERATORS.index(query.op) + 1]
    for color, shape in query.selectors:  # the attribute that is asked for is written as 1
        row += [SHAPES.index(shape) + 1 if shape else 1, COLORS.index(color) + 1 if color else 1, 1]
    return row + [0] * (len(_END) - len(row))
