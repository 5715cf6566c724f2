"""Basal ganglia and thalamus: let one of several competing bids through, by disinhibition.

Follows the architecture of Gurney, Prescott and Redgrave (2001), Biological Cybernetics 84, in
spiking cells as in Humphries, Stewart and Gurney (2006), Journal of Neuroscience 26. A bid excites
its channel's striatum, whose D1 cells stop the internal pallidum, which lets the thalamus fire.
Receives `Bids` and `Reward`. Sends `Spikes`, and `Release` unless no channel is disinhibited.

Departures from the papers:
- Saliences are learned (see `striatum`), and arrive as currents.
- Dopamine scales only the cortical input to the striatum.
- Every link has the same delay, and no cell bursts.
"""

from typing import Literal

from pydantic import Field

from wbmind.architecture.messages.base import Array
from wbmind.architecture.messages.control import Bids, Release
from wbmind.architecture.messages.spikes import Spikes
from wbmind.architecture.spiking.module import SpikingModule, SpikingParams
from wbmind.modules.selection.spiking.loop import Loop
from wbmind.modules.selection.striatum import ActorCritic

RELEASE_HZ = 15.0  # tuned here: the thalamic rate that releases a bid
FIRST_READING_MS, READ_EVERY_MS = 20.0, 5.0  # tuned here
FULL_PALLIDUM_HZ = 200.0  # the rate that `Release` reports as 1


class SpikingSelection(SpikingModule, ActorCritic):
    """Releases the first bid whose thalamic cells fire."""

    class Params(SpikingParams, ActorCritic.Params):
        dopamine: float = Field(0.2, ge=0, le=1, description="tonic level: excites D1, damps D2")
        bid_ms: float = Field(150, gt=0, le=10_000, description="time for which bids are upheld")
        silence_cells: Literal["all", "d1", "d2", "stn", "gpe", "gpi", "thalamus"] = Field(
            "all", description="population that the pulse silences"
        )

    params: Params
    sends = (Release, Spikes)

    def reset(self) -> None:
        super().reset()
        self._loops: dict[str, Loop] = {}
        self._open: dict[str, Bids] = {}  # by loop

    def compete(self, bids: Bids, saliences: Array) -> None:
        self.catch_up()
        loop = self._loops.setdefault(bids.loop, Loop(self))
        if bids.loop in self._open:
            loop.stop()
        self._open[bids.loop] = bids
        loop.drive(saliences, self.params.dopamine, self.params.bid_ms)
        deadline_ms = self.now_ms + self.params.bid_ms
        self.wake(FIRST_READING_MS, lambda: self._read_thalamus(bids, deadline_ms))

    def _read_thalamus(self, bids: Bids, deadline_ms: float) -> None:
        if self._open.get(bids.loop) is not bids:
            return
        self.catch_up()
        loop, channels = self._loops[bids.loop], len(bids.names)
        thalamus = loop.rates_hz("thalamus", channels)
        if thalamus.max() >= RELEASE_HZ:
            pallidum = loop.rates_hz("gpi", channels) / FULL_PALLIDUM_HZ
            self.release(bids, int(thalamus.argmax()), tuple(pallidum.round(3).tolist()))
        elif self.now_ms < deadline_ms:
            self.wake(READ_EVERY_MS, lambda: self._read_thalamus(bids, deadline_ms))
            return
        del self._open[bids.loop]
        loop.stop()
