"""A learned code: the blends of cells that stay steady over views and differ between things."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from wbmind.architecture.messages.base import Array
from wbmind.architecture.module import Weights

SPREAD = 0.025  # of a code's number, over views of one thing


@dataclass(frozen=True, slots=True)
class Stream:
    """Slow feature analysis of one bank of cells, from running sums that live in the weights."""

    name: str
    cells: int
    size: int  # numbers in the code
    noise: float  # of each cell; it keeps the code from resting on differences too fine to trust

    def blank(self, rng: np.random.Generator) -> Weights:
        square = (self.cells, self.cells)
        parts = {
            "readout": rng.normal(0, 0.01, (self.cells, self.size)),
            "mean": np.zeros(self.cells),
            "between": np.zeros(square),
            "within": np.zeros(square),
            "things": np.zeros(1),
        }
        return {f"{self.name}.{part}": array for part, array in parts.items()}

    def encode(self, weights: Weights, response: Array) -> tuple[float, ...]:
        drive = (response - weights[f"{self.name}.mean"]) @ weights[f"{self.name}.readout"]
        return tuple((0.5 + np.arctan(np.pi * SPREAD * drive) / np.pi).round(3).tolist())

    def learn(self, weights: Weights, responses: Array) -> None:
        """Fold in responses given as thing, view, cell, and solve for the readout anew."""
        readout, mean, between, within, things = (
            weights[f"{self.name}.{part}"]
            for part in ("readout", "mean", "between", "within", "things")
        )
        centres = responses.mean(axis=1)
        jitter = (responses - centres[:, None]).reshape(-1, self.cells)
        things += len(responses)
        rate = len(responses) / things
        mean += rate * (centres.mean(axis=0) - mean)
        between += rate * (centres.T @ centres / len(centres) - between)
        within += rate * (jitter.T @ jitter / (len(jitter) - len(centres)) - within)
        _, blends = linalg.eigh(
            between - np.outer(mean, mean), within + self.noise**2 * np.eye(self.cells)
        )
        readout[:] = blends[:, ::-1][:, : self.size]
