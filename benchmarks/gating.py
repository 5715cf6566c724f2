"""`selection=gating`: learning from reward, its controls, and a recurrent network beside it.

    python benchmarks/gating.py [PART ...] [--seeds N] [--only TASK ...]

A seed is trained as `wbmind run --task T --seed N` trains it, but in this process, and is then
evaluated on more trials. `neurogym` needs that extra, and `network` needs PyTorch.
"""

import argparse
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from statistics import fmean, median

import gating_later_tasks
import gating_tasks
import numpy as np
import pandas as pd
from figures import Figure, report

import wbmind
from wbmind.architecture.messages.displays import Display
from wbmind.architecture.messages.items import Encode
from wbmind.environment import registry
from wbmind.experiments.assembly import configure, suited
from wbmind.experiments.runner.learner import Learner
from wbmind.modules.selection.gating.selection import Gating

CRITERION = 0.95
EVALUATED_TRIALS = 600
CONTROL_SESSIONS = 150  # more than twice what most intact brains need
NETWORK_BOUND = 300_000  # stimuli
# The task, its settings, and the stimuli that it is allowed.
SHIPPED = {
    "n-back": ("n-back", {}, 10_000),
    "match-with-distractors": ("match-with-distractors", {}, 20_000),
    "store-ignore-recall": ("store-ignore-recall", {}, 20_000),
    "ax-cpt": ("ax-cpt", {}, 100_000),
    "ax-cpt-distractors": ("ax-cpt", {"distractors": 5}, 100_000),
    "one-two-ax": ("one-two-ax", {}, 100_000),
}
NEUROGYM = ("DelayMatchSample-v0", "GoNogo-v0", "DelayPairedAssociation-v0")


class GainsAndLosses(wbmind.Task):
    """One pair of signs pays 1 or 0, the other 0 or -1. The better sign is so 80% of the time."""

    def play(self, session):
        rng = session.rng
        for kind in rng.permutation(["gain", "loss"] * 20):
            better = int(rng.integers(2))
            signs = [{"sign": f"{kind} {at == better}"} for at in range(2)]
            outcome = session.ask(*signs, answer=better, feedback=False, kind=kind)
            session.reward(int(outcome.correct == (rng.random() < 0.8)) - (kind == "loss"))


@dataclass(frozen=True)
class Trained:
    learner: Learner
    stimuli: int
    cpu_s: float


def train(task, seed, settings=None, sets=(), sessions=None, lesions=()) -> Trained:
    course, start = registry.as_course(registry.find(task, settings)), time.process_time()
    learner = Learner(suited(configure(sets=sets, lesions=lesions), course), course, seed)
    go_on(learner, sessions)
    stimuli = sum(row["stimuli"] for row in learner.history)
    return Trained(learner, stimuli, time.process_time() - start)


def go_on(learner: Learner, sessions: int | None) -> None:
    for _ in learner.learn("training", sessions):
        pass


def evaluate(learner: Learner, trials: int = EVALUATED_TRIALS):
    score = learner.task.score()
    for session in learner.evaluate(trials):
        score.add(session.result)
        if score.total.keyed >= trials:
            break
    return score


def worst(learner: Learner, trials: int = EVALUATED_TRIALS) -> float:
    return evaluate(learner, trials).worst[1].accuracy


def spread(values, form=",.0f") -> str:
    return f"{median(values):{form}} ({min(values):{form}} to {max(values):{form}})"


def learning(name, task, settings, bound, seeds, *, level, most_cpu_s, score) -> Iterator[Figure]:
    """Train until the runner stops, evaluate, train as long again, and evaluate again."""
    runs = []
    for seed in range(seeds):
        trained = train(task, seed, settings)
        first = score(trained.learner)
        go_on(trained.learner, len(trained.learner.history))
        runs.append((trained.stimuli, trained.cpu_s, first, score(trained.learner)))
        print(f"  {name}, seed {seed}:", *(f"{value:.6g}" for value in runs[-1]), flush=True)
    stimuli, cpu_s, firsts, seconds = zip(*runs, strict=True)
    met = sum(n <= bound and min(scores) >= level for n, _, *scores in runs)
    lowest = f"lowest {min(firsts):.3f}; after twice the training {min(seconds):.3f}"
    yield Figure(f"{name}: seeds at criterion", met, at_least=0.9 * seeds, peer=lowest)
    yield Figure(f"{name}: most stimuli", max(stimuli), at_most=bound, peer=spread(stimuli))
    yield Figure(f"{name}: most CPU seconds of training", max(cpu_s), at_most=most_cpu_s)


def shipped(seeds: int = 10, only=()) -> Iterator[Figure]:
    for name in only or SHIPPED:
        yield from learning(
            name, *SHIPPED[name], seeds, level=CRITERION, most_cpu_s=120, score=worst
        )


def neurogym(seeds: int = 10, only=()) -> Iterator[Figure]:
    def accuracy(learner: Learner) -> float:
        return evaluate(learner, 200).total.accuracy

    for name in only or NEUROGYM:
        yield from learning(
            name, f"gym:{name}", {}, 500_000, seeds, level=0.9, most_cpu_s=300, score=accuracy
        )


