"""The learning half of the basal ganglia: from what is in view and in memory, to drives."""

import math
from dataclasses import dataclass

import numpy as np

from wbmind.architecture.messages.base import Array
from wbmind.architecture.messages.displays import Display
from wbmind.architecture.messages.proposals import Proposal
from wbmind.architecture.module import Weights
from wbmind.modules.selection.gating import cortex, gates, habits, looking, preparation, trust
from wbmind.modules.selection.gating.cortex import STORES, Held, Scene
from wbmind.modules.selection.gating.habits import TOTAL
from wbmind.modules.selection.gating.synapses import LABILE, LASTING, consolidate

USUAL_DOPAMINE = 0.2  # the tonic level at which gains and losses teach alike
TRUST_WHEN_TOLD = 2.0  # in a rule that was given as an instruction
# Tuned here, on the tasks of benchmarks/gating.py.
AVERAGED_OVER = 100  # outcomes: the size of rewards, how often they come, and a store's worth
SPARSE = 1 / 3  # where fewer responses than this are rewarded, not every silence is learned from
WORTH_RECALLING = 0.25  # the trust in recalled answers above which answers are stored
WORTH_KEEPING = 0.15  # the credit above which the latest response is stored
ALWAYS_TRIED, TRIED_SHARE = 2, 0.15  # training sessions in which both are stored regardless

_NO_SUPPORT = np.zeros(0)
_COUNTS = ("sessions", "outcomes", "gains", "losses", "zeros")
_NUMBERS = (*_COUNTS, "reward_size", "silent_share", "response_worth")


@dataclass(slots=True)
class Options:
    """The responses to one display, as they were weighed."""

    view: Array
    active: habits.Active
    advice: Array  # response, adviser
    drives: Array
    is_advised: bool  # the leading response owes more to the rule or to recall than to habit
    prepared: habits.Active | None = None


def initial_weights() -> Weights:
    tables = {"habits": habits.initial(), "trust": trust.initial()}
    return tables | gates.initial() | looking.initial() | {name: np.zeros(1) for name in _NUMBERS}


