"""The four forms of a trial, both ways, and what is said of a faulty one."""

import json
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from wbmind import InputError
from wbmind.environment.gcog import tokens
from wbmind.environment.gcog.generator import Recipe, generate
from wbmind.environment.gcog.oracle import evaluate
from wbmind.environment.gcog.pixels import draw_picture, read_picture
from wbmind.environment.gcog.readers import read_trials
from wbmind.environment.gcog.records import parse_tree, tree_json, trial_json
from wbmind.environment.gcog.trials import (
    COLORS,
    CONDITIONS,
    MAX_NESTING,
    OPERATORS,
    PARITIES,
    SHAPES,
    Branch,
    MalformedError,
    Object,
    Query,
)
from wbmind.environment.gcog.words import instruction_words, parse_instruction

RED_A = {"color": "red", "shape": "a"}
GO = {"op": "go", "args": [RED_A]}
GOOD = {"tree": GO, "instruction": "loc of current red a ?", "objects": [RED_A | {"x": 1, "y": 2}]}


@st.composite
def queries(draw, operators):
    op = draw(st.sampled_from(operators))
    color = st.none() if op == "getcolor" else st.sampled_from(COLORS)
    shape = st.none() if op == "getshape" else st.sampled_from(SHAPES)
    selectors = st.lists(st.tuples(color, shape), min_size=1, max_size=1 + (op in PARITIES))
    return Query(op, tuple(draw(selectors)))


trees = st.recursive(
    queries(OPERATORS), lambda tree: st.builds(Branch, queries(CONDITIONS), tree, tree)
)


def read(tmp_path, *lines, form="tree"):
    path = tmp_path / "trials.jsonl"
    path.write_text(
        "\n".join(each if isinstance(each, str) else json.dumps(each) for each in lines)
    )
    return list(read_trials(path, form))


@given(trees)
def test_any_tree_survives_words_and_json(tree):
    words = instruction_words(tree)
    assert parse_instruction(words) == parse_instruction(words.upper()) == tree
    assert parse_tree(tree_json(tree)) == tree


@given(trees, st.data())
def test_an_instruction_that_lacks_a_word_is_refused_and_not_misread(tree, data):
    words = instruction_words(tree).split()
    del words[data.draw(st.integers(0, len(words) - 1))]
    try:
        parsed = parse_instruction(" ".join(words))
    except MalformedError:
        return
    assert parsed == tree


@pytest.mark.parametrize("side", [170, 200, 256])
def test_every_letter_and_colour_is_read_from_a_full_picture(tmp_path, side):
    scene = tuple(Object(*divmod(n, 10), COLORS[n % 10], SHAPES[n % 26]) for n in range(100))
    draw_picture(scene, side).save(tmp_path / "scene.png")
    assert read_picture(tmp_path / "scene.png") == scene


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: Image.new("RGB", (64, 64)).save(path), "64 by 64"),
        (lambda path: Image.new("RGB", (200, 200), "white").save(path), "holds no letter"),
        (lambda path: path.write_text("words"), "cannot be read as a PNG"),
        (lambda path: None, "No such file"),
    ],
)
def test_a_picture_that_cannot_be_read_is_refused(tmp_path, make, cause):
    make(tmp_path / "p.png")
    with pytest.raises(InputError, match=f"trials.jsonl, line 1: .*p.png: .*{cause}"):
        read(tmp_path, GOOD | {"image": "p.png"}, form="pixels")


def test_the_official_files_are_rebuilt_exactly(shared_data, tmp_path):
    folder = shared_data / "gcog"
    trials = list(read_trials(folder / "trials.jsonl"))
    with (folder / "trials.jsonl").open() as lines:
        for trial, record in zip(trials, map(json.loads, lines), strict=True):
            del record["nfeatures"]
            assert json.loads(json.dumps(trial_json(trial))) == record
            assert evaluate(trial.tree, trial.scene) == trial.expected
    tokens.write_tokens(tmp_path / "ours.npz", trials)
    with np.load(folder / "tokens.npz") as official, np.load(tmp_path / "ours.npz") as ours:
        for key in official:
            np.testing.assert_array_equal(ours[key], official[key])
    for trial in read_trials(folder / "pixels" / "trials.jsonl"):
        with Image.open(folder / "pixels" / f"{trial.id}.png") as official:
            np.testing.assert_array_equal(draw_picture(trial.scene), official)


def test_a_form_reads_only_its_own_fields(tmp_path):
    (trial,) = read(tmp_path, GOOD | {"instruction": 7, "image": []})
    draw_picture(trial.scene).save(tmp_path / "p.png")
    assert read(tmp_path, GOOD | {"tree": 7, "image": []}, form="words") == [trial]
    pictured = GOOD | {"tree": 7, "objects": 7, "image": "p.png"}
    assert read(tmp_path, pictured, form="pixels") == [trial]
    assert (trial.id, trial.expected) == ("1", None)


