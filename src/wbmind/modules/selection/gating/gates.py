"""The gates into memory: one stores a display under its order, and one writes it to each role.

Follows the prefrontal stripes of O'Reilly and Frank (2006), Neural Computation 18: each gate opens
or holds by weights of its own, which dopamine changes through eligibility traces.

Departures from the paper:
- A gate's dopamine is the part of the prediction error that its contents removed (see `habits`),
  less the part that is usual with that view.
- Writing to a role ends that gate's traces, since nothing earlier bears on what it holds.
- A gate drifts back to its resting chance of opening, so one that earns nothing tries again.
  Once outcomes are foreseen that chance falls, and such a gate stays shut: the cost of storing.
  A role that earns credit then drifts less, or it would lose the stores that are seldom needed.
"""

import math

import numpy as np

from wbmind.architecture.messages.base import Array
from wbmind.architecture.module import Weights
from wbmind.modules.selection.gating.cortex import MOST_VALUES, ROLES
from wbmind.modules.selection.gating.synapses import LABILE, LASTING, cell, compiled, mix

GATES = 1 + ROLES
BITS, USUAL_BITS = 15, 12
# Untrained, the store by order is open and the roles are shut. In training the roles open at
# different rates, so that one of them suits a short delay and another a long one.
RESTING_DRIVE = (3.5, -0.2, -0.3, -0.8, -1.5)
# The rest is tuned here, on the tasks of benchmarks/gating.py.
HOMEOSTASIS = 0.015  # at each decision, the pull back to a gate's resting chance of opening
RESTLESS_ERROR = 0.06  # the mean squared error below which the resting chance of a role falls
CALMEST = 0.1  # the share of it that is left with no error
WORTH_LEARNING = 0.04  # the credit above which the store by order learns; fully, at twice this
WORTH_STEP, USUAL_STEP, VARIANCE_STEP, ERROR_STEP = 0.005, 0.03, 0.01, 0.01  # of running means
STEP = 1.4
WEAKEST, STRONGEST = 0.35, 0.8  # bounds on how far a synapse's size sets its share of a step
TRACE_DECAY = 0.93  # at each reward
ORDER_TRACE_DECAY = 0.6  # at each store, since only the latest few are read
LONGEST_TRACE = 48  # displays
FULL_TRACE = 0.9  # eligibility beyond this sum is scaled down
LEAST_SPREAD, MOST_SPREADS = 0.035, 3.0  # credit is measured in units of its own spread
MOST_INPUTS = 3 * MOST_VALUES + 8


def initial() -> Weights:
    return {
        "gates": np.zeros((1 << BITS, 2), np.float32),
        "usual_credit": np.zeros(1 << USUAL_BITS),
        "credit_variance": np.zeros(GATES),
        "order_worth": np.zeros(1),  # to habits, less the worth of the rule
        "squared_error": np.ones(1),
    }


class Gates:
    """One session's gates. Only in training do they explore and keep traces."""

    def __init__(self, weights: Weights, rng: np.random.Generator, learning: bool) -> None:
        self._synapses = weights["gates"][:, LABILE if learning else LASTING]
        self._usual, self._variance = weights["usual_credit"], weights["credit_variance"]
        self._order_worth, self._squared_error = weights["order_worth"], weights["squared_error"]
        self._learning = learning
        self._order_rate = 0.0  # as a share of the roles' rate of learning
        # The last slot has the latest decision. It cannot have helped with the display that it was
        # about, so it joins the traces only at the next one.
        self._cells = np.zeros((GATES, LONGEST_TRACE + 1, 1 + MOST_INPUTS), np.int32)
        self._eligibility = np.zeros((GATES, LONGEST_TRACE + 1))
        self._traced = np.zeros(GATES, np.int64)
        self._traces = self._cells, self._eligibility, self._traced
        self._draws = int(rng.integers(2**52))  # each decision takes the next number as its seed
        self.drives = np.zeros(GATES)  # of each gate's latest decision

    def end_traces(self) -> None:
        self._traced[:] = self._eligibility[:, -1] = 0

    def decide(self, first: int, last: int, view: Array, before: Array, empty: int) -> int:
        """Decide these gates. The result, like `empty`, has a bit for each gate."""
        if not (self._learning and (last or self._order_rate)):
            return _settle(self._synapses, first, last, view, before, empty, self.drives)
        self._draws += 1
        inputs = self._synapses, first, last, view, before, empty, self.drives
        restless = min(max(self._squared_error.item() / RESTLESS_ERROR, CALMEST), 1.0)
        return _explore(*inputs, *self._traces, self._variance, restless, self._draws)

    def note_error(self, error: float) -> None:
        mean = self._squared_error.item()
        self._squared_error[0] = mean + ERROR_STEP * (error**2 - mean)

    def learn(
        self, view: Array, credit: Array, order_worth: float, rate: float, is_rewarded: bool
    ) -> None:
        """Pass each gate's credit for an outcome to the decisions that are still eligible.

        Rules and reports draw on the store by order in ways that earn its gate no credit. So that
        gate explores and learns only while habits gain more from the store than from the rule.
        """
        worth = self._order_worth.item()
        self._order_worth[0] = worth = worth + WORTH_STEP * (order_worth - worth)
        self._order_rate = min(max(worth / WORTH_LEARNING - 1, 0.0), 1.0)
        steps = rate * self._order_rate, rate, TRACE_DECAY if is_rewarded else 1.0
        _learn(self._synapses, self._usual, self._variance, view, credit, *self._traces, *steps)


