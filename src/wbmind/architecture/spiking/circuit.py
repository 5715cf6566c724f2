"""One session's spiking circuit: its pools, their links, and all of their state."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from wbmind.architecture.messages.base import Array

CELLS_PER_POOL = 16  # tuned here, as are the next two
STEP_MS = 1.0
START_MV = (-60.0, -52.0)
PICO = 1e-12
MILLI = 1e-3

# The variables of `model` that make up a circuit, by what they belong to. All are in SI units.
STATE = {
    "cell": ("v", "draw"),
    "pool": (
        *("fast", "slow", "rate", "sway", "pool_draw", "pulse_left", "silence_left"),
        *("i_bias", "i_noise", "i_sway", "i_pulse", "i_links"),
    ),
    "link": ("_synaptic_pre", "_synaptic_post", "w_fast", "w_slow"),
}
LINK_ENDS = ("_synaptic_pre", "_synaptic_post")
_INTEGERS = ("draw", "pool_draw", *LINK_ENDS)


class Circuit:
    """Pools of cells that can be added to at any time. A pool is named by its index.

    While the circuit is being simulated, the arrays of `state` are views into the network.
    """

    def __init__(self) -> None:
        self.state: dict[str, Array] = {
            name: np.zeros(0, np.int32 if name in _INTEGERS else float)
            for names in STATE.values()
            for name in names
        }
        self.steps = 0  # taken so far
        self.is_loaded = False  # whether all of `state` lies in a network
        self.listeners: list[Callable[[Array, Array], None]] = []  # take spikes' steps and cells

    def count(self, owner: str) -> int:
        """How many there are of "cell", "pool" or "link"."""
        return len(self.state[STATE[owner][0]])

    def add_pools(
        self,
        count: int,
        rng: np.random.Generator,
        *,
        bias_pa: float,
        noise_pa: float,
        sway_pa: float,
    ) -> Array:
        """New pools, with a steady input and the standard deviations of two that vary.

        The noise is fast and each cell's own. The sway is slow, and shared by a pool's cells.
        """
        first, cells = self.count("pool"), count * CELLS_PER_POOL
        currents = {"i_bias": bias_pa * PICO, "i_noise": noise_pa * PICO, "i_sway": sway_pa * PICO}
        sway = rng.standard_normal(count)
        self._extend("pool", count, sway=sway, pool_draw=_seeds(rng, count), **currents)
        voltages = rng.uniform(*START_MV, cells) * MILLI
        self._extend("cell", cells, v=voltages, draw=_seeds(rng, cells))
        return np.arange(first, first + count)

    def link(
        self,
        source: ArrayLike,
        target: ArrayLike,
        *,
        fast_pa_per_hz: ArrayLike = 0.0,
        slow_pa: ArrayLike = 0.0,
    ) -> None:
        """Link pools. The arguments broadcast against each other. A negative weight inhibits."""
        pre, post, fast, slow = (
            array.ravel() for array in np.broadcast_arrays(source, target, fast_pa_per_hz, slow_pa)
        )
        ends = dict(zip(LINK_ENDS, (pre, post), strict=True))
        self._extend("link", len(pre), **ends, w_fast=fast * PICO, w_slow=slow * PICO)

    def pulse(self, pools: Array, current_pa: Array | float, duration_ms: Array | float) -> None:
        """Inject a current from now on, in place of any pulse that these pools still have."""
        self.state["i_pulse"][pools] = current_pa * PICO
        self.state["pulse_left"][pools] = duration_ms * MILLI

    def silence(self, pools: Array, duration_ms: float) -> None:
        """Cancel all input to these pools for a while, so that they sink to rest."""
        self.state["silence_left"][pools] = duration_ms * MILLI

    def rates_hz(self, pools: Array) -> Array:
        """Each pool's recent spikes, as a rate per cell."""
        rates: Array = self.state["rate"][pools]
        return rates

    def restart_reading(self, pools: Array) -> None:
        """Leave the spikes so far out of `rates_hz`. No cell is affected."""
        self.state["rate"][pools] = 0.0

    def _extend(self, owner: str, count: int, **values: ArrayLike) -> None:
        for name in STATE[owner]:
            more = np.full(count, values.get(name, 0), self.state[name].dtype)
            self.state[name] = np.concatenate((self.state[name], more))
        self.is_loaded = False


def _seeds(rng: np.random.Generator, count: int) -> Array:
    return rng.integers(-(2**31), 2**31, count)
