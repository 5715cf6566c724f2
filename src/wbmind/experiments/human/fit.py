"""Fits a memory's parameters to change detection by set size, in few evaluations.

A memory class names them, with their ranges: `fitted = {"capacity": (2.0, 16.0)}`. Half of the
evaluations are spread over those ranges. Each of the rest is made where a smooth surface through
all the results so far comes nearest to people, so no single lucky evaluation decides the fit.
"""

import json
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from scipy.interpolate import RBFInterpolator
from scipy.stats import qmc

from wbmind.architecture.brain import checked_params
from wbmind.architecture.config import BrainConfig
from wbmind.architecture.errors import InputError
from wbmind.architecture.files import write_text
from wbmind.architecture.messages.base import Array
from wbmind.environment.human.study import Study
from wbmind.experiments.console import track
from wbmind.experiments.human.measures import main_means, summarise
from wbmind.experiments.human.paradigms import run_blocks
from wbmind.modules.registry import resolve

MAX_PARAMETERS = 3
SMOOTHING = 0.02  # of the surface, whose parameters each run from 0 to 1
CANDIDATES = 8192  # points of the surface among which the best is sought
FIT_STREAM = 1 << 32  # above every --seed, so that a fit is never judged on its own trials


class Search:
    """The parameters that a brain's memory offers for fitting, and the study to fit."""

    def __init__(self, config: BrainConfig, study: Study) -> None:
        self.config, self.study = config, study
        name = config.slots["memory"].module
        self._class = resolve("memory", name)
        self.ranges: Mapping[str, tuple[float, float]] = getattr(self._class, "fitted", {})
        if not (
            isinstance(self.ranges, Mapping)
            and 1 <= len(self.ranges) <= MAX_PARAMETERS
            and all(np.shape(ends) == (2,) and ends[0] < ends[1] for ends in self.ranges.values())
        ):
            raise InputError(
                f'--fit: the memory "{name}" must name 1 to {MAX_PARAMETERS} of its parameters '
                'and their ranges, in a class attribute such as fitted = {"capacity": (2, 16)}.'
            )
        for end in (0, 1):
            values = {**config.slots["memory"].params, **self._values([end] * len(self.ranges))}
            checked_params(self._class, values, f"{name}, fitted")

    def fit(self, trials: int, evaluations: int, seed: int, workers: int = 1) -> dict[str, float]:
        """The values at which accuracy comes nearest to the study's, by least squares."""
        dimensions, conditions = len(self.ranges), list(self.study.summary)
        people = np.array(main_means(self.study.summary, conditions))
        candidates = qmc.Halton(dimensions, seed=seed).random(CANDIDATES)
        points: list[Array] = []
        results: list[list[float]] = []

        def best() -> Array:
            surface = RBFInterpolator(np.array(points), np.array(results), smoothing=SMOOTHING)
            return np.asarray(candidates[((surface(candidates) - people) ** 2).sum(1).argmin()])

        for index in track(range(evaluations), "fitting"):
            spreading = index < max(evaluations // 2, dimensions + 1)
            points.append(candidates[index] if spreading else best())
            config = self.config.changed(sets=as_sets(self._values(points[-1].tolist())))
            stream = FIT_STREAM * (index + 1) + seed
            made = chain.from_iterable(run_blocks(config, conditions, trials, stream, workers))
            results.append(main_means(summarise(made), conditions))
        return self._values(best().tolist())

    def _values(self, point: Sequence[float]) -> dict[str, float]:
        """A point of the unit cube as parameters. Positive ranges are searched on a log scale."""
        values = {}
        for (name, (low, high)), along in zip(self.ranges.items(), point, strict=True):
            value = low * (high / low) ** along if low > 0 else low + (high - low) * along
            field = self._class.Params.model_fields.get(name)
            whole = field is not None and field.annotation is int
            values[name] = round(value) if whole else float(f"{value:.4g}")
        return values


def as_sets(values: Mapping[str, float]) -> list[str]:
    """Parameters of the memory, as `--set` takes them."""
    return [f"memory.{name}={value}" for name, value in values.items()]


def write_brain(path: Path, config: BrainConfig) -> None:
    """Write a brain file that differs from the brain's source by its memory alone."""
    source = config.source
    base = str(Path(source).resolve()) if source.lower().endswith(".toml") else source
    entries = {"format_version": config.format_version, "extends": base}
    table = config.slots["memory"].model_dump()
    top, memory = (
        "".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in part.items())
        for part in (entries, table)
    )
    write_text(path, f"# Written by wbmind compare --fit.\n{top}\n[memory]\n{memory}")
