import hashlib
import json

import numpy as np
import pytest

from wbmind.environment.dm2s import make_env

RECORDINGS = [
    f"{variant}_{kind}_{number}"
    for variant in ("dm2s", "m2s")
    for kind in ("color", "position", "shape")
    for number in (1, 2)
]


def sha(array):
    return hashlib.sha256(array.tobytes()).hexdigest()


def recording(shared_data, name):
    lines = (shared_data / "wba" / "sessions" / f"{name}.jsonl").read_text().splitlines()
    head, *rows = map(json.loads, lines)
    game = "delayed-" * head["delayed"] + head["game_type"].replace("position", "bar")
    config = shared_data / "wba" / "configs" / head["config_file"]
    return head, rows, {"game": game, "config": config, "sprites": shared_data / "wba" / "sprites"}


def mismatches(env, rows, screens, **reset):
    """The (step, field) pairs in which the environment departs from a recording."""
    observation, info = env.reset(**reset)
    reward, done, found = None, False, []
    for row in rows:
        if row["step"]:
            observation, reward, done, _, info = env.step(row["action"])
        seen = info | {
            "reward": reward,
            "done": done,
            "gaze": observation["gaze"].tolist(),
            "fovea_sha256": sha(observation["fovea"]),
            "peripheral_sha256": sha(observation["peripheral"]),
        }
        found += [(row["step"], key) for key in seen.keys() & row.keys() if seen[key] != row[key]]
        if screens is not None and not np.array_equal(env.render(), screens[row["screen"]]):
            found.append((row["step"], "screen"))
    return found


@pytest.mark.parametrize("name", RECORDINGS)
def test_a_recording_replays_from_its_seeds(shared_data, name):
    head, rows, arguments = recording(shared_data, name)
    screens = np.load(shared_data / "wba" / "sessions" / f"{name}.npz")["screens"]
    options = {"noise_seed": head["noise_seed"]}

    assert not mismatches(make_env(**arguments), rows, screens, seed=head["seed"], options=options)


@pytest.mark.parametrize("name", RECORDINGS)
def test_a_recording_replays_from_its_trials_under_any_seed(shared_data, name):
    head, rows, arguments = recording(shared_data, name)
    env = make_env("official", arguments["game"], arguments["sprites"])
    options = {"noise_seed": head["noise_seed"]}
    given = options | {"trials": head["trials"]}

    assert not mismatches(env, rows, None, seed=head["seed"] + 1, options=given)
    assert mismatches(env, rows[:5], None, seed=head["seed"] + 1, options=options)


def test_bars_show_only_in_the_bar_game():
    def grey_pixels(game):
        env = make_env("official", game)
        env.reset(seed=0)
        return (env.render() == 128).all(axis=2).sum()

    assert grey_pixels("bar") >= 3 * 150 * 20
    assert grey_pixels("shape") < 100


def test_only_a_seeded_reset_recentres_the_gaze():
    env = make_env("official")
    env.reset(seed=0)
    env.step(env.gaze_action(0, 0))

    assert env.reset()[0]["gaze"].tolist() == [100, 100]
    assert env.reset(seed=0)[0]["gaze"].tolist() == [400, 400]


def test_without_active_vision_there_is_one_view_and_no_gaze():
    env = make_env("official", "shape", enable_active_vision=0)
    observation, _ = env.reset(seed=0)

    assert {key: value.shape for key, value in observation.items()} == {"full": (3, 80, 80)}
    assert (env.action_space.n, env.fovea_px, env.gaze_action(1, 1)) == (3, None, 0)


@pytest.mark.parametrize("shown", [0, 1])
def test_the_fovea_outline_follows_the_gaze(shown):
    env = make_env("official", "delayed-shape", show_fovea_on_screen=shown)
    env.reset(seed=0)
    env.step(env.gaze_action(240, 400))
    box = env.render()[300:500, 140:340]

    for edge in (box[0], box[-1], box[:, 0], box[:, -1]):
        assert (edge == (0 if shown else 255)).all()
    assert (box[1:-1, 1:-1] == 255).all()
