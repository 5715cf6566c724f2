"""Which candidate shares what with the sample in `challenge`, drawn so as to give no rule away."""

import random
from collections.abc import Mapping, Sequence
from itertools import cycle, islice

from wbmind.environment.dm2s.games import ATTRIBUTES

Holders = dict[str, int]  # for each attribute, which candidate has the sample's value, from 0


def draw_holders(rule: str, candidates: int, no_match: bool, rng: random.Random) -> Holders:
    """One trial's holders. The rule's is one past the last candidate if nothing matches."""
    return {name: rng.randrange(candidates + (no_match and name == rule)) for name in ATTRIBUTES}


def draw_demonstrations(
    count: int, rule: str, candidates: int, no_match: bool, rng: random.Random
) -> list[Holders]:
    """Holders for `count` demonstrations whose answers, together, fit no rule but `rule`.

    The two wrong rules must differ from each other too, where there is room. Otherwise the
    figures alone would mark the right rule as the odd one out.
    """
    roomy = candidates**count >= len(ATTRIBUTES)
    while True:
        trials = [draw_holders(rule, candidates, no_match, rng) for _ in range(count)]
        answers = {name: tuple(trial[name] for trial in trials) for name in ATTRIBUTES}
        identified = list(answers.values()).count(answers[rule]) == 1
        all_differ = len(set(answers.values())) == len(ATTRIBUTES)
        if not trials or (all_differ if roomy else identified):
            return trials


def draw_figures(
    holders: Holders, values: Mapping[str, Sequence[str]], candidates: int, rng: random.Random
) -> list[dict[str, str]]:
    """The attributes of the sample, then those of each candidate.

    No value appears twice among the candidates while another is unused: twins cannot be the match,
    and a player could tell that without remembering the sample.
    """
    figures: list[dict[str, str]] = [{} for _ in range(candidates + 1)]
    for name, holder in holders.items():
        own, *others = rng.sample(values[name], len(values[name]))
        column = list(islice(cycle(others), candidates - (holder < candidates)))
        rng.shuffle(column)
        if holder < candidates:
            column.insert(holder, own)
        for figure, value in zip(figures, (own, *column), strict=True):
            figure[name] = value
    return figures
