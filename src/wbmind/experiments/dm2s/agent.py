"""A trained agent, for use in a loop of one's own."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from numpy.typing import ArrayLike

from wbmind.architecture.brain import Brain
from wbmind.architecture.checkpoint import Checkpoint
from wbmind.experiments.dm2s.body import embody, game_brain
from wbmind.experiments.dm2s.request import brain_for


class Agent:
    """Plays from a checkpoint. It infers each session's rule, and learns nothing lasting."""

    def __init__(self, brain: Brain, seed: int) -> None:
        """Use `Agent.load`."""
        self._brain, self._seed = brain, seed
        self.reset()

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        *,
        brain: str | None = None,
        swap: Sequence[str] = (),
        lesion: Sequence[str] = (),
        settings: Sequence[str] = (),
        seed: int = 0,
    ) -> "Agent":
        """Read a checkpoint. The options take what `--brain`, `--swap`, `--lesion`, `--set` do."""
        checkpoint = Checkpoint.load(Path(path))
        config = brain_for(checkpoint, Path(path), brain, swap, lesion, settings)
        return cls(game_brain(config, checkpoint.header.body, checkpoint.learned, seed), seed)

    def reset(self, *, seed: int | None = None) -> None:
        """Start a new session, with no trace of the last. A `seed` holds from now on."""
        if seed is not None:
            self._seed = seed
        self._body = embody(self._brain, (self._seed,))

    def step(self, observation: Mapping[str, ArrayLike], reward: float | None = 0.0) -> int:
        """The action for this observation. `reward` is the one that came with it."""
        return self._body.step(observation, reward)
