import json

import pytest

from wbmind.architecture.errors import InputError
from wbmind.environment.dm2s import GAMES, make_env, read_config
from wbmind.environment.dm2s.config import BASIC_STATES, STATES

CONFIG = {"states": STATES, "gameTypes": ["position", "color"], "mainTaskRepeat": 2}


@pytest.mark.parametrize(
    ("name", "games", "shapes"),
    [
        ("dm2s_env", GAMES, {"fovea": (3, 40, 40), "peripheral": (3, 16, 16)}),
        ("m2s_env_position", ("bar", "delayed-bar"), {"fovea": (3, 40, 40)}),
        ("m2s_av_env", ("shape",), {"fovea": (3, 24, 24)}),
        ("m2s_env", ("shape",), {"full": (3, 80, 80)}),
    ],
)
def test_the_hackathons_configs_play_with_the_built_in_figures(shared_data, name, games, shapes):
    config = read_config(shared_data / "wba" / "configs" / f"{name}.json")
    observation, info = make_env(config=config).reset(seed=0)

    assert make_env(config=config).games == games
    assert info["game"] in games
    assert {key: observation[key].shape for key in shapes} == shapes


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    clean, saved = tmp_path / "clean.json", tmp_path / "expérience 1.json"
    clean.write_text(json.dumps(CONFIG))
    saved.write_text(json.dumps(CONFIG, indent=2), encoding="utf-8-sig", newline="\r\n")

    assert read_config(saved) == read_config(clean)
    assert make_env(config=str(saved)).play_trials == 2


def test_settings_override_keys_and_single_states():
    env = make_env(
        config=CONFIG, game="bar", mainTaskRepeat=1, states={"play-show": {"interval": 500}}
    )
    env.reset(seed=0)
    states = [env.step(0)[4]["state"] for _ in range(40)]

    assert (states.count("play-show"), states.count("inter"), states[-1]) == (2, 4, "end")


def test_a_game_needs_its_states_and_a_second_value():
    config = CONFIG | {"states": BASIC_STATES, "colors": ["LB"]}

    assert make_env(config=CONFIG).games == ("color", "bar", "delayed-color", "delayed-bar")
    assert make_env(config=config).games == ("bar",)
    with pytest.raises(InputError, match='cannot play "color", only bar'):
        make_env(config=config, game="color")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("{", "line 1, column 2: is not valid JSON"),
        ("[" * 5000, "is not valid JSON"),
        (" " * 2**21, "limit of 1 MB"),
        ([], "must hold one JSON object"),
        ({"gameTypes": ["shape"]}, '"states" is missing'),
        (CONFIG | {"frame_rate": 3}, 'Did you mean "frameRate"'),
        (CONFIG | {"frameRate": 0}, "frameRate: got 0"),
        (CONFIG | {"gameTypes": ["colour"]}, 'Did you mean "color"'),
        (CONFIG | {"txTypes": ["Rotated"]}, 'Did you mean "Rotate"'),
        (CONFIG | {"states": {}}, 'lacks "tutor-show"'),
        (CONFIG | {"states": STATES | {"inter": {"interval": 9}}}, 'lacks "flash_interval"'),
        (CONFIG | {"states": STATES | {"play-shw": {"interval": 9}}}, 'mean "play-show"'),
        (CONFIG | {"videoWidth": 600}, "must be square"),
        (CONFIG | {"fovea_scale": 0.001}, "fovea_scale is so small"),
        (CONFIG | {"gameTypes": ["color"], "colors": ["LB", "lb"]}, "no game can be played"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_config_names_the_file_and_the_cause(tmp_path, content, message):
    path = tmp_path / "bad.json"
    path.write_text(content if isinstance(content, str) else json.dumps(content))

    with pytest.raises(InputError, match=f"bad.json.*{message}"):
        make_env(config=path)
