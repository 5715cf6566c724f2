"""A full disk ends a command with one line, and the same command then finishes the work."""

import errno
import itertools
import math
import os
import shutil
from contextlib import contextmanager

import pytest

from wbmind.architecture.trace.container import McapFile
from wbmind.experiments.runner import phases
from wbmind.experiments.runner.learner import Learner


@contextmanager
def full_disk(owner, write, *, after):
    """Within the block, all but the first `after` calls of a function find no room."""
    calls, usual = itertools.count(), getattr(owner, write)

    def limited(*args):
        if next(calls) >= after:
            raise OSError(errno.ENOSPC, "No space left on device")
        return usual(*args)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(owner, write, limited)
        yield


def files_in(folder, *without):
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.name not in without}


@pytest.fixture
def train(hackathon_run, tmp_path, monkeypatch):
    """The flags of a training that saves its record, each of three sessions, and its result."""
    monkeypatch.setattr(phases, "SAVE_EVERY_S", -1)
    monkeypatch.setattr(phases, "SAVING_SHARE", math.inf)  # or a slow save puts off the next
    shutil.copy(hackathon_run / "pretrained.ckpt", tmp_path / "start.ckpt")
    return "train", "--checkpoint", "start.ckpt", "--train-sessions", 3


@pytest.mark.parametrize(("saved", "redone"), [(3, 1), (4, 0), (5, 0)])
def test_training_goes_on_from_the_last_session_that_was_saved(cli, train, tmp_path, saved, redone):
    with full_disk(os, "fsync", after=saved):
        failed = cli(*train, "--out", "cut", code=1)
    assert "No space left on device: 'cut/" in failed.stderr.splitlines()[-1]
    notes = cli(*train, "--out", "cut").stderr
    assert "Resuming training" in notes
    assert ("1/1" in notes) == bool(redone)
    cli(*train, "--out", "whole")
    assert files_in(tmp_path / "cut", "train.json") == files_in(tmp_path / "whole", "train.json")


def test_training_is_not_resumed_from_other_weights_of_the_same_name(cli, train, trained, tmp_path):
    with full_disk(os, "fsync", after=2):
        cli(*train, "--out", "cut", code=1)
    shutil.copy(trained, tmp_path / "start.ckpt")
    assert "already holds partial.ckpt" in cli(*train, "--out", "cut", code=2).stderr


def test_evaluation_gives_no_score_until_it_is_whole(cli, trained, tmp_path):
    flags = ("evaluate", "--checkpoint", trained, "--runs", 1, "--set", "env.trials=2", "--out")
    with full_disk(McapFile, "add_messages", after=3):
        failed = cli(*flags, "cut", code=1)
    assert (failed.stdout, set(files_in(tmp_path / "cut"))) == ("", {"evaluate.json", "trace.mcap"})
    assert "No space left" in failed.stderr.splitlines()[-1]
    assert cli(*flags, "cut").stdout == cli(*flags, "whole").stdout
    naming_their_folder = "evaluate.json", "report.html"
    cut, whole = (files_in(tmp_path / out, *naming_their_folder) for out in ("cut", "whole"))
    assert cut == whole


def test_a_new_layout_is_not_learned_twice(cli, trained, monkeypatch):
    lessons = []
    monkeypatch.setattr(Learner, "relearn", lambda learner: lessons.append(learner.relearns))
    flags = ("train", "--checkpoint", trained, "--env", "official", "--train-sessions", 0)
    with full_disk(os, "fsync", after=2):
        cli(*flags, code=1)
    cli(*flags)
    assert lessons == [["periphery", "saccades"]]