def further(seeds: int = 1, only=()) -> Iterator[Figure]:
    """Tasks that do not ship, each written against `wbmind.Task`."""
    for home in (gating_tasks, gating_later_tasks):
        runs = []
        for task in (task.__name__ for task in home.TASKS if not only or task.__name__ in only):
            for seed in range(seeds):
                trained = train(f"{home.__file__}:{task}", seed)
                runs.append((trained.stimuli, worst(trained.learner, 300)))
                print(f"  {task}, seed {seed}: {runs[-1][0]} {runs[-1][1]:.3f}", flush=True)
        if runs:
            stimuli, scores = zip(*runs, strict=True)
            met = sum(score >= CRITERION for score in scores)
            name = f"{home.__name__}: runs at criterion, of {len(runs)}"
            yield Figure(name, met, at_least=0.9 * len(runs), peer=f"stimuli: {spread(stimuli)}")


def controls(seeds: int = 5, only=()) -> Iterator[Figure]:
    """The rows that `wbmind ablate` has for the gate. All but the first are trained as they are."""
    options = {"train_sessions": CONTROL_SESSIONS, "seeds": seeds, "workers": 1}
    for task in only or ("one-two-ax", "store-ignore-recall"):
        with tempfile.TemporaryDirectory() as out:
            trials = wbmind.ablate(task, row=Gating.ablation_controls, out=out, **options).trials
        kinds = trials.groupby(["row", "kind", "answer"], sort=False)["correct"].mean()
        for row, level in kinds.groupby("row", sort=False).min().items():
            target = {"at_most": 0.75} if row != "intact" else {"at_least": CRITERION}
            yield Figure(f"{task}, {row}", level, **target)


def distractors(seeds: int = 10, only=()) -> Iterator[Figure]:
    shares = [displaced(train("match-with-distractors", seed).learner) for seed in range(seeds)]
    name = "match-with-distractors: samples that no role kept, worst seed"
    yield Figure(name, max(shares), at_most=0, peer=" ".join(f"{share:g}" for share in shares))


def displaced(learner: Learner) -> float:
    """The share of probes at which no role holds the sample, in `match-with-distractors`."""
    lost = []
    for job in learner.task.evaluation_jobs(5, learner.seed):
        sent, roles, sample = [], {}, None
        learner.task.play(learner.brain, job, sent.append)
        for message in sent:
            if isinstance(message, Encode) and message.role:
                roles[message.role] = message.order
            elif isinstance(message, Display) and message.buttons:
                lost.append(sample not in roles.values())
            elif isinstance(message, Display) and ("frame", "sample") in message.items[0]:
                sample = message.order
    return fmean(lost)


def dopamine(seeds: int = 30, only=()) -> Iterator[Figure]:
    """The share of better choices in the first 60 trials of each pair, as they are learned."""
    advantages = []
    for level in (0.02, 0.2, 0.9):
        task, sets = f"{__file__}:GainsAndLosses", [f"selection.dopamine={level}"]
        runs = [
            train(task, seed, sets=sets, sessions=3, lesions=["rules"]) for seed in range(seeds)
        ]
        shares = pd.DataFrame(
            {"seed": seed, "pair": kind[:4], "right": right, "asked": asked}
            for seed, run in enumerate(runs)
            for row in run.learner.history
            for kind, (right, asked) in row["kinds"].items()
        )
        sums = shares.groupby(["pair", "seed"]).sum()
        gain, loss = ((sums["right"] / sums["asked"])[pair] for pair in ("gain", "loss"))
        advantages.append((gain - loss).mean())
        peer = f"gains {gain.mean():.3f}, losses {loss.mean():.3f}; SE {(gain - loss).sem():.3f}"
        yield Figure(f"dopamine {level}: gains less losses", advantages[-1], peer=peer)
    yield Figure("dopamine: least rise of that difference", min(np.diff(advantages)), at_least=0)


def network(seeds: int = 3, only=()) -> Iterator[Figure]:
    from gating_network import to_criterion

    for name in only or SHIPPED:
        course = registry.find(*SHIPPED[name][:2])
        runs = [to_criterion(course, seed, CRITERION, NETWORK_BOUND) for seed in range(seeds)]
        stimuli, scores = zip(*runs, strict=True)
        peer = f"{spread(stimuli)}; worst kind in evaluation {spread(scores, '.2f')}"
        yield Figure(f"{name}: an LSTM's stimuli to criterion", median(stimuli), peer=peer)


PARTS = {
    part.__name__: part
    for part in (shipped, controls, distractors, dopamine, further, neurogym, network)
}
NEEDS = {"neurogym": "neurogym", "network": "torch"}


def measure(parts=(), **options) -> Iterator[Figure]:
    for name in parts or PARTS:
        if name in NEEDS and not find_spec(NEEDS[name]):
            print(f"{name} is left out: {NEEDS[name]} is not installed.")
        else:
            yield from PARTS[name](**options)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, argument_default=argparse.SUPPRESS)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--seeds", type=int)
    parser.add_argument("--only", nargs="+", metavar="TASK")
    report(measure(**vars(parser.parse_args())))
