from collections import Counter
from itertools import groupby

import numpy as np
import pytest

from wbmind.environment.dm2s import GAMES, POINTS, ChallengeSettings, make_env
from wbmind.environment.dm2s.challenge import Challenge
from wbmind.environment.dm2s.games import ATTRIBUTES, rule_of
from wbmind.environment.dm2s.sprites import OWN


def sessions(game, count, **settings):
    """The trials of `count` sessions, drawn without being shown."""
    profile, rng = Challenge(ChallengeSettings(**settings), OWN), np.random.default_rng(0)
    profile.seed(GAMES.index(game))
    return [list(profile.draw_session([game], rng).trials) for _ in range(count)]


def holders(trial, name):
    """The buttons under the candidates that share an attribute with the sample."""
    wanted = getattr(trial.sample, name)
    return [k for k, item in enumerate(trial.candidates, 1) if getattr(item, name) == wanted]


def watch(action=0, **arguments):
    """The observation and info of each step of one session."""
    env = make_env(**arguments)
    frames, done = [env.reset(seed=0)], False
    while not done:
        observation, _, done, _, info = env.step(action)
        frames.append((observation, info))
    return frames


def lengths(frames):
    """The numbers of steps that each state was seen to last."""
    found = {}
    for state, run in groupby(info["state"] for _, info in frames):
        found.setdefault(state, set()).add(len(list(run)))
    return found


@pytest.fixture(scope="module")
def drawn():
    return {game: sessions(game, 400) for game in GAMES}


def score(drawn, player):
    """A player is given the demonstrations and one trial, and returns a button."""
    total = 0
    for game, played in drawn.items():
        right = [player(s[:3], trial) == trial.answer for s in played for trial in s[3:]]
        total += POINTS[game] * np.mean(right)
    return total


def test_chance_is_150(drawn):
    assert score(drawn, lambda _, trial: 1) == pytest.approx(150, abs=5)


def test_the_demonstrations_alone_earn_300(drawn):
    def pupil(demonstrations, trial):
        (rule,) = (
            a for a in ATTRIBUTES if all(holders(d, a) == [d.answer] for d in demonstrations)
        )
        return holders(trial, rule)[0]

    assert score(drawn, pupil) == 300


def test_the_best_player_that_ignores_the_tutors_answers_gets_240(drawn):
    """It may study the demonstrations' figures, and is fitted to the trials that score it."""

    def seen(demonstrations, trial):
        def agreeing(trials, one, other):
            return all(holders(t, one) == holders(t, other) for t in trials)

        pairs = [("shape", "color"), ("shape", "bar"), ("color", "bar")]
        hints = tuple(agreeing(demonstrations, *pair) for pair in pairs)
        return hints, tuple(holders(trial, name)[0] for name in ATTRIBUTES)

    worth = Counter()
    for game, played in drawn.items():
        for session in played:
            for trial in session[3:]:
                worth[seen(session[:3], trial), trial.answer] += POINTS[game]

    best = score(drawn, lambda *shown: max((1, 2), key=lambda k: worth[seen(*shown), k]))
    assert best == pytest.approx(240, abs=3)


@pytest.mark.parametrize("no_match", [False, True])
@pytest.mark.parametrize("candidates", [2, 3, 4])
@pytest.mark.parametrize("game", ["shape", "color", "delayed-bar"])
def test_trials_follow_the_design(game, candidates, no_match):
    played = sessions(game, 150, candidates=candidates, no_match=no_match, demonstrations=1)
    rule, none = rule_of(game), [candidates + 1]

    for session in played:
        first = session[0]
        assert [a for a in ATTRIBUTES if (holders(first, a) or none) == [first.answer]] == [rule]
        for trial in session:
            assert (holders(trial, rule) or none) == [trial.answer]
            for name in set(ATTRIBUTES) - {rule}:
                assert len(holders(trial, name)) == 1
                assert len({getattr(item, name) for item in trial.candidates}) == candidates
    answers = [trial.answer for session in played for trial in session[1:]]
    buttons = candidates + no_match
    assert np.bincount(answers)[1:] / len(answers) == pytest.approx(
        [1 / buttons] * buttons, abs=0.05
    )


