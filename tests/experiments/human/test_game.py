from pathlib import Path

import numpy as np
import pytest

from wbmind import Frame, Layout, Saccade
from wbmind.experiments.human import game
from wbmind.experiments.human.gaze import decode_rule

RULES = ["bar", "color", "shape"] * 12


def test_the_decoder_finds_a_rule_only_where_gaze_depends_on_it():
    rng = np.random.default_rng(0)
    centres = {"bar": 200, "color": 400, "shape": 600}
    telling = [rng.normal(centres[rule], 60, (20, 2)) for rule in RULES]
    found = decode_rule(telling, RULES, 800, seed=0)
    assert (found.accuracy, found.p) == (1, 0.001)
    assert found.chance == pytest.approx(1 / 3, abs=0.03)
    assert decode_rule([rng.normal(400, 60, (20, 2)) for _ in RULES], RULES, 800, seed=0).p > 0.05


def test_a_latency_runs_from_the_frame_that_showed_the_figure():
    def message(kind, **fields):
        made = object.__new__(kind)
        for name, value in fields.items():
            object.__setattr__(made, name, value)
        return made

    tap = game.LatencyTap(travel_ms=20)
    tap(message(Frame, id=0, time_ms=100))
    tap(message(Frame, id=1, time_ms=150))
    tap(message(Layout, causes=(0,), appeared=(0,)))
    tap(message(Saccade, time_ms=270))
    tap(message(Saccade, time_ms=600))
    assert tap.latencies_ms == [190]


def test_the_game_is_measured_from_a_checkpoint(cli, trained, monkeypatch):
    monkeypatch.setattr(game, "DELAYS_MS", (1000, 6000))
    monkeypatch.setattr(game, "CANDIDATES", (2, 3))
    before = trained.read_bytes()
    flags = ("--checkpoint", trained, "--brain", "human", "--only", "game", "--runs", 3)
    found = cli("compare", *flags, "--out", "out", "--json").json["hackathon"]
    assert list(found["accuracy_by_delay_ms"]) == ["1000", "6000"]
    assert found["accuracy_by_delay_ms"]["1000"]["mean"] > 0.8
    two, three = (found["by_candidates"][count]["reaction_ms"] for count in "23")
    assert two["high"] < three["low"]
    assert 150 < found["saccade_latency_ms"]["mean"] < 230
    gaze = found["rule_from_gaze"]
    assert gaze["rules"][0] == "bar"
    assert gaze["confusion"][0][0] >= 5 > sum(row[0] for row in gaze["confusion"][1:])
    assert Path("out/report.html").read_text(encoding="utf-8").count("<img") == 4
    assert trained.read_bytes() == before


def test_an_eye_that_never_moves_tells_nothing(cli, trained, monkeypatch):
    monkeypatch.setattr(game, "DELAYS_MS", (1000, 2000))
    monkeypatch.setattr(game, "CANDIDATES", (2,))
    flags = ("--checkpoint", trained, "--lesion", "saccades", "--only", "game", "--runs", 2)
    found = cli("compare", *flags, "--set", "env.trials=2", "--json").json["hackathon"]
    assert found["saccade_latency_ms"] is None
    assert found["rule_from_gaze"]["p"] > 0.05
