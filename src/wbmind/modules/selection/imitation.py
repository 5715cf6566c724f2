"""Basal ganglia that learn from the tutor alone: their dopamine never comes from a reward.

While the tutor demonstrates, a press does nothing, so the first press of a trial serves as a
prediction. It counts as a win if that button then lights, and as a loss if another does. To press
nothing costs a little.
The tutor shows no gaze and no gating; those are learned from the same signal, and from curiosity.
Receives `Bids` and `Layout`. Sends `Release`.

Built in: a lit button is an answer, and a trial that goes on after one's own press is the tutor's.
"""

from wbmind.architecture.messages.control import Bids
from wbmind.architecture.messages.vision import Layout
from wbmind.architecture.module import handles
from wbmind.modules.selection.rate import RateSelection

NO_PREDICTION = -0.3  # worse than a guess, but not so bad that a look is not worth the risk


class ImitationSelection(RateSelection):
    """Learns to look, store and press from its success at foreseeing the tutor's answer."""

    sessions_wanted = 240  # a session has fewer demonstrations than rewards
    weights_kind = "Imitation"

    def reset(self) -> None:
        super().reset()
        self._judged = 0  # moments before this index belong to demonstrations that are over
        self._prediction: tuple[int, int] | None = None  # the button, and the moments up to it

    def reinforce(self, value: float) -> None:
        """Ignore the environment's rewards."""

    def release(self, bids: Bids, choice: int, pallidum: tuple[float, ...]) -> None:
        super().release(bids, choice, pallidum)
        button = bids.buttons[choice]
        if button is not None and self._prediction is None:
            self._prediction = button, len(self.moments)

    @handles(Layout)
    def watch(self, layout: Layout) -> None:
        if layout.lit is not None and len(self.moments) > self._judged:
            self._judge(layout.lit)
        if layout.lit is not None or 0 in layout.appeared:
            self._drop_unjudged()

    def finish(self) -> None:
        self._drop_unjudged()
        super().finish()

    def _judge(self, answer: int) -> None:
        if self._prediction is None:
            self._judged = len(self.moments)
            self.moments[-1].outcome = NO_PREDICTION
        elif self._prediction[1] < len(self.moments):
            button, self._judged = self._prediction
            self.moments[self._judged - 1].outcome = self.worth(1.0 if button == answer else -1.0)

    def _drop_unjudged(self) -> None:
        del self.moments[self._judged :]
        self._prediction = None
