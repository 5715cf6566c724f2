"""ARC: the replay of recorded GPT-4 replies, and the abstractions. It needs the reference data."""

import csv
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

from figures import SHARED_DATA, Figure, report, wbmind

from wbmind.environment.arc.choice import choose_encoding
from wbmind.environment.arc.encoding import ENCODINGS, encode, paint
from wbmind.environment.arc.tasks import read_tasks

TASKS = SHARED_DATA / "arc" / "tasks"
REPLIES = SHARED_DATA / "arc" / "gpt4_replies.jsonl"
LEAKY = "a699fb00"  # its recorded inputs list the cells to be painted


def exactly(name: str, value: int, target: int) -> Figure:
    return Figure(name, value, at_least=target, at_most=target)


def replay() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as out:
        wbmind("arc", "run", TASKS, "--replay", REPLIES, "--out", out)
        with Path(out, "results.csv").open(encoding="utf-8", newline="") as file:
            rows = list(csv.DictReader(file))
    solved = {row["Task_ID"] for row in rows if row["passed_first_test"] == "True"}
    yield exactly("ARC replay: solved on the first test pair, of 50", len(solved), 24)
    yield exactly("ARC replay: the same without the leak", len(solved - {LEAKY}), 23)
    with tempfile.TemporaryDirectory() as out:
        flags = ("--replay", REPLIES, "--abstraction", "nbccg", "--out", out)
        solved_anew = wbmind("arc", "run", TASKS, *flags).result["solved_first_test"]
    yield exactly("ARC replay: solved with every grid encoded anew as nbccg", solved_anew, 17)


def abstractions() -> Iterator[Figure]:
    tasks = read_tasks(TASKS)
    pairs = [pair for task in tasks.values() for pair in (*task.train, *task.test)]
    grids = [grid for pair in pairs for grid in (pair.input, pair.output)]
    lost = sum(paint(encode(grid, name), name) != grid for grid in grids for name in ENCODINGS)
    label = f"ARC: not painted back, of {len(grids)} grids in {len(ENCODINGS)} encodings"
    yield Figure(label, lost, at_most=0)
    records = list(map(json.loads, REPLIES.read_text(encoding="utf-8").splitlines()))
    yield Figure(
        "ARC: automatic choices that are the recorded abstraction, of 50",
        sum(choose_encoding(tasks[r["id"]].train) == r["abstraction"] for r in records),
        peer=f"always nbccg: {sum(r['abstraction'] == 'nbccg' for r in records)}",
    )


def speed() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as out:
        run = wbmind("arc", "run", TASKS, "--replay", REPLIES, "--out", out)
    yield Figure("ARC replay: seconds", run.wall_s, at_most=60)


def measure() -> Iterator[Figure]:
    if not REPLIES.is_file():
        print(f"ARC: skipped, as there is no {REPLIES}")
        return
    yield from replay()
    yield from abstractions()
    yield from speed()


if __name__ == "__main__":
    report(measure())
