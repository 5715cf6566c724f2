"""`selection=gating`. With `rules` lesioned, only what `selection` learned can give an answer."""

import base64
import copy
import re

import numpy as np
import pandas as pd
import pytest

import wbmind
from wbmind.architecture.messages.items import Encode
from wbmind.environment import registry
from wbmind.experiments.assembly import configure
from wbmind.experiments.driver import Driver
from wbmind.experiments.runner.learner import Learner
from wbmind.modules.selection.gating import cortex, gates
from wbmind.modules.selection.gating import learner as striatum
from wbmind.modules.selection.gating.race import LEVEL_START, run_race
from wbmind.modules.selection.gating.trust import RULE


class FarCue(wbmind.Task):
    """The cue comes too long before the question to be among the recent displays."""

    responses = ("left", "right")

    def play(self, session):
        for cue in session.rng.choice(self.responses, 8):
            session.show({"sign": cue.upper()})
            for other in session.rng.choice(list("xy"), 7):
                session.show({"sign": other})
            session.ask({"sign": "?"}, answer=cue)


class GoNoGo(wbmind.Task):
    """There is one response, which is to be withheld from a red light."""

    responses = ("go",)

    def play(self, session):
        for light in session.rng.choice(["green", "red"], 30):
            outcome = session.ask({"light": light}, answer=None, timeout_ms=1000, light=light)
            session.reward(1 if (outcome.response == "go") == (light == "green") else -1)


class Slots(wbmind.Task):
    """Whatever the response, one light brings a gain and the other a loss."""

    responses = ("a", "b")

    def play(self, session):
        for reward in (1, -1):
            session.new_trial()
            session.ask({f"light {reward}": True}, answer=None)
            session.reward(reward)


def trained(task, sessions, *sets):
    course = registry.find(task if isinstance(task, str) else f"{__file__}:{task.__name__}")
    learner = Learner(configure(lesions=["rules"], sets=sets), course, 0)
    list(learner.learn("training", sessions))
    return learner


def trials(learner, runs=5, **changes):
    config = learner.brain.config.changed(**{"swaps": (), "lesions": (), "sets": ()} | changes)
    return played(learner.task, config, learner.brain.learned, runs)


def played(task, config, learned, runs=5):
    sessions = Driver(task, config, learned).play_all(task.evaluation_jobs(runs, 0))
    return pd.DataFrame([row for session in sessions for row in session.result.rows()])


def worst(table):
    return table.groupby([c for c in ("kind", "answer") if c in table])["correct"].mean().min()


@pytest.fixture(scope="module")
def far_cue():
    return trained(FarCue, 40)


def test_the_gate_learns_to_hold_a_cue_through_distractors(far_cue):
    assert worst(trials(far_cue)) == 1
    errors = [row["prediction_error"] for row in far_cue.history]
    assert np.mean(errors[-5:]) < 0.3 * np.mean(errors[:5])


def test_some_role_takes_every_cue_and_no_distractor(far_cue):
    sent, job = [], next(far_cue.task.evaluation_jobs(1, 0))
    far_cue.task.play(far_cue.brain, job, sent.append)

    written = {}
    for message in sent:
        if isinstance(message, Encode) and message.role:
            written.setdefault(message.role, []).append(dict(message.items[0]).get("sign"))
    assert any(
        sum(sign in ("LEFT", "RIGHT") for sign in signs) == 8 and not {"x", "y"} & set(signs)
        for signs in written.values()
    )


@pytest.mark.parametrize(
    "change",
    [
        {"sets": ["selection.gate=shut"]},
        {"sets": ["selection.gate=open"]},
        {"sets": ["selection.gate=random"]},
        {"lesions": ["memory"]},
    ],
    ids=str,
)
def test_the_answer_reaches_the_response_only_through_the_gate_and_memory(far_cue, change):
    assert worst(trials(far_cue, **change)) <= 0.75


@pytest.mark.parametrize("memory", ["exact", "rate"])
def test_what_was_learned_works_with_another_memory(far_cue, memory):
    assert worst(trials(far_cue, 2, swaps=[f"memory={memory}"])) == 1


class Insistent(wbmind.Module):
    """Rules that always propose the first response, and claim to have proved habit wrong."""

    sends = (wbmind.Proposal,)

    @wbmind.handles(wbmind.Display)
    def see(self, display):
        if display.buttons:
            said = {"support": (1.0, 0.0), "confidence": 0.98, "overrules": True}
            self.send(wbmind.Proposal(display=display.id, **said))


