"""What a candidate's unseen results could add to its mean, on a criterion that has no scale, such as a cost.

No sample bounds such a mean without an assumption. Here the candidates are taken to be alike in their tails, each for
its own typical size, so that a rare large cost in one of them is allowed for in all.
"""

import math

import numpy as np

from paretoq_engine.solvers.context import Doubles, Flags, Ints
from paretoq_engine.solvers.racing.margins import hidden_share

# Until enough results rule it out, this share of the candidates may run away to so many times their typical size.
_RUNAWAY_SHARE = 0.5
_RUNAWAY_SIZE = 100


class Tail:
    """One direction. `can_run_away` says for which candidates it leads away from 0."""

    def __init__(self, typical: Doubles, can_run_away: Flags, pool_size: int, risk: float, tails: int) -> None:
        self._typical = typical
        self._can_run_away = can_run_away
        self._pool_size = pool_size
        self._surprise_of_any = -math.log(risk)
        self._surprise_of_each = -math.log(risk / tails)
        # How far each candidate's furthest few results lie from its centre, on average.
        self._lengths = np.zeros(len(typical))

    def replace(self, candidates: Ints, deviations: Doubles) -> None:
        few = min(math.ceil(self._surprise_of_each), deviations.shape[1])
        self._lengths[candidates] = np.partition(deviations, -few, axis=1)[:, -few:].mean(axis=1)

    def reaches(self) -> Doubles:
        """How far out each candidate's unseen results may lie: as far, for its size, as the longest tail seen."""
        return np.asarray((self._lengths / self._typical).max() * self._typical)

    def hidden_share(self, counts: Ints) -> Doubles:
        """The share of a candidate's cases that may lie that far out, unseen."""
        return hidden_share(counts, self._pool_size, self._surprise_of_each)

    def runaways(self, counts: Ints) -> Doubles:
        """What runaway results could add, although no candidate has had one."""
        of_all = hidden_share(counts.sum(), len(counts) * self._pool_size, self._surprise_of_any)
        of_each = hidden_share(counts, self._pool_size, self._surprise_of_any)
        share = np.minimum(of_all / _RUNAWAY_SHARE, of_each)
        return np.asarray(self._can_run_away * _RUNAWAY_SIZE * self._typical * share)
