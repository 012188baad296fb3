"""Bounds on means and on their differences, for samples that may be small, skewed, paired or clustered.

A margin is the larger of two. The first is that of a score test: its variance is what the data would have if their
mean lay at the bound, so it grows with their skew and is infinite for too few units. The second is what units of a
kind that never came up could add, which is why ten passes out of ten leave room for failures.
"""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from paretoq_engine.solvers.context import Doubles, Flags, Ints, SolverContext
from paretoq_engine.solvers.noise.samples import FEWEST_UNITS, Sample

# Off a known scale, an unseen unit is taken to lie further out than any seen, the more so the fewer were seen.
_REACH = 2.0
_REACH_IF_FEW = 12.0
_ROUNDING = 1e-13


@dataclass(frozen=True)
class _Spread:
    """Of an estimate: its variance and third moment, and how far above it the furthest unit and the scale's end lie.

    It rests on `count` units, which are worth `draws` independent cases. One case moves it by at least `step`.
    """

    variance: Doubles
    third: Doubles
    furthest: Doubles
    room: Doubles
    count: Doubles
    draws: Doubles
    step: Doubles

    def margin(self, level: float, growth: float = 1) -> Doubles:
        square = NormalDist().inv_cdf(level) ** 2
        count = self.count * growth
        with np.errstate(all="ignore"):
            skew = square * np.where(self.variance > 0, np.maximum(self.third, 0) / self.variance, 0) / growth
            rest = 1 - square / count
            scored = (skew + np.sqrt(skew**2 + 4 * rest * square * self.variance / growth)) / (2 * rest)
            # On a scale it is a case that may be unseen. Off one, only the units show how far out that may lie.
            chances = np.where(np.isfinite(self.room), self.draws * growth, count)
            unseen = self.reach(level, growth) * (1 - level ** (1 / chances))
            margin = np.maximum(scored + self.step / growth, unseen) + _ROUNDING
        return np.minimum(np.where((rest > 0) & (count > FEWEST_UNITS - 0.5), margin, np.inf), self.room)

    def reach(self, level: float, growth: float = 1) -> Doubles:
        """How far above the estimate an unseen result is taken to lie."""
        beyond_the_seen = self.furthest * (_REACH - _REACH_IF_FEW * np.log(level) / (self.count * growth))
        return np.where(np.isfinite(self.room), self.room, beyond_the_seen)


