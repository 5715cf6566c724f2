"""The equations of every spiking circuit, and the Brian2 network that integrates them.

Cells are leaky integrate-and-fire units in pools. The cells of a pool share their synaptic input
and differ in their noise. Each pool's spikes drive a fast trace (AMPA or GABA-A) and a slow,
saturating one (NMDA); a link weighs both into another pool's input.

Follows Brunel and Wang (2001), Journal of Computational Neuroscience 11, with the pooled NMDA
gating of Wong and Wang (2006), Journal of Neuroscience 26.

Departures from the papers:
- Synapses pass currents, not conductances, and NMDA has no magnesium block.
- Every kind of cell has the pyramidal membrane, and no refractory period beyond one step.
- Background input is a uniform white current. Each cell draws it from a generator of its own, so
  a circuit's spikes do not depend on which other circuits share the network.
- A pool's background can also sway: Wong and Wang's Ornstein-Uhlenbeck current, but far slower.
"""

import multiprocessing
import sys
import threading
import warnings
from functools import cache
from typing import Any
from unittest import mock

import numpy as np

from wbmind.architecture.messages.base import Array
from wbmind.architecture.spiking.circuit import CELLS_PER_POOL, STATE, STEP_MS

warnings.filterwarnings("ignore", category=DeprecationWarning, module="brian2|pyparsing")
# Importing Brian2 takes over Ctrl+C, which fails outside the main thread, and uncaught errors.
with mock.patch("signal.signal"), mock.patch("sys.excepthook"):
    import brian2
    from brian2 import Hz, ms, mV, nF, nS
    from brian2.codegen.runtime.cython_rt import CythonCodeObject
    from brian2.codegen.runtime.numpy_rt import NumpyCodeObject

UNIFORM = "sqrt(12.0) * {0} / 4294967296.0"  # a draw as a number with mean 0 and variance 1
NEXT_DRAW = "{0} = {0} * 1664525 + 1013904223"  # a congruential generator; 32 bits wrap round
CELL = f"""
dv/dt = (g_leak * (v_rest - v) + i_pool + i_noise * uniform) / c_membrane : volt
uniform = {UNIFORM.format("draw")} : 1
draw : integer
pool : integer (constant)
i_pool : amp (linked)
i_noise : amp (linked)
fast : Hz (linked)
"""
ON_SPIKE = """
v = v_reset
fast += 1 / (cells_per_pool * tau_fast)
"""
POOL = f"""
dfast/dt = (trace_floor - fast) / tau_fast : Hz  # each spike adds to it
dslow/dt = gamma * fast * (1 - slow) - slow / tau_nmda : 1
drate/dt = (fast - rate) / tau_read : Hz  # the spike rate as a reader sees it
dsway/dt = -sway / tau_sway + sqrt(2 / (tau_sway * dt)) * uniform : 1  # variance 1
uniform = {UNIFORM.format("pool_draw")} : 1
pool_draw : integer
pulse_left : second
silence_left : second
i_bias : amp
i_noise : amp
i_sway : amp
i_pulse : amp
i_links : amp
i_pool : amp
"""
POOL_INPUT = f"""
{NEXT_DRAW.format("pool_draw")}
is_pulsed = int(pulse_left > dt / 2)
is_silenced = int(silence_left > dt / 2)
pulse_left = is_pulsed * (pulse_left - dt)
silence_left = is_silenced * (silence_left - dt)
i_pulse = is_pulsed * i_pulse  # a cue that is over leaves no record of itself
i_pool = (i_bias + i_sway * sway + i_links + i_pulse) * (1 - is_silenced)
"""
LINK = """
w_fast : amp / Hz
w_slow : amp
i_links_post = w_fast * fast_pre + w_slow * slow_pre : amp (summed)
"""
CONSTANTS = {
    "c_membrane": 0.5 * nF,  # Brunel and Wang, as are the next five
    "g_leak": 25 * nS,
    "v_rest": -70 * mV,
    "v_threshold": -50 * mV,
    "v_reset": -55 * mV,
    "tau_nmda": 100 * ms,
    "gamma": 0.641,  # Wong and Wang
    "tau_fast": 5 * ms,  # tuned here: between AMPA's 2 ms and GABA-A's 10 ms
    "tau_read": 25 * ms,  # tuned here
    "tau_sway": 300 * ms,  # tuned here
    "trace_floor": 1e-9 * Hz,  # keeps a silent pool's traces out of the slow subnormal numbers
    "cells_per_pool": CELLS_PER_POOL,
}
COMPILING = "Building the spiking network. The first time, this compiles code for about a minute."
NO_COMPILER = (
    "No C++ compiler works here, so the spiking brain runs on NumPy, several times more slowly. "
    "To mend that, install one, such as with `apt install g++ python3-dev`."
)


