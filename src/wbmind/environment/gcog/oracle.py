"""The experimenter's answers, worked out with none of the agent's code."""

import math

from wbmind.environment.gcog.trials import Branch, Object, Query, Scene, Selector, Tree, Value


def evaluate(tree: Tree, scene: Scene) -> Value | None:
    """The answer, or None if the leaf reached names an object that the scene lacks."""
    op, selectors = reached(tree, scene)
    found = [min(matches(selector, scene), default=None) for selector in selectors]
    objects = [each for each in found if each is not None]
    if op == "exist":
        return bool(objects)
    if len(objects) < len(found):
        return None
    if op == "go":
        return objects[0].x, objects[0].y
    if op in ("getcolor", "getshape"):
        return objects[0].color if op == "getcolor" else objects[0].shape
    numbers = [number for each in objects for number in (each.x, each.y)]
    total = sum(numbers) if op.startswith("sum") else math.prod(numbers)
    return (total % 2 == 0) == op.endswith("even")


def reached(tree: Tree, scene: Scene) -> Query:
    """The leaf that the conditions lead to."""
    while isinstance(tree, Branch):
        tree = tree.then if evaluate(tree.cond, scene) else tree.otherwise
    return tree


def matches(selector: Selector, scene: Scene) -> list[Object]:
    color, shape = selector
    return [each for each in scene if shape in (None, each.shape) and color in (None, each.color)]


def blind_guess(tree: Tree) -> Value:
    """A guess without the scene: every condition and truth value gets its commoner outcome."""
    while isinstance(tree, Branch):
        tree = tree.then if blind_guess(tree.cond) else tree.otherwise
    fixed: dict[str, Value] = {"go": (0, 0), "getcolor": "red", "getshape": "a"}
    return fixed.get(tree.op, tree.op != "productodd")
