"""What the generator promises: no ties, and splits that keep their sides apart."""

import pytest

from wbmind.environment.gcog.generator import MAX_DEPTH, MAX_DISTRACTORS, SPLITS, Recipe, generate
from wbmind.environment.gcog.oracle import blind_guess, matches
from wbmind.environment.gcog.records import check_scene
from wbmind.environment.gcog.trials import OPERATORS, Branch, depth_of


def queries(tree):
    if isinstance(tree, Branch):
        return [tree.cond, *queries(tree.then), *queries(tree.otherwise)]
    return [tree]


def operators_with_features(trial):
    return {(trial.tree.op, name) for name in trial.tree.selectors[0] if name}


def conditions_with_leaves(trial):
    return {(trial.tree.cond.op, leaf.op) for leaf in (trial.tree.then, trial.tree.otherwise)}


@pytest.mark.parametrize(
    ("depth", "distractors", "n"),
    [(1, 0, 200), (3, 5, 200), (7, 40, 200), (MAX_DEPTH, MAX_DISTRACTORS, 3)],
)
def test_every_query_names_exactly_one_object_or_asks_whether_it_exists(depth, distractors, n):
    for trial in generate([Recipe(depths=(depth,), distractors=(distractors,))], n):
        check_scene(trial.scene)
        assert depth_of(trial.tree) == depth
        assert trial.expected is not None
        named = set()
        for query in queries(trial.tree):
            for selector in query.selectors:
                found = matches(selector, trial.scene)
                assert len(found) == 1 or (query.op == "exist" and not found)
                named.update(found)
        assert len(trial.scene) - len(named) == distractors


@pytest.mark.parametrize(
    ("split", "held_out"),
    [
        ("distractor", lambda trial: {trial.tags["distractors"]}),
        ("systematicity-1", operators_with_features),
        ("systematicity-3", conditions_with_leaves),
        ("productivity", lambda trial: {depth_of(trial.tree)}),
    ],
)
def test_the_sides_of_a_split_share_nothing_that_it_holds_out(split, held_out):
    seen = {}
    for side, recipes in SPLITS[split].items():
        trials = list(generate(recipes, 1500, split=f"{split}/{side}"))
        seen[side] = set().union(*map(held_out, trials))
        assert {query.op for trial in trials for query in queries(trial.tree)} == set(OPERATORS)
    assert seen["train"]
    assert seen["test"]
    assert not seen["train"] & seen["test"]


def test_one_seed_gives_one_set_of_trials():
    first, again, other = (list(generate([Recipe(depths=(3,))], 20, seed)) for seed in (1, 1, 2))
    assert first == again != other


def test_the_instruction_alone_does_not_give_the_answer_away():
    trials = list(generate([Recipe(depths=(1, 3, 5, 7))], 2000))
    assert 0.33 < sum(blind_guess(trial.tree) == trial.expected for trial in trials) / 2000 < 0.43
