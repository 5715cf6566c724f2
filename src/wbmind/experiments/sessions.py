"""Plays independent sessions, in order, in one process or several."""

import multiprocessing
import signal
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from typing import TypeVar

from wbmind.architecture.config import BrainConfig

Job = TypeVar("Job")
Result = TypeVar("Result")


def run_sessions(
    play: Callable[[Job], Result], jobs: Iterable[Job], config: BrainConfig, workers: int = 1
) -> Iterator[Result]:
    """`play(job)` for each job. With several workers, `play`, jobs and results must pickle."""
    if workers == 1:
        yield from map(play, jobs)
        return
    pool = ProcessPoolExecutor(
        workers,
        multiprocessing.get_context("spawn"),
        initializer=signal.signal,
        initargs=(signal.SIGINT, signal.SIG_IGN),
    )
    try:
        yield from pool.map(play, jobs)
    finally:
        pool.shutdown(cancel_futures=True)
