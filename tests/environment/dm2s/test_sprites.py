import io

import numpy as np
import pytest
from PIL import Image, ImageDraw

from wbmind.architecture.errors import InputError
from wbmind.environment.dm2s import make_env
from wbmind.environment.dm2s.sprites import load_sprites

SIDES = {"wedge": 3, "big_box": 4, "nut": 6}
SQUARE = ["wedge_red", "wedge_teal", "nut_red", "nut_teal"]


def fill(folder, names, ground="white", side=120, suffix=".png"):
    folder.mkdir(exist_ok=True)
    for name in names:
        shape, _, color = name.lower().rpartition("_")
        image = Image.new("RGBA", (side, side), ground)
        circle = (side // 2, side // 2, side // 3)
        ImageDraw.Draw(image).regular_polygon(circle, SIDES.get(shape, 8), fill=color)
        image.save(folder / f"{name}{suffix}", "PNG")
    return folder


def encoded(side=20, color="red", kind="PNG"):
    buffer = io.BytesIO()
    Image.new("RGB", (side, side), color).save(buffer, kind)
    return buffer.getvalue()


def screen(folder, profile):
    env = make_env(profile, "shape", folder)
    env.reset(seed=0)
    return env.render()


@pytest.mark.parametrize("profile", ["challenge", "official"])
def test_a_folder_as_people_save_it_shows_the_same(tmp_path, profile):
    clean = fill(tmp_path / "clean", SQUARE)
    names = ["Wedge_RED", "wedge_teal", "NUT_red", "nut_Teal"]
    saved = fill(tmp_path / "mes dessins é", names, ground=(0, 0, 0, 0), suffix=".PNG")
    (saved / "._nut_red.png").write_text("a Mac's resource fork")
    (saved / "Thumbs.db").write_text("")

    assert np.array_equal(screen(saved, profile), screen(clean, profile))
    assert not np.array_equal(screen(None, profile), screen(clean, profile))


@pytest.mark.parametrize("side", [24, 900])
def test_challenge_brings_any_size_to_one(tmp_path, side):
    env = make_env(game="delayed-shape", sprites=fill(tmp_path, SQUARE, side=side))
    env.reset(seed=0)
    sample = env.render()[60:330].astype(int)
    points = np.argwhere(np.ptp(sample, axis=2) > 60)  # the colour within the outline

    assert 36 < np.hypot(*(points - points.mean(axis=0)).T).max() < 42


def test_only_a_complete_table_of_shapes_and_colours_is_used(tmp_path):
    sprites = load_sprites(fill(tmp_path, [*SQUARE, "big_box_red", "wedge_gold"]))

    assert sprites.table(None, None) == (("nut", "wedge"), ("red", "teal"))
    assert sprites.table(None, ["RED"]) == (("big_box", "nut", "wedge"), ("red",))
    with pytest.raises(InputError, match=r"big_box_teal\.png is missing"):
        sprites.table(["big_box", "nut"], ["red", "teal"])


def test_the_hackathons_folder_gives_six_shapes_in_five_colours(shared_data):
    shapes, colors = load_sprites(shared_data / "wba" / "sprites").table(None, None)

    assert (len(shapes), colors) == (6, ("DB", "LB", "LG", "PINK", "YELLOW"))


def test_two_shapes_and_colours_can_fill_four_candidates(tmp_path):
    env = make_env(game="color", sprites=fill(tmp_path, SQUARE), candidates=4)
    env.reset(seed=0)
    outcomes = [info["finished"] for _ in range(90) if "finished" in (info := env.step(1)[4])]

    assert len(outcomes) == 9
    for outcome in outcomes:
        matches = [
            k for k, c in enumerate(outcome.candidates, 1) if c.color == outcome.sample.color
        ]
        assert matches == [outcome.answer]


def test_one_colour_serves_only_officials_other_games(tmp_path):
    fill(tmp_path, ["wedge_red", "nut_red"])

    assert make_env("official", "shape", tmp_path).reset(seed=0)[1]["game"] == "shape"
    with pytest.raises(InputError, match='cannot play "color"'):
        make_env("official", "color", tmp_path)
    with pytest.raises(InputError, match="needs two shapes that both come in the same two colours"):
        make_env(sprites=tmp_path)


def test_a_folder_is_read_again_only_when_it_changes(tmp_path):
    first = load_sprites(fill(tmp_path, SQUARE))
    assert load_sprites(str(tmp_path)) is first

    fill(tmp_path, ["nut_red"], side=60)
    assert load_sprites(tmp_path).figure("nut", "red").image.size == (60, 60)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("cover.png", encoded(), "is not named SHAPE_COLOR.png"),
        ("nut_blue.png", b"", "is not a PNG image"),
        ("nut_blue.png", encoded(kind="JPEG"), "is not a PNG image"),
        ("nut_blue.png", encoded()[:50], "cannot be read"),
        ("nut_blue.png", encoded(color="white"), "is blank"),
        ("nut_blue.png", encoded(side=2049), "is larger than the limit of 2048 pixels"),
    ],
    ids=["name", "empty", "jpeg", "cut", "blank", "large"],
)
def test_a_bad_sprite_is_named_before_any_play(tmp_path, name, content, message):
    (fill(tmp_path, SQUARE) / name).write_bytes(content)

    with pytest.raises(InputError, match=f"{name}: {message}"):
        make_env(sprites=tmp_path)


def test_a_bad_folder_is_named(tmp_path):
    with pytest.raises(InputError, match="nowhere: cannot be read"):
        make_env(sprites=tmp_path / "nowhere")
    with pytest.raises(InputError, match="holds no figures"):
        make_env(sprites=fill(tmp_path, ["Button_Green"]))
    for index in range(1000):
        (tmp_path / f"{index}_red.png").touch()
    with pytest.raises(InputError, match="limit of 1,000 PNG files"):
        make_env(sprites=tmp_path)
