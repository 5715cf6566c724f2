import numpy as np
import pytest

from wbmind.modules.rules import recurrent


@pytest.mark.parametrize("name", ["input", "recurrent", "output"])
def test_the_gradient_agrees_with_finite_differences(name):
    rng = np.random.default_rng(0)
    weights = recurrent.initial(4, 5, 3, rng)
    inputs, likelihoods, priors = rng.normal(size=(6, 2, 4)), *rng.uniform(0.1, 1, (2, 6, 2, 3))

    def objective(weights):
        state, total = np.zeros((2, 5)), 0.0
        for each, likelihood, prior in zip(inputs, likelihoods, priors, strict=True):
            belief = recurrent.read(weights, state)
            total += np.log((belief * likelihood).sum(1) / (belief * prior).sum(1)).sum()
            state = recurrent.advance(weights, state, each)
        return total

    nudge = 1e-6 * rng.normal(size=weights[name].shape)
    change = objective(weights | {name: weights[name] + nudge}) - objective(weights)
    gradient = recurrent.gradient(weights, inputs, likelihoods, priors)[name]
    assert change == pytest.approx((gradient * nudge).sum(), rel=1e-3)
