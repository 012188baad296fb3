"""From bounds on differences to verdicts, with one limit on the chance that any of them is wrong.

Two claims can be made of i against j on a criterion: `ahead`, that i is better by more than epsilon, and `within`, that
it is not worse by more. Holm's step-down shares the risk among the comparisons that are still open.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from paretoq_engine.solvers.context import Doubles, Flags
from paretoq_engine.solvers.noise.samples import Bounds

_GROWTHS = 1.2 ** np.arange(1, 52)


class Claims(NamedTuple):
    """Both by [i, j]."""

    ahead: Flags
    within: Flags


class Noisy(NamedTuple):
    """Against a candidate, epsilon is `amount` and `share` of the size of its true value."""

    bounds: Bounds
    amount: float
    share: float = 0

    def claims(self, level: float, growth: float = 1) -> Claims:
        most = self.bounds.differences(level, growth)
        if not self.share:
            return Claims(most < -self.amount, most <= self.amount)
        # Each claim must hold at whichever end of that value's interval is the harder for it.
        low, high = self.bounds.intervals(level)
        least_size = np.maximum(0, np.maximum(low, -high))
        most_size = np.maximum(-low, high)
        return Claims(most < -(self.amount + self.share * most_size), most <= self.amount + self.share * least_size)


@dataclass(frozen=True)
class Verdict:
    """`growth` is 1 if it is decided. Otherwise so many times the data would settle the comparison with `rival`."""

    beaten: bool
    growth: float
    rival: int
    criterion: int

    @property
    def is_decided(self) -> bool:
        return self.growth == 1


def verdicts(criteria: Sequence[Claims | Noisy], risk: float, forecast: bool) -> list[Verdict]:
    """Criteria with no noise are given as what is known of them. Without `forecast`, a growth is 1 or infinite."""
    level = _last_level([each for each in criteria if isinstance(each, Noisy)], risk)
    ahead, within = np.stack([_growths(each, level, forecast) for each in criteria], axis=-1)
    beats = np.maximum(within.max(axis=2), ahead.min(axis=2))
    safe_from = np.minimum(ahead.min(axis=2), within.max(axis=2))
    np.fill_diagonal(beats, np.inf)
    np.fill_diagonal(safe_from, 1)
    # Of those that surely beat it, the one named is the safest itself.
    threats = (safe_from > 1).sum(axis=1) + len(beats) * (beats == 1).sum(axis=0)
    found = []
    for one in range(len(beats)):
        winner = int(np.lexsort([threats, beats[:, one]])[0])
        threat = int(safe_from[one].argmax())
        growth = beats[winner, one]
        if growth < safe_from[one, threat]:
            held = within[winner, one]
            criterion = held.argmax() if held.max() == growth else ahead[winner, one].argmin()
            found.append(Verdict(True, growth, winner, int(criterion)))
        else:
            growth = safe_from[one, threat]
            leads = ahead[one, threat]
            criterion = leads.argmin() if leads.min() == growth < np.inf else within[one, threat].argmax()
            found.append(Verdict(False, growth, threat, int(criterion)))
    return found


def _last_level(criteria: Sequence[Noisy], risk: float) -> float:
    """A comparison is closed once the difference is known to lie above, below or within epsilon."""
    level = 0.0
    while True:
        count = 0
        for each in criteria:
            if level:
                ahead, within = each.claims(level)
                count += int(np.triu(~(ahead | ahead.T | (within & within.T)), 1).sum())
            else:
                count += math.comb(len(each.bounds.differences(risk / 2)), 2)
        following = risk / (2 * max(count, 1))
        if following <= level or (level and not count):
            return level
        level = following


def _growths(criterion: Claims | Noisy, level: float, forecast: bool) -> Doubles:
    """For each claim, how many times the data it takes if the estimates stay as they are: 1 if it holds now."""
    if isinstance(criterion, Claims):
        return np.where(criterion, 1, np.inf)
    found = np.where(criterion.claims(level), 1, np.inf)
    if not forecast:
        return found
    for growth in _GROWTHS.tolist():
        found = np.minimum(found, np.where(criterion.claims(level, growth), growth, np.inf))
    return found
