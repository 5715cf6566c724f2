"""Choosing an abstraction from the training pairs: the one in which the change is shortest."""

from collections.abc import Sequence

import numpy as np

from wbmind.architecture.messages.synthesis import Grid
from wbmind.environment.arc.encoding import PLAIN
from wbmind.environment.arc.objects import ABSTRACTIONS, object_graph
from wbmind.environment.arc.tasks import TrainingPair

# Costs are in cells that would have to be spelled out. They are set by judgement, not fitted.
LISTING_COST = 0.25  # of each object of an input
EDIT_COST = 1.0  # of moving or recolouring an object


def choose_encoding(train: Sequence[TrainingPair]) -> str:
    """The cheapest abstraction, the first of equals; or plain grids if the size changes."""
    if any(np.shape(pair.input) != np.shape(pair.output) for pair in train):
        return PLAIN
    return min(ABSTRACTIONS, key=lambda name: sum(_cost(pair, name) for pair in train))


def _cost(pair: TrainingPair, name: str) -> float:
    before = _objects(pair.input, name)
    unchanged = set(before)
    shapes = {(shape, colour) for _, shape, colour in before}
    places = {(corner, shape) for corner, shape, _ in before}
    cost = LISTING_COST * len(before)
    for corner, shape, colour in set(_objects(pair.output, name)) - unchanged:
        recoloured = (corner, shape) in places and len(set(colour)) == 1
        cost += EDIT_COST if recoloured or (shape, colour) in shapes else len(colour)
    return cost


def _objects(grid: Grid, name: str) -> list[tuple[bytes, bytes, tuple[int, ...]]]:
    """Each object's top left corner, its shape apart from that, and the colour of each cell."""
    objects = []
    for node in object_graph(grid, name).nodes.values():
        cells = np.array(node["coordinates"])
        corner = cells.min(axis=0)
        colours = tuple(grid[row][column] for row, column in node["coordinates"])
        objects.append((corner.tobytes(), (cells - corner).tobytes(), colours))
    return objects