def test_a_file_as_windows_saves_it_reads_the_same(tmp_path):
    path, line = tmp_path / "é t.jsonl", json.dumps(GOOD | {"id": "a", "answer": [1, 2]})
    path.write_bytes(f"\ufeff\r\n{line.replace('red', 'Red')}\r\n\r\n".encode())
    assert list(read_trials(path)) == read(tmp_path, line)


@pytest.mark.parametrize(
    ("line", "form", "cause"),
    [
        ('{"tree": ', "tree", "not valid JSON"),
        ("[]", "tree", "must be a JSON object"),
        ({"objects": []}, "tree", 'no "tree"'),
        (GOOD | {"tree": {"op": "jump"}}, "tree", "'jump' as \"op\""),
        (GOOD | {"tree": GO | {"args": [RED_A] * 2}}, "tree", "one selector"),
        (GOOD | {"tree": GO | {"op": "getcolor"}}, "tree", 'must not give the "color"'),
        (GOOD | {"tree": {"op": "switch", "cond": GO, "then": GO, "else": GO}}, "tree", 'not "go"'),
        (GOOD | {"objects": [RED_A | {"x": 10, "y": 0}]}, "tree", "from 0 to 9"),
        (GOOD | {"objects": GOOD["objects"] * 2}, "tree", "share the cell"),
        (GOOD | {"answer": 3}, "tree", '"answer" must be'),
        (GOOD | {"target": 138}, "tree", '"target" must be'),
        (GOOD | {"instruction": "loc of current teal a ?"}, "words", '"teal" after "of"'),
    ],
)
def test_a_malformed_line_names_its_file_line_and_cause(tmp_path, line, form, cause):
    with pytest.raises(InputError, match=f"trials.jsonl, line 2.*{cause}"):
        read(tmp_path, GOOD, line, form=form)


@pytest.mark.parametrize("nesting", [MAX_NESTING + 1, 100_000])
def test_a_tree_past_the_limit_is_refused(tmp_path, nesting):
    cond, leaf = json.dumps(GO | {"op": "exist"}), json.dumps(GO)
    opening = f'{{"op": "switch", "cond": {cond}, "else": 0, "then": '
    with pytest.raises(InputError, match=r"line 1.*(nested past the limit|depth)"):
        read(tmp_path, f'{{"objects": [], "tree": {opening * nesting}{leaf}{"}" * nesting}}}')
    with pytest.raises(InputError, match=f"line 1.*nested past the limit of {MAX_NESTING}"):
        read(tmp_path, GOOD | {"instruction": "[ if red a exist , then " * nesting}, form="words")


@pytest.fixture
def arrays(tmp_path):
    tokens.write_tokens(tmp_path / "good.npz", generate([Recipe(depths=(3,))], 4))
    with np.load(tmp_path / "good.npz") as file:
        return dict(file)


def test_tokens_may_be_floats_as_the_official_generator_emits_them(tmp_path, arrays):
    floats = {key: arrays[key].astype(np.float32) for key in ("rule", "stimulus", "target")}
    np.savez(tmp_path / "floats.npz", **arrays | floats)
    assert list(tokens.read_tokens(tmp_path / "floats.npz")) == list(
        tokens.read_tokens(tmp_path / "good.npz")
    )


@pytest.mark.parametrize(
    ("key", "change", "cause"),
    [
        ("rule", lambda rule: rule[:, :4], "trial 0 .*no end marker"),
        ("rule", lambda rule: rule[:, 1:], "trial 0 .*complete tree"),
        ("rule", lambda rule: rule[0], "shape"),
        ("stimulus", lambda cells: cells * 11, "trial 0 .*no colour token"),
        ("target", lambda target: target[1:], '"target" has 3 trials'),
        ("id", lambda ids: ids.astype(object), "plain arrays"),  # loading would unpickle it
    ],
)
def test_faulty_tokens_are_refused(tmp_path, arrays, key, change, cause):
    np.savez(tmp_path / "bad.npz", **arrays | {key: change(arrays[key])})
    with pytest.raises(InputError, match=f"bad.npz.*{cause}"):
        list(read_trials(tmp_path / "bad.npz", "tokens"))


def test_an_archive_that_unpacks_past_the_limit_is_not_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(tokens, "MAX_UNPACKED_MB", 1)
    with zipfile.ZipFile(tmp_path / "big.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("rule.npy", b"\x93NUMPY" + bytes(2 << 20))
    with pytest.raises(InputError, match="limit of 1 MB"):
        list(read_trials(tmp_path / "big.npz", "tokens"))
