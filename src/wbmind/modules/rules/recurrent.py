"""A small recurrent network with a softmax output, and its gradient through time."""

import numpy as np
from scipy.special import softmax

from wbmind.architecture.messages.base import Array
from wbmind.architecture.module import Weights


def initial(inputs: int, units: int, outputs: int, rng: np.random.Generator) -> Weights:
    return {
        "input": rng.normal(0, 0.3, (inputs, units)),
        "recurrent": 0.8 * np.eye(units) + rng.normal(0, 0.05, (units, units)),
        "output": rng.normal(0, 0.05, (units, outputs)),
    }


def advance(weights: Weights, state: Array, inputs: Array) -> Array:
    new_state: Array = np.tanh(inputs @ weights["input"] + state @ weights["recurrent"])
    return new_state


def read(weights: Weights, state: Array) -> Array:
    probabilities: Array = softmax(state @ weights["output"], axis=-1)
    return probabilities


def gradient(weights: Weights, inputs: Array, likelihoods: Array, priors: Array) -> Weights:
    """The gradient of the sum over steps of log(p . likelihood) - log(p . prior).

    Arrays are step, sequence, unit, and p is the output before that step's input. A step whose
    likelihoods equal its priors teaches nothing.
    """
    states = np.zeros((len(inputs) + 1, inputs.shape[1], len(weights["recurrent"])))
    for step, each in enumerate(inputs):
        states[step + 1] = advance(weights, states[step], each)
    outputs = read(weights, states[:-1])
    errors = _normalised(outputs * likelihoods) - _normalised(outputs * priors)
    drives = np.zeros_like(states)  # the gradient at each state's net input
    for step in reversed(range(1, len(inputs))):
        back = errors[step] @ weights["output"].T + drives[step + 1] @ weights["recurrent"].T
        drives[step] = back * (1 - states[step] ** 2)
    over_time = ((0, 1), (0, 1))
    return {
        "input": np.tensordot(inputs, drives[1:], over_time),
        "recurrent": np.tensordot(states[:-1], drives[1:], over_time),
        "output": np.tensordot(states[:-1], errors, over_time),
    }


def _normalised(values: Array) -> Array:
    shares: Array = values / values.sum(axis=-1, keepdims=True)
    return shares
