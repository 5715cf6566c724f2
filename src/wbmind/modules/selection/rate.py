"""Basal ganglia and thalamus: let one of several competing bids through.

Follows Gurney, Prescott and Redgrave (2001), Biological Cybernetics 84, with their weights and
thresholds. Each bid has a channel; the one whose pallidal output drops lowest is released.
Receives `Bids` and `Reward`. Sends `Release`, or nothing while no channel is disinhibited.

Departures from the paper:
- Saliences are learned (see `striatum`). The paper takes them as given.
- The circuit's equilibrium is solved for, so a release always takes `decision_ms`.
- The thalamus is a threshold on pallidal output.
"""

from pydantic import Field

from wbmind.architecture.messages.base import Array
from wbmind.architecture.messages.control import Bids
from wbmind.modules.selection.striatum import ActorCritic

STRIATUM_THRESHOLD = 0.2
SUBTHALAMIC_TONE = 0.25
PALLIDAL_TONE = 0.2
SUBTHALAMUS_TO_PALLIDUM = 0.9
EXTERNAL_TO_INTERNAL_PALLIDUM = 0.3
THALAMIC_THRESHOLD = 0.1  # tuned here: well under the resting output of about 0.16
BISECTIONS = 8


class RateSelection(ActorCritic):
    """Selects by disinhibition, in a rate model of the direct and indirect pathways."""

    class Params(ActorCritic.Params):
        dopamine: float = Field(0.2, ge=0, le=1, description="tonic level: excites D1, damps D2")
        decision_ms: float = Field(50, ge=0, description="time from bids to release")

    params: Params

    def compete(self, bids: Bids, saliences: Array) -> None:
        drive = internal_pallidum(saliences.tolist(), self.params.dopamine)
        lowest = min(drive)
        if lowest < THALAMIC_THRESHOLD:
            output = tuple(round(_rate(channel), 3) for channel in drive)
            choice = drive.index(lowest)
            self.wake(self.params.decision_ms, lambda: self.release(bids, choice, output))


def internal_pallidum(saliences: list[float], dopamine: float) -> list[float]:
    """The net input to each channel of the internal pallidum, once the circuit has settled.

    The channels interact only through the summed output of the subthalamic nucleus. That sum
    falls as its own feedback through the external pallidum rises, so bisection finds it.
    """
    striatum_d2 = [_rate(s * (1 - dopamine) - STRIATUM_THRESHOLD) for s in saliences]
    low, high = 0.0, 1.5
    for _ in range(BISECTIONS):
        subthalamus = (low + high) / 2
        excitation = SUBTHALAMUS_TO_PALLIDUM * subthalamus + PALLIDAL_TONE
        external = [_rate(excitation - d2) for d2 in striatum_d2]
        output = sum(
            [_rate(s + SUBTHALAMIC_TONE - e) for s, e in zip(saliences, external, strict=True)]
        )
        low, high = (subthalamus, high) if output > subthalamus else (low, subthalamus)
    return [
        excitation
        - _rate(s * (1 + dopamine) - STRIATUM_THRESHOLD)
        - EXTERNAL_TO_INTERNAL_PALLIDUM * e
        for s, e in zip(saliences, external, strict=True)
    ]


def _rate(drive: float) -> float:
    return 0.0 if drive < 0 else 1.0 if drive > 1 else drive
