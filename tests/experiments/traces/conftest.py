"""A small trace of each task, each with a wrong answer and with text that must stay text."""

import json
from functools import cache

import pytest
from scripted_server import sandbox_or_skip

from wbmind.cli import app

HOSTILE = "</script><svg/onload=window['hacked']=1>\x1b[31m"
STORY = [
    "Anne entered the kitchen.",
    "Sally entered the kitchen.",
    "The apple is in the basket.",
    f"Anne likes the {HOSTILE}.",
    "Sally exited the kitchen.",
    "Anne moved the apple to the box.",
]


def run(*args):
    app([*map(str, args)], standalone_mode=False)


def write_lines(path, records):
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records))
    return path


def stories(folder, *flags):
    """The second and the fourth have the wrong key."""
    question = {"story": STORY, "question": "Where will Sally look for the apple?"}
    keys = {"first": "basket", "second": "box", HOSTILE: "basket", "fourth": "box"}
    items = [question | {"id": name, "answer": key} for name, key in keys.items()]
    run("tomi", "run", write_lines(folder / "in.jsonl", items), "--out", folder, *flags)


def trees(folder):
    """Memory is too small for these."""
    run("gcog", "generate", "-n", 12, "--depth", 5, "--out", folder)
    items = [json.loads(line) for line in (folder / "trials.jsonl").read_text().splitlines()]
    items[2]["id"] = HOSTILE
    path = write_lines(folder / "trials.jsonl", items)
    run("gcog", "run", path, "--set", "memory.capacity=0.1", "--out", folder)


def grids(folder):
    """The first and the last are missed."""
    sandbox_or_skip()
    task = {"train": [{"input": [[1, 2]], "output": [[2, 1]]}]}
    task["test"] = [{"input": [[5, 6, 7]], "output": [[7, 6, 5]]}]
    bodies = {"first": "g", "good": "[r[::-1] for r in g]", "last": "[r[1:] + r[:1] for r in g]"}
    (folder / "tasks.json").write_text(json.dumps(dict.fromkeys(bodies, task)))
    replies = [
        {
            "format_version": 1,
            "id": name,
            "abstraction": "grid",
            "train": task["train"],
            "test_input": task["test"][0]["input"],
            "replies": [f"{HOSTILE}\n```python\ndef transform(g): return {body}\n```"],
        }
        for name, body in bodies.items()
    ]
    replay = write_lines(folder / "replies.jsonl", replies)
    run("arc", "run", folder / "tasks.json", "--replay", replay, "--out", folder / "out")
    (folder / "out" / "trace.mcap").rename(folder / "trace.mcap")


@pytest.fixture(scope="session")
def hostile():
    return HOSTILE


@pytest.fixture(scope="session")
def traced(tmp_path_factory, request):
    """The trace of a task, made when it is first asked for."""

    def matching(folder):
        flags = ("--runs", 1, "--workers", 1, "--set", "memory.capacity=1", "--out", folder)
        run("evaluate", "--checkpoint", request.getfixturevalue("trained"), *flags)

    makers = {"dm2s": matching, "gcog": trees, "tomi": stories, "arc": grids}
    makers["spiking"] = lambda folder: stories(folder, "--brain", "spiking")

    @cache
    def make(task):
        folder = tmp_path_factory.mktemp("traces") / f"{task} é"
        folder.mkdir()
        makers[task](folder)
        return folder / "trace.mcap"

    return make
