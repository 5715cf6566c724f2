"""Plays sessions side by side, so that their circuits share the cost of each step.

Each session runs in a greenlet until it needs its circuit advanced. Once all are waiting, one
network takes them as far as the first of them asked to go.
"""

import itertools
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Generic, TypeVar

from greenlet import getcurrent, greenlet

from wbmind.architecture.spiking.circuit import Circuit
from wbmind.architecture.spiking.simulator import SIMULATOR

Job = TypeVar("Job")
Result = TypeVar("Result")

WIDTH = 8  # sessions at a time


class _Session(greenlet, Generic[Job, Result]):  # type: ignore[misc]
    def __init__(self, play: Callable[[Job], Result], job: Job) -> None:
        super().__init__(lambda: setattr(self, "result", play(job)))
        self.result: Result
        self.circuit: Circuit
        self.until = 0


def advance(circuit: Circuit, until: int) -> None:
    """Return once the circuit has taken `until` steps in all."""
    if until <= circuit.steps:
        return
    session = getcurrent()
    if isinstance(session, _Session) and session.parent is not None:
        session.circuit, session.until = circuit, until
        session.parent.switch()
    else:
        SIMULATOR.run([circuit], until - circuit.steps)


def side_by_side(play: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
    """The same results as `map(play, jobs)`, in the same order."""
    coming = iter(jobs)
    begun: deque[_Session[Job, Result]] = deque()
    waiting: list[_Session[Job, Result]] = []
    while True:
        room = min(WIDTH - len(waiting), 4 * WIDTH - len(begun))
        fresh = [_Session(play, job) for job in itertools.islice(coming, room)]
        begun.extend(fresh)
        if not begun:
            return
        if waiting and not fresh:
            steps = min(session.until - session.circuit.steps for session in waiting)
            SIMULATOR.run([session.circuit for session in waiting], steps)
        for session in (*fresh, *(s for s in waiting if s.until == s.circuit.steps)):
            session.switch()
        waiting = [session for session in (*waiting, *fresh) if not session.dead]
        while begun and begun[0].dead:
            yield begun.popleft().result
