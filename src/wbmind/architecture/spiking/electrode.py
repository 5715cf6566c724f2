"""Turns a circuit's raw spikes into `Spikes` messages for named populations of its pools."""

from collections.abc import Iterator, Mapping

import numpy as np

from wbmind.architecture.messages.base import Array
from wbmind.architecture.messages.spikes import Spikes
from wbmind.architecture.spiking.circuit import CELLS_PER_POOL, STEP_MS, Circuit
from wbmind.architecture.spiking.simulator import SIMULATOR


class Electrode:
    """Samples the first cells of every pool. Cells are numbered pool by pool, as pools are made."""

    def __init__(self, circuit: Circuit, cells_per_pool: int) -> None:
        self.start_ms = 0.0  # of what has not been read yet
        self._circuit = circuit
        self._sampled = cells_per_pool
        self._heard: list[tuple[Array, Array]] = []
        circuit.listeners.append(lambda steps, cells: self._heard.append((steps, cells)))

    def read(self, populations: Mapping[str, list[int]]) -> Iterator[Spikes]:
        """A message for each population, with its spikes since the last reading."""
        SIMULATOR.hand_out_spikes()
        start_ms, self.start_ms = self.start_ms, self._circuit.steps * STEP_MS
        if not self._heard:
            return
        steps, cells = (np.concatenate(part) for part in zip(*self._heard, strict=True))
        self._heard.clear()
        counts = np.bincount(cells // CELLS_PER_POOL, minlength=self._circuit.count("pool"))
        kept = np.flatnonzero(cells % CELLS_PER_POOL < self._sampled)
        pool, cell = np.divmod(cells[kept], CELLS_PER_POOL)
        cell_seconds = CELLS_PER_POOL * (self.start_ms - start_ms) / 1000
        for name, pools in populations.items():
            rank = np.full(len(counts), -1)
            rank[pools] = range(len(pools))
            own = rank[pool] >= 0
            yield Spikes(
                population=name,
                start_ms=start_ms,
                end_ms=self.start_ms,
                size=len(pools) * self._sampled,
                cells=(rank[pool] * self._sampled + cell)[own],
                times_ms=steps[kept][own] * STEP_MS,
                rate_hz=round(float(counts[pools].mean()) / cell_seconds, 2),
            )
