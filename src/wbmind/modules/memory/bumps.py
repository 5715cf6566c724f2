"""The dynamics of self-exciting bumps under shared inhibition, reduced to height and position.

With `r` the height of a bump as a share of the highest rate, and `h = recurrence * r + cue`:

    tau dr = (-r + h^2 / (LEAK + h^2 + g * sum(r^2))) dt + noise * sqrt(r * tau) dW
    d(position) = noise * width / sqrt(r * tau) dW

The two noises are one: the Poisson variability of a finite number of cells. `n` equal bumps rest
at the larger root of `(1 + g n) r^2 - r + LEAK`, and a difference between them dies away only
while that root is above 1/2. So `g = (1 - 4 LEAK) / capacity` lets `capacity` bumps stand when
there is no noise, and fewer when there is.
"""

import math
from dataclasses import dataclass

import numpy as np

from wbmind.architecture.messages.memory import Key, Value

TAU_MS = 50.0  # ours: between the time constants of the membrane and of NMDA synapses
STEP_MS = 10.0
LEAK = 0.04  # the squared input at which a lone population fires at half its highest rate
CUE = 1.0  # the input from a stimulus in view
SILENT = 0.02  # below the height from which a lone bump can recover, which is 0.04
SAFE_BARRIER = 30.0  # a bump escapes over this barrier about once in e^30 time constants
BLOCK_STEPS = 100  # noise is drawn for this many steps at once


@dataclass(slots=True)
class Bump:
    """One binding."""

    value: Value  # its position when it was last read
    store: int  # the id of the message that lit it
    cued_until_ms: float
    height: float = 1.0
    wander: float = 0.0  # the integral of dt / (r tau) since it was last read


class Bumps:
    """The bumps that are alight. Time passes only in `advance`."""

    def __init__(
        self, capacity: float, noise: float, recurrence: float, rng: np.random.Generator
    ) -> None:
        self.alight: dict[Key, Bump] = {}
        self._inhibition = (1 - 4 * LEAK) / capacity
        self._noise = noise
        self._recurrence = recurrence
        self._rng = rng
        self._now_ms = 0.0

    def advance(self, to_ms: float) -> None:
        """Run the network up to a time."""
        while self.alight and self._now_ms < to_ms:
            if (height := self._safe_height()) is None:
                self._integrate(min(to_ms, self._now_ms + BLOCK_STEPS * STEP_MS))
            else:
                self._rest(height, to_ms)
        self._now_ms = to_ms

    def take_spread(self, bump: Bump) -> float:
        """The SD, in bump widths, of how far a bump has drifted since this was last asked."""
        spread, bump.wander = self._noise * math.sqrt(bump.wander), 0.0
        return spread

    def _safe_height(self) -> float | None:
        """The height at which all the bumps rest, if noise cannot put any of them out."""
        self_gain = self._recurrence**2
        crowding = self_gain + self._inhibition * len(self.alight)
        discriminant = self_gain**2 - 4 * crowding * LEAK
        if discriminant <= 0:
            return None
        height = (self_gain + math.sqrt(discriminant)) / (2 * crowding)
        gap = 2 * height - 1  # down to the saddle; also the rate of return, per time constant
        if gap**3 <= 3 * SAFE_BARRIER * self._noise**2 * height:  # Kramers' escape exponent
            return None
        for bump in self.alight.values():
            if bump.height <= 0.5:
                return None
        return height

    def _rest(self, height: float, to_ms: float) -> None:
        """Leave the heights at their fixed point, where drift is plain diffusion."""
        now_ms, per_ms = self._now_ms, 1 / (height * TAU_MS)
        for bump in self.alight.values():
            bump.height = height
            free_from_ms = bump.cued_until_ms if bump.cued_until_ms > now_ms else now_ms
            if free_from_ms < to_ms:
                bump.wander += (to_ms - free_from_ms) * per_ms
        self._now_ms = to_ms

    def _integrate(self, to_ms: float) -> None:
        """Euler-Maruyama steps, on plain floats: for a few bumps they are quicker than arrays."""
        steps = math.ceil((to_ms - self._now_ms) / STEP_MS)
        step_ms = (to_ms - self._now_ms) / steps
        dt = step_ms / TAU_MS
        bumps = list(self.alight.values())
        kicks = self._noise * math.sqrt(dt) * self._rng.standard_normal((steps, len(bumps)))
        recurrence, total = self._recurrence, sum(bump.height**2 for bump in bumps)
        for step, row in enumerate(kicks.tolist()):
            time_ms = self._now_ms + step * step_ms
            shunt, total = LEAK + self._inhibition * total, 0.0
            for bump, kick in zip(bumps, row, strict=True):
                r = bump.height
                if time_ms < bump.cued_until_ms:
                    drive = (recurrence * r + CUE) ** 2
                elif r > SILENT:
                    drive = (recurrence * r) ** 2
                    bump.wander += dt / r
                else:
                    continue
                r += (drive / (shunt + drive) - r) * dt + kick * r**0.5
                bump.height = r = r if r > SILENT else 0.0
                total += r * r
        self._now_ms = to_ms
        self.alight = {
            key: bump
            for key, bump in self.alight.items()
            if bump.height > SILENT or bump.cued_until_ms > to_ms
        }