class Means:
    def __init__(self, sample: Sample, context: SolverContext) -> None:
        self._sample = sample
        size = len(sample.estimates)
        width = int(sample.units.max()) + 1
        keys, cell = np.unique(sample.owners * width + sample.units, return_inverse=True)
        self._owners, units = np.divmod(keys, width)
        self._shares = np.bincount(cell, sample.weights)
        pulls = np.bincount(cell, sample.weights * (sample.values - sample.estimates[sample.owners]))
        self._deviations = pulls / self._shares
        # A unit draws the estimate towards itself, and so looks nearer than it is.
        self._pulls = pulls / np.sqrt(np.maximum(1 - self._shares, 1e-9))
        self.counts = 1 / np.bincount(self._owners, self._shares**2)
        self._own = self._moments(np.ones(len(keys), bool))
        self.variances = self._own[0]
        case_counts, self._draws = self._independent_cases()
        self._steps = (sample.highest - sample.lowest) / case_counts if sample.two_valued else np.zeros(size)

        shared = np.bincount(units)[units] > 1
        variance, third, above, below = self._moments(~shared)
        _, places = np.unique(units[shared], return_inverse=True)
        shared_variance, shared_third, shared_furthest, shift = self._together(shared, places, context)
        self.pair_variances = shared_variance + variance[:, None] + variance
        furthest = np.maximum(shared_furthest, np.maximum.outer(above, below))
        gaps = np.subtract.outer(sample.estimates, sample.estimates)
        self._gaps = gaps + np.maximum(shift, 0)
        sizes = np.bincount(sample.owners, sample.weights * np.abs(sample.values))
        usual = np.maximum.outer(sizes, sizes)
        # Two that never differed may yet: by their gap, or if they have none, by the size of a usual result.
        if_never_apart = np.where(np.abs(gaps) > _ROUNDING, np.abs(gaps), usual)
        self._pairs = _Spread(
            variance=self.pair_variances,
            third=shared_third + third[:, None] - third,
            furthest=np.where(furthest > _ROUNDING, furthest, if_never_apart),
            room=np.maximum(np.subtract.outer(sample.highest, sample.lowest) - self._gaps, 0),
            count=np.minimum.outer(self.counts, self.counts),
            draws=np.minimum.outer(self._draws, self._draws),
            step=np.maximum.outer(self._steps, self._steps),
        )

    def differences(self, level: float, growth: float = 1) -> Doubles:
        return np.asarray(self._gaps + self._pairs.margin(level, growth))

    def reaches(self, level: float) -> Doubles:
        return self._pairs.reach(level)

    def _independent_cases(self) -> tuple[Doubles, Doubles]:
        """How many cases each candidate has, and how many independent ones they are worth, by its design effect."""
        sample = self._sample
        if sample.cases is None or np.array_equal(sample.cases, sample.units):
            return self.counts, self.counts
        width = int(sample.cases.max()) + 1
        keys, cell = np.unique(sample.owners * width + sample.cases, return_inverse=True)
        owners = keys // width
        cases = 1 / np.bincount(owners, np.bincount(cell, sample.weights) ** 2)
        pulls = np.bincount(cell, sample.weights * (sample.values - sample.estimates[sample.owners]))
        if_independent = np.bincount(owners, pulls**2)
        # Results that never vary say nothing of how alike a unit's cases are, so each unit counts once.
        worth = cases * if_independent / np.maximum(self.variances, _ROUNDING**2)
        return cases, np.clip(
            np.where(if_independent > _ROUNDING**2, worth, 0), self.counts, np.maximum(cases, self.counts)
        )

    def intervals(self, level: float) -> tuple[Doubles, Doubles]:
        sample = self._sample
        variance, third, above, below = self._own
        ends = []
        for sign, furthest, end in ((-1, below, sample.lowest), (1, above, sample.highest)):
            room = np.abs(end - sample.estimates)
            spread = _Spread(variance, sign * third, furthest, room, self.counts, self._draws, self._steps / 2)
            margin = spread.margin(level)
            if np.isfinite(room).all():
                margin = np.minimum(margin, self._wilson(room, level))
            ends.append(sample.estimates + sign * margin)
        return ends[0], ends[1]

    def _wilson(self, room: Doubles, level: float) -> Doubles:
        """With a correction for continuity. Nothing on a scale varies more than pass or fail does."""
        span = self._sample.highest - self._sample.lowest
        square = NormalDist().inv_cdf(level) ** 2 / self.counts
        start = np.minimum(1 - room / span + 0.5 / self.counts, 1)
        end = (start + square / 2 + np.sqrt(square * start * (1 - start) + square**2 / 4)) / (1 + square)
        return np.asarray(np.maximum(room - (1 - end) * span, 0))

    def _moments(self, cells: Flags) -> Doubles:
        """By candidate: the variance, the third moment, and the furthest unit above and below."""
        found = np.zeros((4, len(self.counts)))
        owners = self._owners[cells]
        np.add.at(found[0], owners, self._pulls[cells] ** 2)
        np.add.at(found[1], owners, self._pulls[cells] ** 3)
        np.maximum.at(found[2], owners, self._deviations[cells])
        np.maximum.at(found[3], owners, -self._deviations[cells])
        return found

    def _together(self, shared: Flags, places: Ints, context: SolverContext) -> Doubles:
        """By pair, over the units that several ran: the variance, the third moment, the furthest unit, and a shift.

        The shift is how far the pair's difference on the units that both ran lies from that on all of them. A bound
        allows for it, so that a candidate gains nothing by missing the hard cases.
        """
        size = len(self.counts)
        pulls, deviations, shares = tables = np.zeros((3, size, int(places.max(initial=0)) + 1))
        tables[:, self._owners[shared], places] = self._pulls[shared], self._deviations[shared], self._shares[shared]
        found = np.zeros((4, size, size))

        def fill(one: int) -> None:
            apart = pulls[one] - pulls[one:]
            spread = deviations[one] - deviations[one:]
            squares = apart * apart
            both = np.maximum(shares[one], shares[one:]) * (shares[one] * shares[one:] > 0)
            common = both.sum(axis=1)
            third = (squares * apart).sum(axis=1)
            shift = np.where(common >= 0.5, (both * spread).sum(axis=1) / np.maximum(common, 0.5), 0)
            variance = squares.sum(axis=1)
            found[:, one, one:] = variance, third, spread.max(axis=1), shift
            found[:, one:, one] = variance, -third, -spread.min(axis=1), -shift

        context.map(fill, range(size))
        return found
