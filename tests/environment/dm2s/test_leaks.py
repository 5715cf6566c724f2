"""What the pixels of `challenge` must not give away, with `official` as the control."""

import numpy as np
import pytest

from wbmind.environment.dm2s import make_env
from wbmind.environment.dm2s.challenge import COLORS, SHAPES
from wbmind.environment.dm2s.fitting import TRANSFORMS


def show(env, shape, color, transform="None"):
    """The first observation of a bar game with this figure on the left, and its surroundings."""
    figure = {"shape": shape, "color": color, "bar": "Top"}
    trial = {
        "period": "tutor",
        "correct_side": 1,
        "sample": figure,
        "match": figure | {"transform": transform, "x": 250, "y": 450},
        "distractor": figure | {"bar": "Left"},
    }
    observation, _ = env.reset(seed=0, options={"trials": [trial]})
    return observation, env.render()[390:510, 190:310]


@pytest.fixture(params=["own", "hackathon"])
def sprites(request):
    if request.param == "own":
        return None
    return request.getfixturevalue("shared_data") / "wba" / "sprites"


@pytest.mark.parametrize(("profile", "distinct"), [("challenge", 1), ("official", 4)])
def test_the_periphery_is_the_same_for_every_shape(sprites, profile, distinct):
    env = make_env(profile, "bar", sprites)
    shown = [show(env, shape, "PINK") for shape in SHAPES[:4]]

    assert len({observation["peripheral"].tobytes() for observation, _ in shown}) == distinct
    assert len({screen.tobytes() for _, screen in shown}) == 4


def test_the_periphery_shows_colour_but_no_transform(sprites):
    env = make_env(game="bar", sprites=sprites)

    assert len({show(env, "Heart", "LB", t)[0]["peripheral"].tobytes() for t in TRANSFORMS}) == 1
    assert len({show(env, "Heart", c)[0]["peripheral"].tobytes() for c in COLORS}) == len(COLORS)


@pytest.mark.parametrize("transform", TRANSFORMS)
def test_every_figure_has_the_same_reach_and_outline(sprites, transform):
    env = make_env(game="bar", sprites=sprites)
    for shape in SHAPES[:4]:
        outlines = []
        for color in COLORS:
            screen = show(env, shape, color, transform)[1]
            inside = screen.min(axis=2) < 240
            reach = np.hypot(*(np.argwhere(inside) - 59.5).T).max()
            assert reach == pytest.approx(42 * (0.7 if transform == "Reduce" else 1), abs=1.2)
            brightness = screen.max(axis=2)  # of every fill, 230 or more
            outlines.append((255 - brightness[brightness < 220]).sum())
        assert outlines == pytest.approx([np.mean(outlines)] * len(COLORS), rel=0.1)


@pytest.mark.parametrize(("profile", "leaks"), [("challenge", False), ("official", True)])
def test_the_hackathons_pale_sprites_are_larger_only_in_official(shared_data, profile, leaks):
    env = make_env(profile, "bar", shared_data / "wba" / "sprites")
    for shape in SHAPES[:4]:
        pale, pink = ((show(env, shape, c)[1].min(axis=2) < 240).sum() for c in ("LB", "PINK"))
        assert (abs(pale / pink - 1) > 0.1) == leaks


def test_turns_go_both_ways():
    env = make_env(game="bar")

    def furthest(transform):  # the heart's tip
        points = np.argwhere(show(env, "Heart", "LG", transform)[1].min(axis=2) < 240) - 59.5
        return np.round(points[np.hypot(*points.T).argmax()] / 42).tolist()

    assert [furthest(t) for t in ("None", "Rotate", "RotateClockwise")] == [[1, 0], [1, 1], [1, -1]]
