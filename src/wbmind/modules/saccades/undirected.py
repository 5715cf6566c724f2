"""Eyes that take no goals: controls for what directing the gaze adds."""

from abc import ABC, abstractmethod
from collections import defaultdict
from dataclasses import dataclass

from pydantic import Field

from wbmind.architecture import module
from wbmind.architecture.messages.vision import Aspect, Layout
from wbmind.architecture.module import handles
from wbmind.modules.saccades.eye import Eye


@dataclass(frozen=True, slots=True)
class Target:
    place: int
    aspect: Aspect
    side: int
    salience: float


class UndirectedSaccades(Eye, ABC):
    """Looks at one of the things in view on every frame."""

    @abstractmethod
    def pick(self, targets: list[Target]) -> Target:
        """The next thing to look at."""

    @handles(Layout)
    def survey(self, layout: Layout) -> None:
        targets = []
        for index, place in enumerate(layout.places):
            if place.present:
                targets.append(Target(index, "figure", 0, place.salience))
                targets += [Target(index, "rim", n, s.salience) for n, s in enumerate(place.rim)]
        if not self.babble() and targets:
            target = self.pick(targets)
            self.look_at(layout, target.place, target.aspect, target.side)


class RandomSaccades(UndirectedSaccades):
    """Picks among the things in view at random."""

    def pick(self, targets: list[Target]) -> Target:
        return targets[self.rng.integers(len(targets))]


class SalienceSaccades(UndirectedSaccades):
    """Picks the most salient thing, under inhibition of return (Itti, Koch and Niebur 1998)."""

    class Params(module.Params):
        recovery_ms: float = Field(4000, gt=0, description="time for a visited thing to recover")

    params: Params

    def reset(self) -> None:
        super().reset()
        self._visited_ms: dict[Target, float] = defaultdict(lambda: -self.params.recovery_ms)

    def pick(self, targets: list[Target]) -> Target:
        winner = max(targets, key=self._priority)
        self._visited_ms[winner] = self.now_ms
        return winner

    def _priority(self, target: Target) -> float:
        recovered = (self.now_ms - self._visited_ms[target]) / self.params.recovery_ms
        return target.salience * min(1.0, recovered) ** 2
