"""A user's own module, from a file or from a package, and what they see when it goes wrong."""

import textwrap
from pathlib import Path

import pytest

from wbmind.architecture.user_code import load_object

ROOT = Path(__file__).parents[2]
SOURCE = (ROOT / "examples" / "fading_memory.py").read_text()
STORIES = ROOT / "examples" / "tomi" / "stories.txt"


def run_subclass(cli, body, code):
    Path("mine.py").write_text(f"{SOURCE}\nclass Mine(FadingMemory):\n{textwrap.indent(body, ' ')}")
    return cli("tomi", "run", STORIES, "--swap", "memory=mine.py:Mine", code=code).stderr


def test_an_error_names_slot_time_and_message_under_the_users_own_traceback(cli):
    shown = run_subclass(cli, "def store(self, message):\n 1 / 0", code=1)

    assert 'mine.py", line 38, in store\n    1 / 0' in shown
    assert shown.count('File "') == 1
    assert "memory (Mine) raised ZeroDivisionError" in shown
    assert " ms of simulated time, while handling Store(" in shown


@pytest.mark.parametrize(
    ("body", "code", "message"),
    [
        ("def __init__(self): pass", 1, "in __init__(self, setup)"),
        ("def initial_weights(self): return {}[0]", 1, "memory (Mine) raised KeyError"),
        ("def reset(self): raise SystemExit", 1, "in reset()"),
        ("import not_installed", 1, "while it was loaded"),
        ("def initial_weights(self): return {'w': 1}", 2, "only NumPy arrays"),
        ("sends = Recall", 2, "make `sends` a tuple"),
        ("class Params: pass", 2, "subclass of wbmind.Params"),
        ("learns_in = ('evaluation',)", 2, "nothing learns in evaluation"),
        ("def broken(:", 2, "mine.py, line 37: is not valid Python"),
    ],
)
def test_a_fault_outside_a_handler_is_named_too(cli, body, code, message):
    shown = run_subclass(cli, body, code)

    assert message in shown
    assert "architecture" not in shown


def test_a_file_may_have_a_byte_order_mark_and_windows_line_ends(tmp_path):
    (tmp_path / "Mine.PY").write_text(SOURCE, encoding="utf-8-sig", newline="\r\n")

    assert load_object(f"{tmp_path}/Mine.PY:FadingMemory").__doc__ == "Forgets at a steady rate."


def test_each_file_imports_its_own_neighbours(tmp_path):
    for name in ("one", "two"):
        (tmp_path / name / "parts").mkdir(parents=True)
        (tmp_path / name / "parts" / "helper.py").write_text(f"NAME = {name!r}")
        (tmp_path / name / "main.py").write_text("from parts.helper import NAME")

    assert [load_object(f"{tmp_path}/{n}/main.py:NAME") for n in ("one", "two")] == ["one", "two"]


def test_another_package_offers_a_module_by_entry_point(cli, tmp_path, monkeypatch):
    swap = ("tomi", "run", STORIES, "--json", "--swap")
    assert "unknown memory module" in cli(*swap, "memory=fading", code=2).stderr

    record = tmp_path / "site" / "lab_memories-1.0.dist-info"
    record.mkdir(parents=True)
    (record.parent / "lab_memories.py").write_text(SOURCE)
    (record / "METADATA").write_text("Name: lab-memories\nVersion: 1.0\n")
    (record / "entry_points.txt").write_text(
        "[wbmind.memory]\nfading = lab_memories:FadingMemory\nbroken = lab_memories:Missing\n"
    )
    monkeypatch.syspath_prepend(record.parent)

    assert cli(*swap, "memory=fading").json["accuracy"] > 0.8
    listed = cli("modules", "--json").json["slots"]["memory"]
    assert listed["fading"]["class"] == "FadingMemory"
    assert "lab_memories:Missing" in listed["broken"]["error"]


def test_a_swap_keeps_the_other_weights_and_says_what_is_untrained(cli, trained):
    flags = ("evaluate", "--checkpoint", trained, "--runs", 1, "--no-trace", "--json", "--swap")

    kept, new = cli(*flags, "memory=exact"), cli(*flags, "selection=imitation")

    assert kept.json["score"] > new.json["score"] + 50
    assert "untrained" not in kept.stderr
    assert "no weights for selection=imitation" in new.stderr