def test_habit_gives_way_only_to_a_rule_that_is_trusted(far_cue):
    config, learned = configure(swaps=[f"rules={__file__}:Insistent"]), far_cue.brain.learned
    assert worst(played(far_cue.task, config, learned)) == 1

    trusting = copy.deepcopy(learned)
    trusting["selection"].weights["trust"][RULE] = 1
    assert set(played(far_cue.task, config, trusting)["response"]) == {"left"}


def test_habit_corrects_a_rule_that_is_nearly_right(monkeypatch):
    """The rule that is found here takes the last trial's sample for this one's."""

    def level():
        learner = Learner(configure(), registry.find("match-with-distractors"), 0)
        list(learner.learn("training", 30))
        return worst(trials(learner, 20))

    assert level() >= 0.99
    monkeypatch.setattr(striatum.Learner, "_weaken_rival", lambda *_: None)
    assert level() <= 0.96


@pytest.mark.parametrize(("credit_variance", "stays_open"), [(0.01, True), (0, False)])
def test_with_no_errors_only_a_role_that_earns_credit_stays_open(credit_variance, stays_open):
    weights = gates.initial()
    weights["gates"][:], weights["squared_error"][:] = 1, 0
    weights["credit_variance"][:] = credit_variance
    learning = gates.Gates(weights, np.random.default_rng(0), learning=True)
    view, before = cortex.in_view((("sign", "A"),), False), cortex.before_view(0, ())

    for _ in range(1000):
        learning.decide(1, 1, view, before, 0)
    assert (learning.drives[1] > 0) == stays_open


def test_with_no_dopamine_no_weight_changes():
    before = trained(FarCue, 0).brain.learned["selection"].weights
    after = trained(FarCue, 3, "selection.phasic_dopamine=0").brain.learned["selection"].weights

    assert np.array_equal(before["habits"], after["habits"])
    assert np.array_equal(before["gates"], after["gates"])


def test_two_back_carries_over_to_new_letters():
    assert worst(trials(trained("n-back", 20))) >= 0.95
    assert worst(trials(trained("n-back", 0))) <= 0.75


def test_a_lone_response_is_made_until_it_is_learned_when_to_withhold_it():
    def made(sessions):
        return trials(trained(GoNoGo, sessions), 2).groupby("light")["response"].count()

    untrained, taught = made(0), made(6)
    assert untrained.sum() >= 57
    assert taught["red"] == 0 < untrained["green"] <= taught["green"]


def test_tonic_dopamine_trades_learning_from_gains_against_learning_from_losses():
    def learned(level):
        learner = trained(Slots, 1, f"selection.dopamine={level}")
        habits = learner.brain.learned["selection"].weights["habits"][:, 0]
        return habits.sum()

    assert learned(0.02) < learned(0.2) < learned(0.9)
    assert learned(0.02) < 0 < learned(0.9)


def test_preparing_costs_errors_where_the_cue_or_the_probe_misleads():
    learner = trained("ax-cpt", 12, "selection.preparation=2")
    right = trials(learner, 15).groupby("kind")["correct"].mean()

    assert max(right["AY"], right["BX"]) < 0.95 < min(right["AX"], right["BY"])
    assert worst(trials(learner, sets=["selection.preparation=0"])) == 1


def races(*drives):
    ends = [run_race(np.array(drives), LEVEL_START, 600.0, 1500.0, seed) for seed in range(300)]
    return np.array(ends).T


def test_a_close_choice_is_slower_and_less_sure_and_times_are_continuous():
    (clear, clear_ms), (close, close_ms) = races(8.0, 0.0), races(1.0, 0.0)

    assert clear.mean() < 0.02
    assert 0.15 < close.mean() < 0.4
    assert close_ms.mean() > 1.5 * clear_ms.mean()
    assert len(set(clear_ms.round(3))) > 290


def test_a_strong_rival_holds_the_leader_back():
    assert races(8.0, 7.0, 0.0)[1].mean() > 1.5 * races(8.0, 0.0, 0.0)[1].mean()


def test_the_report_shows_the_gates_and_the_prediction_error(tmp_path):
    results = wbmind.run(FarCue, lesion="rules", train_sessions=2, runs=1, out=tmp_path / "run")

    gates = results.summary["remarks"]["Which stimuli open the gates"]
    assert gates["sign=?"]["seen"] == 8
    drawn = re.findall(r"data:text/csv[^,]*,([^\"]+)", results.report.read_text())
    numbers = b"".join(map(base64.b64decode, drawn)).decode()
    assert "size of the prediction error" in numbers
    assert re.search(r"order,,share of seen,1.0,,,[\d.]+,sign=x", numbers)
