"""The human brain beside people, and what its memory costs it in the three tasks."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from figures import SHARED_DATA, Figure, Run, report, wbmind

HUMAN = ("--brain", "human")
QUESTIONS = {"gcog": "gcog/trials.jsonl", "tomi": "tomi/fb_all_val.txt"}


def run(command: str, *flags: object) -> Run:
    with tempfile.TemporaryDirectory() as out:
        return wbmind(command, *flags, "--out", out)


def paradigms() -> Iterator[Figure]:
    result = run("compare", *HUMAN).result
    change, _, colour, _ = result["studies"]
    yield Figure("change detection, fitted: RMS from people", change["rms"], at_most=0.03)
    k = change["capacity_k"]
    yield Figure("its K at set sizes 4 to 6", k["model"], peer=f"people: {k['people']:.2f}")
    errors, by_delay = result["report_error"], result["accuracy_by_delay_ms"]
    yield Figure("report error at 1 item, predicted", errors["1"], 5, 25, "people: 12.3")
    yield Figure("report error at 8 items, predicted", errors["8"], 45, 85, "people: 68.6")
    yield Figure("report error by set size, predicted: r with people", colour["r"], at_least=0.9)
    fall = by_delay["1000"] - by_delay["12000"]
    yield Figure("fall in accuracy from 1 to 12 s, predicted", fall, peer="people: 0.10")


def game(checkpoint: Path) -> Iterator[Figure]:
    flags = ("--checkpoint", checkpoint, *HUMAN)
    yield Figure("hackathon score", run("evaluate", *flags, "--no-trace").result["score"], 270)
    found = run("compare", *flags, "--only", "game").result["hackathon"]
    for delay_ms, accuracy in found["accuracy_by_delay_ms"].items():
        yield Figure(f"hackathon: accuracy after {delay_ms} ms", accuracy["mean"])
    for count, measures in found["by_candidates"].items():
        yield Figure(f"hackathon: ms to choose among {count}", measures["reaction_ms"]["mean"])
    latency_ms = found["saccade_latency_ms"]["mean"]
    yield Figure("saccade latency in ms", latency_ms, peer="people: 180 to 200")
    gaze = found["rule_from_gaze"]
    yield Figure("rule told from gaze", gaze["accuracy"], peer=f"chance: {gaze['chance']:.2f}")
    yield Figure("its p, by shuffling labels", gaze["p"], at_most=0.05)


def questions() -> Iterator[Figure]:
    for task, name in QUESTIONS.items():
        if (file := SHARED_DATA / name).is_file():
            result = wbmind(task, "run", file, *HUMAN).result
            yield Figure(f"{task}: % right, of {result['n']}", 100 * result["accuracy"])
        else:
            print(f"{task}: skipped, as there is no {file}")


def speed() -> Iterator[Figure]:
    yield Figure("compare with the rate brain: seconds", run("compare").wall_s, at_most=120)
    yield Figure("compare --brain human: seconds", run("compare", *HUMAN).wall_s, at_most=120)


def measure(checkpoint: Path | None = None) -> Iterator[Figure]:
    yield from paradigms()
    yield from questions()
    with tempfile.TemporaryDirectory() as out:
        if checkpoint is None:
            wbmind("run", "--no-trace", "--runs", 1, "--out", out)
        yield from game(checkpoint or Path(out, "trained.ckpt"))
    yield from speed()


if __name__ == "__main__":  # a trained checkpoint, as the one argument, saves training one
    report(measure(*map(Path, sys.argv[1:2])))
