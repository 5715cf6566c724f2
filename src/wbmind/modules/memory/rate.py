"""Prefrontal cortex: holds each binding as a bump of persistent activity.

Follows the ring attractor of Compte, Brunel, Goldman-Rakic and Wang (2000), Cerebral Cortex 10,
with capacity set by shared inhibition as in Edin and others (2009), PNAS 106. Each bump excites
itself and inhibits all. More bumps stand lower, so they drift faster and noise puts some out.
Receives `Store`, `Query` and `Clear`. Sends `Recall`.

Departures from the papers:
- A bump is reduced to its height and position, and inhibition divides where theirs subtracts.
- Each key has a feature map of its own, so bumps never merge, repel or swap keys.
- A store lights its bump at once, and a clear puts it out at once.
- Symbols and visual codes are held as angles are, and draw on the same inhibition.
"""

from typing import ClassVar

from pydantic import Field

from wbmind.architecture import module
from wbmind.architecture.messages.memory import Clear, Query, Recall, Store, Value
from wbmind.architecture.module import Module, handles
from wbmind.modules.memory.bumps import Bump, Bumps
from wbmind.modules.memory.features import displaced


class RateMemory(Module):
    """Noisy bumps of activity that compete through shared inhibition."""

    class Params(module.Params):
        capacity: float = Field(
            64, ge=0.1, le=1e6, description="divides the shared inhibition; in noiseless bumps"
        )
        noise: float = Field(0.01, ge=0, le=1, description="1 / sqrt(spikes per time constant)")
        recurrence: float = Field(1, ge=0, le=10, description="gain of a bump's self-excitation")

    params: Params
    sends = (Recall,)
    fitted: ClassVar = {"capacity": (2.0, 16.0), "noise": (0.03, 0.3)}

    def reset(self) -> None:
        params = self.params
        self._bumps = Bumps(params.capacity, params.noise, params.recurrence, self.rng)

    @handles(Store)
    def store(self, message: Store) -> None:
        now_ms = self.now_ms
        self._bumps.advance(now_ms)
        bump = Bump(message.value, message.id, now_ms + message.duration_ms)
        self._bumps.alight[message.key] = bump

    @handles(Query)
    def recall(self, query: Query) -> None:
        self._bumps.advance(self.now_ms)
        bumps = [self._bumps.alight.get(key) for key in query.keys]
        values = tuple([self._read(bump) if bump else None for bump in bumps])
        reply = Recall(query=query.id, keys=query.keys, values=values)
        self.send(reply, *[bump.store for bump in bumps if bump])

    @handles(Clear)
    def clear(self, message: Clear) -> None:
        self._bumps.advance(self.now_ms)
        for key in list(filter(message.covers, self._bumps.alight)):
            del self._bumps.alight[key]

    def _read(self, bump: Bump) -> Value:
        bump.value = displaced(bump.value, self._bumps.take_spread(bump), self.rng)
        return bump.value
