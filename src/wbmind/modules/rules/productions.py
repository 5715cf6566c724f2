"""Lateral prefrontal cortex: infers by Bayes' rule which variant of a program holds.

The program runs as `cycle` describes. The observer allows that it may misread a piece of evidence,
and that the rule may change between two.
"""

from pydantic import Field

from wbmind.architecture.messages.control import Evidence
from wbmind.modules.rules.cycle import ProductionCycle


class ProductionRules(ProductionCycle):
    """Takes one step for each percept, and keeps a Bayesian posterior over variants."""

    class Params(ProductionCycle.Params):
        lapse: float = Field(0.02, gt=0, lt=1, description="chance that evidence is misread")
        switch: float = Field(0.005, ge=0, le=1, description="chance that the rule has changed")

    params: Params

    def revise(self, evidence: Evidence) -> tuple[float, ...]:
        lapse, switch = self.params.lapse, self.params.switch
        weights = [
            prior * (lapse + (1 - lapse) * fit * (support if evidence.correct else 1 - support))
            for prior, support, fit in zip(
                self.posterior, evidence.support, evidence.fit, strict=True
            )
        ]
        return tuple((1 - switch) * w / sum(weights) + switch / len(weights) for w in weights)
