"""A bus on which some modules run, and the others' messages come from a recording."""

import copy
import heapq
import itertools
import math
from collections import defaultdict, deque
from collections.abc import Collection, Mapping, Sequence

from wbmind.architecture.bus import Bus, Tap
from wbmind.architecture.messages.base import Message
from wbmind.architecture.module import Module
from wbmind.architecture.trace.reader import Event
from wbmind.architecture.wiring import Wiring

GRACE_MS = 1000.0  # how long after the recording's end a slower module may still reply


class Playback(Bus):
    """Messages name each other by id, so a live module's nth message of a type takes the id of the
    nth that was recorded. Any beyond those get new ids.
    """

    def __init__(
        self, modules: Mapping[str, Module], wiring: Wiring, tap: Tap, events: Sequence[Event]
    ) -> None:
        self._due: defaultdict[tuple[str, str], deque[int]] = defaultdict(deque)
        for event in events:
            self._due[event.sender, event.type].append(event.id)
        self._spare_ids = itertools.count(events[-1].id + 1 if events else 0)
        among_live = copy.copy(wiring)
        among_live.routes = {
            source: [route for route in routes if route[0] in modules]
            for source, routes in wiring.routes.items()
        }
        super().__init__(modules, among_live, tap)

    def send(self, sender: str, message: Message, causes: tuple[int, ...] = ()) -> None:
        due = self._due[sender, type(message).__name__]
        self._ids = itertools.count(due.popleft() if due else next(self._spare_ids))
        super().send(sender, message, causes)

    def play(self, events: Sequence[Event], inbox: Mapping[int, Message]) -> None:
        """Deliver `inbox`, whose keys are ids in `events`, just as it was sent."""
        live: Collection[str] = self.modules
        spoke_at_ms, end_ms = math.nan, events[-1].time_ms if events else 0.0
        parting = {e.id for e in events if e.time_ms == end_ms and not e.causes}  # from `finish`
        for event in events:
            if event.sender in live:
                spoke_at_ms = spoke_at_ms if event.id in parting else event.time_ms
            elif event.id in inbox:
                if spoke_at_ms == event.time_ms:  # in that moment, a live module went first
                    self.run(math.nextafter(event.time_ms, math.inf))
                self.run(event.time_ms)
                self._deliver(inbox[event.id])
        self.run(math.nextafter(end_ms, math.inf) if spoke_at_ms == end_ms else end_ms)
        self.now_ms = end_ms
        if any(set(due) - parting for (sender, _), due in self._due.items() if sender in live):
            self.run(end_ms + GRACE_MS)
        self.finish()

    def _deliver(self, message: Message) -> None:
        for receiver, method, latency_ms in self._routes[message.sender, type(message)]:
            call = getattr(self.modules[receiver], method)
            arrival = (message.time_ms + latency_ms, next(self._order))
            heapq.heappush(self._events, (*arrival, receiver, call, message, False))
