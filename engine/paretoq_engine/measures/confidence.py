"""What noisy results say of each candidate, in the criteria's own terms."""

import math
from collections.abc import Sequence

import numpy as np

from paretoq_engine.exact.columns import Column, Doubles
from paretoq_engine.exact.numbers import canonical, nearest_double
from paretoq_engine.exact.tables import Table
from paretoq_engine.measures.criteria import Epsilon
from paretoq_engine.measures.epsilon import tolerances
from paretoq_engine.measures.gaps import Extremes, WhateverIsMissing
from paretoq_engine.measures.trials import Measured
from paretoq_engine.solvers.context import SolverContext
from paretoq_engine.solvers.noise import resampling, verdicts
from paretoq_engine.solvers.noise.means import Means
from paretoq_engine.solvers.noise.percentiles import Percentiles
from paretoq_engine.solvers.noise.samples import Bounds, Sample

MOST_CANDIDATES = 500
MOST_PAIRED = 10_000_000
_PLAINLY = 1e-4

# An end is None where the data set no bound.
Interval = list[float | None]


class Evidence:
    """The verdicts, the intervals and the differences each hold all together, except with a chance of `risk`."""

    def __init__(
        self, criteria: Sequence[Measured], epsilon: Sequence[Epsilon], risk: float, context: SolverContext
    ) -> None:
        self._criteria = criteria
        self._risk = risk
        self._size = len(criteria[0].estimates)
        self._known = {at: _exactly(each, epsilon[at]) for at, each in enumerate(criteria) if each.constant}
        self._samples = {at: each.sample() for at, each in enumerate(criteria) if not each.constant}
        self._noisy = {}
        for at, sample in self._samples.items():
            part = context.part(at / len(criteria), (at + 1) / len(criteria))
            bounds = _bounds(criteria[at], sample, part)
            amount = nearest_double(epsilon[at].amount) / abs(criteria[at].unit)
            self._noisy[at] = verdicts.Noisy(bounds, amount, nearest_double(epsilon[at].share))

    def verdicts(self, forecast: bool = True) -> list[verdicts.Verdict]:
        criteria = [self._known.get(at) or self._noisy[at] for at in range(len(self._criteria))]
        return verdicts.verdicts(criteria, self._risk, forecast)

    def surely_beating(self, one: int) -> list[int]:
        """Those that beat one candidate, which was chosen beforehand. One is named wrongly with half the risk at most.

        That risk is shared among its rivals, but for those that it leads so plainly on some criterion that no chance
        could have them named. A rival must be no worse on every criterion at once, so only the claim of being ahead on
        some criterion is shared among the criteria.
        """
        plain = [*self._known.values(), *(noisy.claims(_PLAINLY) for noisy in self._noisy.values())]
        rivals = int((~np.any([claims.ahead[one] for claims in plain], axis=0)).sum()) - 1
        level = self._risk / (2 * max(rivals, 1))
        ahead = [known.ahead[:, one] for known in self._known.values()]
        within = [known.within[:, one] for known in self._known.values()]
        for noisy in self._noisy.values():
            ahead.append(noisy.claims(level / len(self._noisy)).ahead[:, one])
            within.append(noisy.claims(level).within[:, one])
        return [at for at in np.flatnonzero(np.any(ahead, axis=0) & np.all(within, axis=0)).tolist() if at != one]

    def criteria_surely_ahead(self, one: int, other: int) -> list[int]:
        """Those on which one candidate leads another by more than epsilon. Both were chosen beforehand."""
        level = self._risk / max(len(self._noisy), 1)
        claims = self._known | {at: noisy.claims(level) for at, noisy in self._noisy.items()}
        return [at for at in sorted(claims) if claims[at].ahead[one, other]]

    def front_shares(self, seed: int, context: SolverContext) -> Doubles:
        noisy = [(sample, self._noisy[at]) for at, sample in self._samples.items()]
        return resampling.front_shares(list(self._known.values()), noisy, seed, context)

    def intervals(self) -> list[list[Interval]]:
        """By candidate and criterion."""
        level = self._level(self._size)
        return self._by_candidate({at: each.bounds.intervals(level) for at, each in self._noisy.items()}, None)

    def differences(self, baseline: int) -> list[list[Interval]]:
        """By candidate and criterion: its value less the baseline's."""
        most = {at: each.bounds.differences(self._level(self._size - 1)) for at, each in self._noisy.items()}
        return self._by_candidate({at: (-each[baseline], each[:, baseline]) for at, each in most.items()}, baseline)

    def largest_unseen(self, baseline: int | None) -> list[list[float | None]]:
        """By candidate and criterion, for a mean cost with no upper end: the largest unseen result allowed for.

        That is against the baseline, or else against every rival.
        """
        found: list[list[float | None]] = [[None] * len(self._criteria) for _ in range(self._size)]
        for at, noisy in self._noisy.items():
            criterion = self._criteria[at]
            if criterion.scale is None and criterion.sign > 0 and criterion.how == "mean" and self._size > 1:
                reaches = noisy.bounds.reaches(self._risk / 2) * criterion.unit
                np.fill_diagonal(reaches, np.inf)
                least = reaches.min(axis=1) if baseline is None else reaches[:, baseline]
                for one, reach in enumerate(least.tolist()):
                    found[one][at] = nearest_double(criterion.estimates[one]) + reach if math.isfinite(reach) else None
        return found

    def _level(self, count: int) -> float:
        return self._risk / (2 * max(1, count * len(self._noisy)))

    def _by_candidate(self, ends: dict[int, tuple[Doubles, Doubles]], baseline: int | None) -> list[list[Interval]]:
        columns: list[list[Interval]] = []
        for at, each in enumerate(self._criteria):
            origin = 0 if baseline is None else each.estimates[baseline]
            centres = [nearest_double(value - origin) for value in each.estimates]
            pairs = np.sort(np.array(ends[at]) * each.unit, axis=0) if at in ends else np.array([centres, centres])
            pairs = np.array([np.minimum(pairs[0], centres), np.maximum(pairs[1], centres)]) + 0.0
            columns.append([[end if math.isfinite(end) else None for end in pair] for pair in pairs.T.tolist()])
        return list(map(list, zip(*columns, strict=True)))


def _bounds(criterion: Measured, sample: Sample, context: SolverContext) -> Bounds:
    if criterion.gaps is None or not len(criterion.gaps.owners):
        return Means(sample, context) if sample.share is None else Percentiles(sample, sample.share, context)
    extremes = Extremes.of(criterion, criterion.gaps)
    inner = _bounds(extremes.measured, extremes.measured.sample(), context)
    return WhateverIsMissing(inner, extremes, extremes.measured.unit / criterion.unit)


def _exactly(criterion: Measured, epsilon: Epsilon) -> verdicts.Claims:
    column = Column(np.array(list(map(nearest_double, criterion.estimates))), list(map(canonical, criterion.estimates)))
    near = tolerances(Table([column], [criterion.sign]), [epsilon])
    return verdicts.Claims(np.less.outer(near.ranks[0], near.clear[0]), np.less.outer(near.ranks[0], near.within[0]))