@compiled
def _drive(
    weights: Array, gate: int, view: Array, before: Array, empty: int, cells: Array
) -> float:
    """Note the gate's active cells after their count, and return their sum."""
    count, state = 0, GATES * (1 + (empty >> gate & 1)) + gate
    for seen in view:
        count += 1
        cells[count] = cell(seen, gate, BITS)
        if gate:
            count += 1
            cells[count] = cell(seen, state, BITS)
    for earlier in before[: len(before) if gate else 0]:
        count += 1
        cells[count] = cell(earlier, gate, BITS)
    cells[0], drive = count, RESTING_DRIVE[gate]
    for at in cells[1 : 1 + count]:
        drive += weights[at]
    return drive


@compiled
def _chance(drive: float) -> float:
    return 0.5 + 0.4999 * math.tanh(drive / 2)


@compiled
def _settle(
    weights: Array, first: int, last: int, view: Array, before: Array, empty: int, drives: Array
) -> int:
    opened, cells = 0, np.empty(1 + MOST_INPUTS, np.int32)
    for gate in range(first, last + 1):
        drives[gate] = _drive(weights, gate, view, before, empty, cells)
        opened |= (drives[gate] > 0) << gate
    return opened


@compiled
def _explore(
    weights: Array,
    first: int,
    last: int,
    view: Array,
    before: Array,
    empty: int,
    drives: Array,
    cells: Array,
    eligibility: Array,
    traced: Array,
    variance: Array,
    restless: float,
    seed: int,
) -> int:
    opened = 0
    for gate in range(first, last + 1):
        active, latest = cells[gate, -1], eligibility[gate, -1]
        if latest > 0 and gate:
            traced[gate] = 0
        elif latest > 0:
            for slot in range(LONGEST_TRACE):
                eligibility[gate, slot] *= ORDER_TRACE_DECAY
        if latest:
            slot = traced[gate] % LONGEST_TRACE
            for at in range(1 + active[0]):
                cells[gate, slot, at] = active[at]
            eligibility[gate, slot] = latest
            traced[gate] += 1
        drives[gate] = _drive(weights, gate, view, before, empty, active)
        chance = _chance(drives[gate])
        opens = mix(seed, gate) / 2.0**64 < chance
        resting = _chance(RESTING_DRIVE[gate]) * (restless if gate else 1.0)
        earning = min(variance[gate] / LEAST_SPREAD**2, 1.0) if gate else 0.0
        pull = HOMEOSTASIS * (1 - earning * (1 - restless))
        _shift(weights, active, pull * (resting - chance))
        eligibility[gate, -1] = opens - chance
        opened |= int(opens) << gate
    return opened


@compiled
def _learn(
    weights: Array,
    usual: Array,
    variance: Array,
    view: Array,
    credit: Array,
    cells: Array,
    eligibility: Array,
    traced: Array,
    order_rate: float,
    role_rate: float,
    decay: float,
) -> None:
    for gate in range(GATES):
        dopamine = credit[gate]
        for seen in view:
            dopamine -= usual[cell(seen, gate, USUAL_BITS)]
        for seen in view:
            usual[cell(seen, gate, USUAL_BITS)] += USUAL_STEP * dopamine / len(view)
        variance[gate] += VARIANCE_STEP * (dopamine**2 - variance[gate])
        dopamine /= math.sqrt(variance[gate]) + LEAST_SPREAD
        traces, summed = eligibility[gate, : min(traced[gate], LONGEST_TRACE)], 0.0
        for trace in traces:
            summed += abs(trace)
        step = STEP * min(max(dopamine, -MOST_SPREADS), MOST_SPREADS)
        step *= (role_rate if gate else order_rate) / max(1.0, summed / FULL_TRACE)
        for slot, trace in enumerate(traces):
            if abs(step * trace) > 1e-4:
                _shift(weights, cells[gate, slot], step * trace)
            traces[slot] *= decay


@compiled
def _shift(weights: Array, active: Array, change: float) -> None:
    """Change the sum of the active weights by this much. Strong synapses take most of it."""
    total = 0.0
    for at in active[1 : 1 + active[0]]:
        total += WEAKEST + min(abs(weights[at]), STRONGEST)
    for at in active[1 : 1 + active[0]]:
        weights[at] += change * (WEAKEST + min(abs(weights[at]), STRONGEST)) / total
