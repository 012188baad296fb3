"""The results of one criterion that a race has asked for, with its missing ones settled.

A result has a worst and a best reading. They differ only where it is missing, and no rule says what it counts as.
"""

from fractions import Fraction

import numpy as np

from paretoq_engine.exact.columns import Doubles, Flags, Ints
from paretoq_engine.exact.meanings import Range, scale_of
from paretoq_engine.exact.numbers import exact
from paretoq_engine.measures.racing.results import Results
from paretoq_engine.measures.racing.rules import MissingRule, RaceCriterion
from paretoq_engine.solvers.racing.checkpoints import FIRST_CHECKPOINT

# To pass for a list price, a criterion needs a result in this share of each candidate's first cases.
_SHARE_OF_A_PRICE = 0.75


class Sample:
    """Each candidate's first `counts` results. Further ones that the caller happens to have are not looked at."""

    def __init__(self, results: Results, at: int, criterion: RaceCriterion, rule: MissingRule) -> None:
        self._results = results
        self._at = at
        self._values = results.values[at]
        self._criterion = criterion
        self._rule = rule
        size, pool_size = self._values.shape
        self.counts: Ints = np.zeros(size, np.int64)
        self.missing_counts = np.zeros(size, np.int64)
        self.scale: Range | None = None
        self._someone_lacks = np.zeros(pool_size, np.bool_)
        self._least = np.full(size, np.nan)
        self._most = np.full(size, np.nan)
        self._is_pass_or_fail = True

    def grow(self, counts: Ints) -> Ints:
        """The candidates whose readings have changed."""
        grown = np.flatnonzero(counts != self.counts)
        self.counts = counts
        is_asked = self.is_asked(grown)
        width = is_asked.shape[1]
        values = np.where(is_asked, self._values[grown, :width], np.nan)
        is_missing = is_asked & np.isnan(values)
        self.missing_counts[grown] = is_missing.sum(axis=1)
        self._someone_lacks[:width] |= is_missing.any(axis=0)
        self._least[grown] = np.fmin.reduce(values, axis=1)
        self._most[grown] = np.fmax.reduce(values, axis=1)
        self._is_pass_or_fail &= not ((values > 0) & (values < 1)).any()
        self.scale = self._scale()
        if self._rule == "shared" and self._someone_lacks.any():
            return np.arange(len(counts))
        return np.union1d(grown, np.flatnonzero(self.missing_counts))

    def is_asked(self, candidates: Ints) -> Flags:
        """By candidate and place, as far as the furthest of them has come."""
        counts = self.counts[candidates]
        return np.arange(counts.max()) < counts[:, None]

    def _extremes(self) -> Doubles:
        found = np.concatenate([self._least, self._most])
        return np.asarray(found[~np.isnan(found)])

    def _scale(self) -> Range | None:
        criterion = self._criterion
        seen = self._extremes()
        if not criterion.is_scale_declared:
            stand_ins = seen if self._is_pass_or_fail else np.append(seen, min(0.5, seen.max() / 2))
            return scale_of(criterion.name, criterion.sign, stand_ins)
        if criterion.scale is None:
            return None
        ends = np.concatenate([seen, criterion.scale])
        return float(ends.min()), float(ends.max())

    @property
    def is_constant(self) -> bool:
        """Like a list price. Equal results may be luck if they are on a scale, or few, or all 0."""
        if self.scale is not None or self._criterion.is_noisy:
            return False
        if self._rule == "worst" and self.missing_counts.any():
            return False
        fewest = _SHARE_OF_A_PRICE * np.minimum(self.counts, FIRST_CHECKPOINT)
        has_enough = self.counts - self.missing_counts >= fewest
        return bool((has_enough & (self._least == self._most)).all() and self._most.any())

    @property
    def has_no_result(self) -> Flags:
        return np.asarray(self.missing_counts == self.counts)

    def presence(self, candidates: Ints) -> Doubles:
        """The share of its cases that each one's mean rests on. One with no result has its missing ones filled in."""
        if not self._leaves_out:
            return np.ones(len(candidates))
        present = self._counts_in_mean(candidates).sum(axis=1)
        return np.where(present > 0, present / self.counts[candidates], 1)

    def _counts_in_mean(self, candidates: Ints) -> Flags:
        is_asked = self.is_asked(candidates)
        width = is_asked.shape[1]
        if self._rule == "shared":
            return is_asked & ~self._someone_lacks[:width]
        return np.asarray(is_asked & ~np.isnan(self._values[candidates, :width]))

    def _fillers(self) -> tuple[float, float]:
        """The worst and the best that a missing result is taken to be. Lower is better."""
        seen = self._extremes()
        if not len(seen):
            return np.inf, -np.inf
        if self._rule == "worst":
            worst_seen = float((self._criterion.sign * seen).max())
            return worst_seen, worst_seen
        ends = self._criterion.sign * np.array(self.scale or (min(0, seen.min()), seen.max()))
        return float(ends.max()), float(ends.min())

    @property
    def _leaves_out(self) -> bool:
        return self._rule in ("ignore", "shared")

    def readings(self, candidates: Ints) -> tuple[Doubles, Doubles]:
        """The worst and the best, signed so that lower is better. Past a candidate's count they mean nothing."""
        counts_in_mean = self._counts_in_mean(candidates)
        values = self._criterion.sign * self._values[candidates, : counts_in_mean.shape[1]]
        if not self._someone_lacks.any():
            return values, values
        if self._leaves_out:
            # These have the mean of the results that are there, and as much noise as that mean has.
            present = counts_in_mean.sum(axis=1, keepdims=True)
            means = np.sum(values, axis=1, where=counts_in_mean, keepdims=True) / present
            deviations = np.where(counts_in_mean, values - means, 0)
            values = means + deviations * self.counts[candidates, None] / present
        worst, best = self._fillers()
        is_unknown = np.isnan(values)
        return np.where(is_unknown, worst, values), np.where(is_unknown, best, values)

    def exact_means(self, candidate: int) -> tuple[Fraction, Fraction] | None:
        """At worst and at best, signed likewise. None if no candidate has any result."""
        [counts_in_mean] = self._counts_in_mean(np.array([candidate]))
        if self.is_constant:
            first_result = int(np.isnan(self._values[candidate]).argmin())
            counts_in_mean = np.arange(first_result + 1) == first_result
        present = int(counts_in_mean.sum())
        total = self._criterion.sign * self._results.exact_total(self._at, candidate, counts_in_mean)
        lacking = len(counts_in_mean) - present
        if present and (self._leaves_out or not lacking or self.is_constant):
            return total / present, total / present
        worst, best = self._fillers()
        if np.isinf(worst):
            return None
        count = len(counts_in_mean)
        return (total + lacking * exact(worst)) / count, (total + lacking * exact(best)) / count

    def estimates(self) -> Doubles:
        """In the criterion's own terms. NaN for a candidate with no result."""
        everyone = np.arange(len(self.counts))
        is_filled = self._rule == "worst" and len(self._extremes())
        counted = self.is_asked(everyone) if is_filled else self._counts_in_mean(everyone)
        worst, _ = self.readings(everyone)
        means = np.sum(worst, axis=1, where=counted) / counted.sum(axis=1)
        return np.asarray(self._criterion.sign * means)