class Network:
    """A Brian2 network with room for so many pools and links, set up once for all its steps.

    `Network.run` would generate its code again on every call, so this steps the objects itself.
    """

    def __init__(self, pools: int, links: int) -> None:
        clock = brian2.Clock(STEP_MS * ms, name="clock")
        shared = {"clock": clock, "namespace": CONSTANTS, "codeobj_class": code_target()}
        pool = brian2.NeuronGroup(pools, POOL, method="euler", name="pools", **shared)
        cell = brian2.NeuronGroup(
            pools * CELLS_PER_POOL,
            CELL,
            threshold="v > v_threshold",
            reset=ON_SPIKE,
            method="euler",
            name="cells",
            **shared,
        )
        cell.pool = np.arange(len(cell)) // CELLS_PER_POOL
        for name in ("i_pool", "i_noise", "fast"):
            setattr(cell, name, brian2.linked_var(pool, name, index="pool"))
        pool.run_regularly(POOL_INPUT, name="pool_input", codeobj_class=code_target())
        cell.run_regularly(NEXT_DRAW.format("draw"), name="next_draw", codeobj_class=code_target())
        link = brian2.Synapses(pool, pool, LINK, name="links", **shared)
        link.codeobj_class = NumpyCodeObject  # connecting runs once, and is not worth compiling
        link.connect(i=np.arange(links) % pools, j=np.arange(links) % pools)  # circuits rewire it
        link.codeobj_class = code_target()

        self.brian = brian2.Network(cell, pool, link)
        with mock.patch("brian2.core.network.gc"):  # a full collection would double the set-up
            self.brian.run(0 * ms, namespace={})  # checks the units, and compiles
        parts = self.brian.sorted_objects
        self._code = [code.run for part in parts for code in part.code_objects]
        self._spike_space = cell.variables["_spikespace"].get_value()
        groups = {"cell": cell, "pool": pool, "link": link}
        self.arrays: dict[str, Array] = {
            name: groups[owner].variables[name].get_value()
            for owner, names in STATE.items()
            for name in names
        }

    def run(self, steps: int) -> list[Array]:
        """Take some steps, and give the cells that fired in each."""
        code, space, fired = self._code, self._spike_space, []
        for _ in range(steps):
            for run in code:
                run()
            fired.append(space[: space[-1]].copy())
        return fired


@cache
def code_target() -> Any:
    """Cython where there is a compiler, and otherwise NumPy."""
    brian2.BrianLogger.suppress_name("failed_compile_test")
    brian2.BrianLogger.suppress_hierarchy("brian2.codegen.cpp_prefs")  # warns of each flag in turn
    if CythonCodeObject.is_available():
        return CythonCodeObject
    _tell(NO_COMPILER)
    return NumpyCodeObject


@cache
def compile_once() -> None:
    """Fill Brian2's cache of compiled code, and say so if that takes long."""
    if code_target() is NumpyCodeObject:
        return
    notice = threading.Timer(5, _tell, (COMPILING,))
    notice.start()
    try:
        Network(pools=2, links=2)
    finally:
        notice.cancel()


def _tell(text: str) -> None:
    if multiprocessing.parent_process() is None:  # not again from each worker
        print(text, file=sys.stderr)
