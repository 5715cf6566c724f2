"""The anatomy of one loop through the basal ganglia: six nuclei, with a pool in each per channel.

Currents are in pA, and 500 pA holds a membrane at threshold. All of them are tuned here.
"""

import numpy as np

from wbmind.architecture.messages.base import Array
from wbmind.architecture.spiking.module import SpikingModule

BIAS_PA = {
    "d1": 180.0,  # striatal cells are silent until cortex drives them
    "d2": 250.0,  # more excitable than D1 cells
    "stn": 530.0,
    "gpe": 540.0,
    "gpi": 590.0,
    "thalamus": 640.0,  # it would fire, but for the internal pallidum
}
WITHIN_CHANNEL_PA_PER_HZ = {
    ("d1", "gpi"): -4.5,
    ("d2", "gpe"): -2.5,
    ("gpe", "stn"): -2.0,
    ("gpe", "gpi"): -0.75,
    ("gpi", "thalamus"): -7.0,
}
SUBTHALAMIC_PA_PER_HZ = 0.8  # to both pallidal segments of every channel
CORTEX_TO_STRIATUM_PA = 420.0  # at a salience of 1
CORTEX_TO_SUBTHALAMUS_PA = 150.0
HUSH_PA, HUSH_MS = -600.0, 40.0


class Loop:
    """Grows a channel for each bid, as more bids come than ever before."""

    def __init__(self, selection: SpikingModule) -> None:
        self._selection = selection
        self._circuit = selection.circuit
        self._pools = dict.fromkeys(BIAS_PA, np.zeros(0, int))

    def drive(self, saliences: Array, dopamine: float, duration_ms: float) -> None:
        """Start the cortical input. Dopamine raises its effect on D1 cells, and lowers it on D2."""
        if (missing := len(saliences) - len(self._pools["d1"])) > 0:
            self._add_channels(missing)
        for nucleus, current_pa in (
            ("d1", CORTEX_TO_STRIATUM_PA * (1 + dopamine)),
            ("d2", CORTEX_TO_STRIATUM_PA * (1 - dopamine)),
            ("stn", CORTEX_TO_SUBTHALAMUS_PA),
        ):
            pools = self._pools[nucleus][: len(saliences)]
            self._circuit.pulse(pools, current_pa * saliences, duration_ms)
        for nucleus in ("gpi", "thalamus"):
            self._circuit.restart_reading(self._pools[nucleus])

    def stop(self) -> None:
        """End the cortical input, and hush the thalamus until the pallidum has recovered."""
        for nucleus in ("d1", "d2", "stn"):
            self._circuit.pulse(self._pools[nucleus], 0.0, 0.0)
        self._circuit.pulse(self._pools["thalamus"], HUSH_PA, HUSH_MS)

    def rates_hz(self, nucleus: str, channels: int) -> Array:
        return self._circuit.rates_hz(self._pools[nucleus][:channels])

    def _add_channels(self, count: int) -> None:
        old, link = self._pools, self._circuit.link
        new = {name: self._selection.grow(name, count, bias) for name, bias in BIAS_PA.items()}
        self._pools = {name: np.append(old[name], new[name]) for name in new}
        for (source, target), weight in WITHIN_CHANNEL_PA_PER_HZ.items():
            link(new[source], new[target], fast_pa_per_hz=weight)
        for segment in ("gpe", "gpi"):
            link(new["stn"][:, None], self._pools[segment], fast_pa_per_hz=SUBTHALAMIC_PA_PER_HZ)
            link(old["stn"][:, None], new[segment], fast_pa_per_hz=SUBTHALAMIC_PA_PER_HZ)
        self._circuit.pulse(new["thalamus"], HUSH_PA, HUSH_MS)
