"""What the benchmarks share. Each script has a `measure()` that yields figures."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    at_least: float | None = None
    at_most: float | None = None
    peer: str = ""

    @property
    def met(self) -> bool:
        return (self.at_least is None or self.value >= self.at_least) and (
            self.at_most is None or self.value <= self.at_most
        )

    def __str__(self) -> str:
        bounds = [(">=", self.at_least), ("<=", self.at_most)]
        target = " and ".join(f"{sign} {bound:g}" for sign, bound in bounds if bound is not None)
        verdict = "" if not target else "met" if self.met else "MISSED"
        return f"{self.name:<68} {self.value:>10.5g}  {target:<18} {verdict:<7}{self.peer}".rstrip()


@dataclass(frozen=True)
class Run:
    result: dict
    wall_s: float
    cpu_s: float
    peak_mb: float  # of the largest single process


def wbmind(*args: object) -> Run:
    """Run `wbmind ARGS --json` in a process of its own."""
    command = [sys.executable, "-m", "wbmind", *map(str, args), "--json"]
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        start = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=out, stderr=err).pid, 0)
        wall_s = time.perf_counter() - start
        out.seek(0)
        err.seek(0)
        if status:
            raise RuntimeError(f"{' '.join(command)} failed:\n{err.read().decode()}")
        return Run(json.load(out), wall_s, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def report(figures: Iterable[Figure]) -> list[Figure]:
    """Print each figure as it comes."""
    seen = []
    for figure in figures:
        print(figure, flush=True)
        seen.append(figure)
    return seen
