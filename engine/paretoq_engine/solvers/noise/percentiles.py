"""Bounds on percentiles, from order statistics, which hold for any distribution.

A difference's margin combines the two candidates' own (Zou and Donner's MOVER), and is never less than either.
"""

import math
from dataclasses import replace
from functools import lru_cache
from statistics import NormalDist

import numpy as np

from paretoq_engine.solvers.context import Doubles, SolverContext
from paretoq_engine.solvers.noise.means import Means
from paretoq_engine.solvers.noise.samples import FEWEST_UNITS, Sample

_LUMP = 0.3


class Percentiles:
    def __init__(self, sample: Sample, share: float, context: SolverContext) -> None:
        self._sample = sample
        self._share = share
        self._ordered = [sample.values[rows] for rows in sample.rows]
        below = (sample.values <= sample.estimates[sample.owners]).astype(np.float64)
        shares = np.bincount(sample.owners, below * sample.weights).astype(np.float64)
        sides = Means(replace(sample, values=below, estimates=shares), context)
        # A unit of several rows counts as one, as if its rows all agreed.
        self._counts = (sides.counts + 1e-6).astype(int).tolist()
        scales = 2 * np.sqrt(np.outer(sides.variances, sides.variances))
        overlap = np.add.outer(sides.variances, sides.variances) - sides.pair_variances
        self._correlations = np.divide(overlap, scales, out=np.zeros_like(scales), where=scales > 1e-20).clip(-1, 1)

    def differences(self, level: float, growth: float = 1) -> Doubles:
        estimates = self._sample.estimates
        low, high = self.intervals(level, growth)
        up = np.maximum(high - estimates, 0)[:, None]
        down = np.maximum(estimates - low, 0)
        with np.errstate(invalid="ignore"):
            both = np.sqrt(up**2 + down**2 - 2 * self._correlations * up * down)
        lumpy = np.array(list(map(_is_lumpy, self._ordered, low, high)))
        margins = np.where(lumpy[:, None] | lumpy, up + down, np.fmax(both, np.maximum(up, down)))
        return np.asarray(np.subtract.outer(estimates, estimates) + margins)

    def reaches(self, level: float) -> Doubles:
        return np.full(self._correlations.shape, np.inf)

    def intervals(self, level: float, growth: float = 1) -> tuple[Doubles, Doubles]:
        low = self._sample.lowest.copy()
        high = self._sample.highest.copy()
        for at, (values, count) in enumerate(zip(self._ordered, self._counts, strict=True)):
            for ends, share, ordered in ((high, self._share, values), (low, 1 - self._share, values[::-1])):
                part = _part_within(share, count, level, growth)
                if part <= 1:
                    ends[at] = ordered[max(math.ceil(part * len(values) - 1e-9), 1) - 1]
        return low, high


def _is_lumpy(ordered: Doubles, low: float, high: float) -> bool:
    """Where an interval is mostly one step, an estimate is right or a whole step off, and two may be off at once."""
    inside = ordered[ordered.searchsorted(low) : ordered.searchsorted(high, "right")]
    return bool(np.diff(inside).max(initial=0) >= _LUMP * (high - low))


@lru_cache(maxsize=4096)
def _part_within(share: float, count: int, level: float, growth: float) -> float:
    """The share of a sample that must be passed for the true percentile to be passed too. Above 1 if none will do."""
    if count * growth < FEWEST_UNITS or share ** (count * growth) > level:
        return math.inf
    if growth > 1 or share == 0:  # a forecast need not be exact
        return min(1, share - NormalDist().inv_cdf(level) * math.sqrt(share * (1 - share) / (count * growth)))
    hits = np.arange(count)
    steps = np.log((count - hits) / (hits + 1) * share / (1 - share))
    chances = np.exp(count * math.log1p(-share) + np.concatenate([[0], np.cumsum(steps)]))
    return int((np.cumsum(chances[::-1]) > level).sum()) / count