class Learner:
    """Keeps weights and eligibility traces. It is handed all that it knows of earlier stimuli."""

    def __init__(
        self,
        weights: Weights,
        rng: np.random.Generator,
        *,
        learning: bool,
        tonic: float,
        phasic: float,
    ) -> None:
        self._weights, self._rng = weights, rng
        self._habits, self._trust = weights["habits"], weights["trust"]
        self._numbers = numbers = {name: float(weights[name][0]) for name in _NUMBERS}
        self._outcomes_before = numbers["outcomes"]
        self._learning, self._rate = learning, float(phasic * learning)
        self._go, self._no_go = tonic / USUAL_DOPAMINE, (1 - tonic) / (1 - USUAL_DOPAMINE)
        self._gain_rate = self._rate * math.sqrt(self._go)
        self._loss_rate = self._rate * math.sqrt(self._no_go)
        self.gates = gates.Gates(weights, rng, learning)
        self.looking = looking.Looking(weights, self._rate)
        is_tried = learning and (numbers["sessions"] < ALWAYS_TRIED or rng.random() < TRIED_SHARE)
        self.stores_answers = is_tried or bool(self._trust[trust.RECALLED] > WORTH_RECALLING)
        self.stores_response = is_tried or numbers["response_worth"] > WORTH_KEEPING

    def weigh(
        self, display: Display, held: Held, proposal: Proposal | None, recalled: Array
    ) -> Options:
        """The drive of each response. `recalled` is 1 if it is recalled as right, -1 if wrong."""
        active = habits.excite(self._habits, display, held)
        said = _NO_SUPPORT, 0.0, 0.0
        if proposal:
            told = TRUST_WHEN_TOLD if proposal.told else 0.0
            said = np.array(proposal.support, float), float(proposal.confidence), told
        row = LABILE if self._learning else LASTING
        view = cortex.in_view(cortex.scene(display.items).values, True)
        if proposal and proposal.overrules:
            # Habit gives way only to advice that is trusted enough to decide in its place.
            no_habit = np.zeros_like(active.drives)[:, :, TOTAL]
            weighed = trust.weigh(self._trust, no_habit, row, recalled, *said)
            options = Options(view, active, *weighed)
            if options.is_advised:
                return options
        usual = active.drives[:, :, TOTAL]
        return Options(view, active, *trust.weigh(self._trust, usual, row, recalled, *said))

    def expressed(self, drives: Array) -> Array:
        """Tonic dopamine raises the pull of expected gains, and lowers the push of losses."""
        if self._go == self._no_go:
            return drives
        return np.where(drives > 0, self._go * drives, self._no_go * drives)

    def prepare(self, options: Options, view: Scene, held: Held, labels: tuple[str, ...]) -> Array:
        """Each response's head start in the race."""
        options.prepared, start = preparation.prepare(self._habits, view, held, labels, self._rng)
        return start

    def outcome_of(self, reward: float) -> float:
        """A reward against the usual size of rewards, from -1 to 1.

        Where there have only been gains, getting 0 is a loss; and the other way round.
        """
        numbers = self._numbers
        if self._rate and reward:
            numbers["gains" if reward > 0 else "losses"] += 1
            count = numbers["gains"] + numbers["losses"]
            self._average("reward_size", abs(reward), min(count, AVERAGED_OVER))
        if self._rate:
            numbers["zeros"] += not reward
            self._average("silent_share", 0)
        sizes = reward / (numbers["reward_size"] or abs(reward) or 1)
        if side := bool(numbers["gains"]) - bool(numbers["losses"]):
            sizes = 2 * sizes - side
        return min(max(sizes, -1.0), 1.0)

    def heeds_silence(self, ends_trial: bool) -> bool:
        """Whether to learn from a response that brought no reward.

        Having none says nothing until there has been a reward, or if the task says so when it pays
        0. Where rewards are sparse, most responses within a trial have no bearing on them, and
        would drown those that have.
        """
        if not (self._rate and self._numbers["reward_size"]) or self._numbers["zeros"]:
            return False
        self._average("silent_share", 1)
        return ends_trial or self._rng.random() * SPARSE < 1 - self._numbers["silent_share"]

    def reinforce(self, options: Options, made: int, outcome: float, is_first: bool = True) -> None:
        """Learn from a response's outcome. After its first, it is too late for the gates."""
        if not self._rate:
            return
        self._numbers["outcomes"] += 1
        self._learn_habit(options, made, outcome)
        if options.is_advised and outcome > 0:
            self._weaken_rival(options, made)
        rule_credit = self._learn_trust(options, made, outcome)
        if is_first:
            credit = habits.credit(options.active.drives, made, outcome)
            order_worth = credit.item(LASTING, 0) - rule_credit
            self.gates.learn(options.view, credit[LABILE], order_worth, self._rate, outcome != 0)
            if outcome:
                self.gates.note_error(outcome - math.tanh(options.drives.item(made) / 2))
            if self.stores_response:
                self._average("response_worth", credit.item(LABILE, STORES - 1))

    def imitate(self, options: Options, right: int) -> None:
        """Learn from a tutor that this response is right, and so that the others are wrong."""
        if not self._rate:
            return
        self.reinforce(options, right, 1.0)
        for response in range(len(options.drives)):
            if response != right:
                self._learn_trust(options, response, -1.0)
        if not options.is_advised:  # or `reinforce` has done so
            self._weaken_rival(options, right)

    def begin_trial(self) -> None:
        self.looking.end_traces()
        if self._learning:
            self.gates.end_traces()

    def consolidate(self) -> None:
        """Make the session's learning last."""
        numbers = self._numbers
        if outcomes := numbers["outcomes"] - self._outcomes_before:
            numbers["sessions"] += 1
            for name, number in numbers.items():
                self._weights[name][0] = number
            for table in ("habits", "gates"):
                consolidate(self._weights[table], outcomes / numbers["outcomes"])

    def _average(self, name: str, latest: float, over: float = AVERAGED_OVER) -> None:
        self._numbers[name] += (latest - self._numbers[name]) / over

    def _learn_habit(self, options: Options, made: int, outcome: float) -> None:
        """An outcome of 0 is a gain that was missed, or a loss that was avoided."""
        expected = math.tanh(options.active.drives.item(LABILE, made, TOTAL) / 2)
        rate = self._gain_rate if (outcome or expected) > 0 else self._loss_rate
        habits.learn(self._habits, options.active, made, rate * (outcome - expected))
        if options.prepared:
            preparation.learn(self._habits, options.prepared, made, outcome, self._rate)

    def _weaken_rival(self, options: Options, right: int) -> None:
        """Teach habit the error that it was spared by a tutor or by advice.

        Rewards alone would let it favour every response, and never learn to tell them apart.
        """
        usual = options.active.drives[LABILE, :, TOTAL]
        if rivals := [response for response in range(len(usual)) if response != right]:
            self._learn_habit(options, max(rivals, key=usual.item), -1.0)

    def _learn_trust(self, options: Options, made: int, outcome: float) -> float:
        so_far = self._numbers["outcomes"]
        return trust.learn(self._trust, options.advice[made], outcome, self._rate, so_far)
