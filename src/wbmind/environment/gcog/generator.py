"""Draws gCOG trials, for the four splits or without restriction.

A colour or shape that a `get` query names is kept for one object, so no answer rests on a tie.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

from wbmind.environment.gcog.oracle import evaluate
from wbmind.environment.gcog.trials import (
    COLORS,
    CONDITIONS,
    GRID,
    OPERATORS,
    PARITIES,
    SHAPES,
    Branch,
    Object,
    Query,
    Scene,
    Tree,
    Trial,
)

MAX_DEPTH = 21
MAX_DISTRACTORS = 50
# With these, the largest tree and the most distractors still fit the grid and the vocabulary.
_MOST_KEPT_COLORS, _MOST_KEPT_SHAPES, _MOST_NAMED = 4, 8, 36
_CELLS = [(x, y) for x in range(GRID) for y in range(GRID)]


@dataclass(frozen=True)
class Recipe:
    """What the trials of one kind are drawn from."""

    depths: Sequence[int] = (1,)
    distractors: Sequence[int] = range(6)
    conditions: Sequence[str] = CONDITIONS
    leaves: Sequence[str] = OPERATORS
    colors: Sequence[str] = COLORS  # those that the instruction may name
    shapes: Sequence[str] = SHAPES


_A, _B = ("exist", "sumeven", "producteven", "getshape"), ("sumodd", "productodd", "go", "getcolor")
_P = Recipe(colors=COLORS[:5], shapes=SHAPES[:13])
_Q = Recipe(colors=COLORS[5:], shapes=SHAPES[13:])
_C1 = Recipe(depths=(3,), conditions=("exist", "sumeven", "producteven"))
_C2 = Recipe(depths=(3,), conditions=("sumodd", "productodd"))
_L1 = ("sumeven", "producteven", "getcolor", "getshape")
_L2 = ("exist", "sumodd", "productodd", "go")
SPLITS = {
    "distractor": {"train": [Recipe()], "test": [Recipe(distractors=(10, 20, 30, 40))]},
    "systematicity-1": {
        "train": [replace(_P, leaves=_A), replace(_Q, leaves=_B)],
        "test": [replace(_Q, leaves=_A), replace(_P, leaves=_B)],
    },
    "systematicity-3": {
        "train": [replace(_C1, leaves=_L1), replace(_C2, leaves=_L2)],
        "test": [replace(_C1, leaves=_L2), replace(_C2, leaves=_L1)],
    },
    "productivity": {"train": [Recipe(depths=(1, 3))], "test": [Recipe(depths=(5, 7))]},
}


def generate(recipes: Sequence[Recipe], n: int, seed: int = 0, split: str = "") -> Iterator[Trial]:
    """`n` trials, each from one of the recipes. `split` labels them, and varies the stream."""
    rng = Random(f"{seed} {split}")
    prefix = f"{split.replace('/', '-')}-" if split else "g"
    for index in range(n):
        recipe = rng.choice(recipes)
        distractors = rng.choice(recipe.distractors)
        draft = _Draft(recipe, rng)
        tree = draft.tree(rng.choice(recipe.depths))
        scene = draft.scene(distractors)
        tags = {"distractors": str(distractors), **({"split": split} if split else {})}
        yield Trial(f"{prefix}{index:05d}", tree, scene, evaluate(tree, scene), tags)


class _Draft:
    """One trial in the making."""

    def __init__(self, recipe: Recipe, rng: Random) -> None:
        self._recipe = recipe
        self._rng = rng
        self._kept_colors: list[str] = []
        self._kept_shapes: list[str] = []
        self._present: dict[tuple[str, str], bool] = {}  # for each pair that is named

    def tree(self, depth: int) -> Tree:
        rng, recipe = self._rng, self._recipe
        ops = rng.choices(recipe.leaves, k=2 ** (depth // 2))
        gets = {index: self._get(op) for index, op in enumerate(ops) if op.startswith("get")}
        trees: list[Tree] = [gets.get(i) or self._query(op, depth) for i, op in enumerate(ops)]
        while len(trees) > 1:
            trees = [
                Branch(self._query(rng.choice(recipe.conditions), depth), then, otherwise)
                for then, otherwise in zip(trees[::2], trees[1::2], strict=True)
            ]
        return trees[0]

    def _get(self, op: str) -> Query:
        kept, names, most = (
            (self._kept_shapes, self._recipe.shapes, _MOST_KEPT_SHAPES)
            if op == "getcolor"
            else (self._kept_colors, self._recipe.colors, _MOST_KEPT_COLORS)
        )
        name = self._rng.choice(names if len(kept) < most else kept)
        if name not in kept:
            kept.append(name)
        return Query(op, ((None, name) if op == "getcolor" else (name, None),))

    def _query(self, op: str, depth: int) -> Query:
        count = 2 if op in PARITIES and depth > 1 and self._rng.random() < 0.5 else 1
        pairs = [self._named_pair() for _ in range(count)]
        for pair in pairs:
            if op != "exist":
                self._present[pair] = True
            elif pair not in self._present:
                self._present[pair] = self._rng.random() < 0.5
        return Query(op, tuple(pairs))

    def _named_pair(self) -> tuple[str, str]:
        if len(self._present) >= _MOST_NAMED:
            return self._rng.choice(list(self._present))
        return self._free_color(self._recipe.colors), self._free_shape(self._recipe.shapes)

    def _free_color(self, colors: Sequence[str] = COLORS) -> str:
        return self._other_than(self._kept_colors, colors)

    def _free_shape(self, shapes: Sequence[str] = SHAPES) -> str:
        return self._other_than(self._kept_shapes, shapes)

    def _other_than(self, kept: Sequence[str], names: Sequence[str]) -> str:
        while (name := self._rng.choice(names)) in kept:
            pass
        return name

    def scene(self, distractors: int) -> Scene:
        pairs = [pair for pair, present in self._present.items() if present]
        pairs += [(color, self._free_shape(self._recipe.shapes)) for color in self._kept_colors]
        pairs += [(self._free_color(self._recipe.colors), shape) for shape in self._kept_shapes]
        pairs += itertools.islice(self._unnamed_pairs(), distractors)
        self._rng.shuffle(pairs)
        cells = self._rng.sample(_CELLS, len(pairs))
        return tuple(Object(*cell, *pair) for cell, pair in zip(cells, pairs, strict=True))

    def _unnamed_pairs(self) -> Iterator[tuple[str, str]]:
        taken = set(self._present)
        while True:
            if (pair := (self._free_color(), self._free_shape())) not in taken:
                taken.add(pair)
                yield pair
