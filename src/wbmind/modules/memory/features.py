"""Where a bump of activity sits on its feature map, and what a displacement does to its value."""

import numpy as np

from wbmind.architecture.messages.memory import Angle, Code, Value

RING_WIDTH_DEG = 18.0  # the SD of a bump on the ring; ours, set before any fit
LINE_WIDTH = 0.02  # the SD of a bump on a code's line from 0 to 1; tuned for the fovea's codes


def displaced(value: Value, spread: float, rng: np.random.Generator) -> Value:
    """The value after its bump has made a Gaussian step, of SD `spread` bump widths.

    An angle lies on a ring, and each number of a code on a line of its own. A symbol has a
    population to itself, with no neighbour to slide to.
    """
    if isinstance(value, Angle):
        return Angle((value.degrees + RING_WIDTH_DEG * spread * rng.standard_normal()) % 360)
    if isinstance(value, Code):
        steps = (LINE_WIDTH * spread * rng.standard_normal(len(value.values))).tolist()
        return Code(
            tuple(
                None if number is None else min(1.0, max(0.0, number + step))
                for number, step in zip(value.values, steps, strict=True)
            )
        )
    return value
