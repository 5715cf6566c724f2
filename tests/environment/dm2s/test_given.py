import pytest

from wbmind.architecture.errors import InputError
from wbmind.environment.dm2s import make_env

SAMPLE = {"shape": "Heart", "color": "LB", "bar": "Top"}
MATCH = {"shape": "Heart", "color": "LG", "bar": "Left"}
OTHER = {"shape": "Triangle", "color": "LB", "bar": "Top"}
TRIAL = {
    "period": "play",
    "first_step": 48,
    "correct_side": 2,
    "transform": "Reduce",
    "sample": SAMPLE,
    "match": MATCH,
    "distractor": OTHER,
}


def play(env, trials, button):
    env.reset(seed=0, options={"trials": trials})
    results, done = [], False
    while not done:
        _, reward, done, _, info = env.step(button)
        if "finished" in info:
            results.append((info["finished"], reward))
    return results


@pytest.mark.parametrize("profile", ["challenge", "official"])
def test_given_trials_are_played_and_choose_the_game(profile):
    env = make_env(profile)
    trials = [TRIAL | {"period": "tutor"}, TRIAL, TRIAL | {"correct_side": 1}]
    results = play(env, trials, button=2)

    assert [reward for _, reward in results] == [0, 1, -1]
    assert [item.shape for item in results[1][0].candidates] == ["Triangle", "Heart"]
    assert {item.transform for outcome, _ in results for item in outcome.candidates} == {"Reduce"}
    assert env.play_trials == 2
    games = {env.reset(options={"trials": trials})[1]["game"] for _ in range(20)}
    assert games == {"shape", "delayed-shape"}
    env.reset()
    assert env.play_trials == 6


def test_the_form_extends_to_more_candidates_no_match_places_and_delays():
    env = make_env(game="delayed-shape", candidates=3, no_match=True)
    placed = OTHER | {"shape": "crescent", "transform": "RotateClockwise", "x": 120, "y": 470}
    base = {"period": "play", "sample": SAMPLE, "delay_ms": 3000}
    trials = [
        base | {"correct_side": 2, "match": MATCH, "distractors": [placed, OTHER]},
        base | {"correct_side": 4, "match": None, "distractors": [placed, OTHER, OTHER]},
    ]
    (first, wrong), (_, right) = play(env, trials, button=4)
    left = first.candidates[0]

    assert (wrong, right, first.delay_ms) == (-1, 1, 3000)
    assert [item.shape for item in first.candidates] == ["Crescent", "Heart", "Triangle"]
    assert (left.transform, left.x, left.y) == ("RotateClockwise", 120, 470)


@pytest.mark.parametrize(
    ("trials", "message"),
    [
        ([], "must be a list of 1 to 10,000 trials"),
        ([TRIAL] * 10_001, "must be a list of 1 to 10,000 trials"),
        (["trial"], r"\[0\]: .*dictionary"),
        ([TRIAL, TRIAL | {"period": "tutor"}], r"\[1\]: a tutor trial follows"),
        ([TRIAL | {"correct_side": 3}], "correct_side: got 3, .* needs 1 or 2"),
        ([TRIAL | {"match": None}], "needs the challenge setting no_match"),
        ([TRIAL | {"correct_side": 10**30}], "correct_side: got 1000"),
        ([TRIAL | {"distractor": None}], "shows 2 candidates"),
        ([TRIAL | {"distractors": [OTHER]}], "Keep one"),
        ([TRIAL | {"transfrom": "None"}], 'Did you mean "transform"'),
        ([TRIAL | {"transform": "Rotated"}], 'Did you mean "Rotate"'),
        ([TRIAL | {"sample": SAMPLE | {"shape": "Hart"}}], 'Did you mean "Heart"'),
        ([TRIAL | {"sample": {"shape": "Heart", "color": "LB"}}], '"sample.bar" is missing'),
        ([TRIAL, TRIAL | {"distractor": MATCH}], "shape rule does not give the answer of trial 1"),
    ],
)
def test_a_bad_trial_is_named(trials, message):
    with pytest.raises(InputError, match=message):
        make_env(game="shape").reset(options={"trials": trials})


def test_official_refuses_a_delay_that_it_would_not_honour():
    with pytest.raises(InputError, match="-hide states set the delay"):
        make_env("official").reset(options={"trials": [TRIAL | {"delay_ms": 500}]})