@pytest.mark.parametrize(
    ("columns", "jitter"), [([250, 550], 25), ([150, 400, 650], 25), ([100, 300, 500, 700], 10)]
)
def test_figures_jitter_about_their_places(columns, jitter):
    trials = [t for session in sessions("shape", 80, candidates=len(columns)) for t in session]
    spots = np.array([[(item.x, item.y) for item in (t.sample, *t.candidates)] for t in trials])
    homes = np.array([(400, 190), *((x, 460) for x in columns)])
    reach = np.array([(25, 25), *[(jitter, 25)] * len(columns)])

    assert (spots.min(axis=0) == homes - reach).all()
    assert (spots.max(axis=0) == homes + reach).all()
    assert {trial.sample.transform for trial in trials} == {"None"}
    assert len({(t.candidates[0].transform, t.candidates[1].transform) for t in trials}) == 16


def test_states_last_their_stated_steps():
    found = lengths(watch(game="delayed-shape", candidates=3, trials=40))

    assert found.pop("tutor-hide") <= found.pop("play-hide") == {2, 3, 4, 5, 6}
    assert found == {
        "tutor-stim": {7},
        "tutor-show": {11},
        "tutor-feedback": {4},
        "inter": {4},
        "play-stim": {7},
        "play-show": {16},
        "play-feedback": {4},
        "end": {1},
    }


@pytest.mark.parametrize(("asked", "steps"), [(0, None), (1100, {3}), ([5000, 5000], {15})])
def test_a_delay_is_shown_and_reported_in_whole_steps(asked, steps):
    frames = watch(1, game="delayed-color", delay_ms=asked)
    reported = {info["finished"].delay_ms for _, info in frames if "finished" in info}

    assert lengths(frames).get("play-hide") == steps
    assert reported == {count * 1000 / 3 for count in steps or [0]}


def test_without_demonstrations_a_session_opens_with_the_break():
    assert list(lengths(watch(1, game="bar", demonstrations=0)))[:2] == ["inter", "play-show"]


@pytest.mark.parametrize("feedback", [True, False])
def test_feedback_lights_the_answer_and_judges_it_unless_switched_off(feedback):
    frames = watch(1, game="shape", candidates=4, no_match=True, feedback=feedback, noise=0)
    cells = [(26, 4), (26, 12), (26, 20), (26, 28), (28, 16)]  # each button, in the periphery

    for step, (_, info) in enumerate(frames):
        if not (outcome := info.get("finished")):
            continue
        views = [observation["peripheral"] for observation, _ in frames[step : step + 4]]
        lit = [[k for k, cell in enumerate(cells, 1) if v[:, *cell].min() > 0.7] for v in views]
        shown = feedback or outcome.period == "tutor"
        assert lit == [[], [outcome.answer] if shown else [], [], []]
        band = [1, 1, 1]
        if feedback and outcome.period == "play":
            band = [1, 1, 0] if outcome.response == outcome.answer else [1, 0, 0]
        assert all(view[:, 31, 0].tolist() == band for view in views)
        assert views[0][:, 1, 0].tolist() == ([0, 0, 1] if outcome.period == "tutor" else [1, 1, 1])


@pytest.mark.parametrize(
    ("game", "expected"),
    [
        ("shape", {"play-show": (True, True), "play-feedback": (False, False)}),
        (
            "delayed-shape",
            {
                "play-stim": (True, False),
                "play-hide": (False, False),
                "play-show": (False, True),
                "play-feedback": (False, False),
            },
        ),
    ],
)
def test_a_delayed_game_never_shows_sample_and_candidates_together(game, expected):
    inked = {
        (info["state"], (view[:, 3:13].min() < 1, view[:, 13:24].min() < 1))
        for observation, info in watch(1, game=game, noise=0)
        for view in [observation["peripheral"]]
        if info["state"].startswith("play")
    }

    assert inked == set(expected.items())
