"""Adam (Kingma and Ba 2015), with its state among the weights so that a checkpoint can resume."""

import numpy as np

from wbmind.architecture.messages.base import Array
from wbmind.architecture.module import Weights

MEAN_DECAY, SQUARE_DECAY = 0.8, 0.99


def adam_state(weights: Weights) -> Weights:
    """`weights`, and beside each the running averages that `adam_step` needs."""
    state = dict(weights)
    for name, array in weights.items():
        state[f"{name}.mean"] = np.zeros_like(array)
        state[f"{name}.square"] = np.zeros_like(array)
        state[f"{name}.steps"] = np.zeros(1)
    return state


def adam_step(weights: Weights, name: str, ascent: Array, rate: float) -> None:
    """Move one array by about `rate` in the direction of `ascent`."""
    mean, square, steps = (weights[f"{name}.{part}"] for part in ("mean", "square", "steps"))
    steps += 1
    mean += (1 - MEAN_DECAY) * (ascent - mean)
    square += (1 - SQUARE_DECAY) * (ascent**2 - square)
    spread = np.sqrt(square / (1 - SQUARE_DECAY ** steps[0])) + 1e-8
    weights[name] += rate * mean / (1 - MEAN_DECAY ** steps[0]) / spread
