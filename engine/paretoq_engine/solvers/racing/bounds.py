"""Upper bounds on how much worse one candidate's mean over the whole pool is than another's, on one criterion."""

from dataclasses import dataclass

import numpy as np

from paretoq_engine.solvers.context import Doubles, Flags, Ints
from paretoq_engine.solvers.racing.checkpoints import Caution
from paretoq_engine.solvers.racing.margins import Moments, hidden_share, score_margin, share_not_run
from paretoq_engine.solvers.racing.sums import PairSums
from paretoq_engine.solvers.racing.tails import Tail

# A result this many typical sizes from its candidate's centre is an outlier.
_OUTLIER = 8.0
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Estimate:
    """The true value is at most `value + margin`."""

    value: Doubles
    margin: Doubles


class Bounds:
    """`first` has each candidate's results at the first checkpoint, which show its centre and its typical size.

    An outlier that speaks for a claim counts only as the one case that it is, and is not taken to recur. That is always
    safe, and keeps it from widening the margin. An outlier that speaks against a claim counts in full.
    """

    def __init__(self, first: Doubles, checkpoints: Ints, risk: float, criteria: int) -> None:
        size = len(first)
        self._checkpoints = checkpoints
        self._pool_size = int(checkpoints[-1])
        self._centres = np.median(first, axis=1)
        self._typical = _typical_sizes(first)
        self._sums = PairSums(size, checkpoints)
        # What each candidate's outliers, so far, take from its mean and add to it.
        self._good_outliers = np.zeros(size)
        self._bad_outliers = np.zeros(size)
        self._presence = np.ones(size)
        self._bad_tail = Tail(self._typical, self._centres >= 0, self._pool_size, risk, size * criteria)
        self._good_tail = Tail(self._typical, self._centres <= 0, self._pool_size, risk, size * criteria)

    def replace(self, candidates: Ints, worst: Doubles, best: Doubles, is_asked: Flags, presence: Doubles) -> None:
        self._presence[candidates] = presence
        centres = self._centres[candidates, None]
        limits = _OUTLIER * self._typical[candidates, None]
        worst = np.where(is_asked, worst - centres, 0)
        best = np.where(is_asked, best - centres, 0)
        own = np.maximum(worst, -limits)
        rival = np.minimum(best, limits)
        self._sums.replace(candidates, own, rival)
        self._good_outliers[candidates] = (own - worst).sum(axis=1) / self._pool_size
        self._bad_outliers[candidates] = (best - rival).sum(axis=1) / self._pool_size
        self._bad_tail.replace(candidates, worst)
        self._good_tail.replace(candidates, -best)

    def means(self, levels: Ints) -> Doubles:
        """Without regard to outliers."""
        sums, _, _ = self._sums.rival.sums(np.arange(len(levels)), levels)
        return np.asarray(self._centres + sums / self._checkpoints[levels])

    def differences(self, levels: Ints, factors: Doubles, ends: Doubles | None, caution: Caution) -> Estimate:
        """Each mean less its rival's times the rival's factor. `ends` are the best and worst that a result can be."""
        moments = self._sums.differences(levels, factors)
        gaps = self._centres[:, None] - factors * self._centres + moments.mean
        presence = np.minimum.outer(self._presence, self._presence)
        if ends is None:
            counts = self._checkpoints[levels]
            reach = np.maximum.outer(self._bad_tail.reaches(), factors * self._good_tail.reaches())
            runaways = np.maximum.outer(self._bad_tail.runaways(counts), factors * self._good_tail.runaways(counts))
            unseen = np.maximum(reach * self._bad_tail.hidden_share(moments.count), runaways)
            margin = self._margin(moments, unseen, presence, caution)
        else:
            margin = self._margin_on_scale(moments, ends[1] - factors * ends[0] - gaps, presence, caution)
        outliers = self._good_outliers[:, None] + factors * self._bad_outliers
        rounding = _ROUNDING * np.maximum.outer(self._typical, self._typical)
        return Estimate(gaps - outliers, margin + rounding)

    def intervals(self, levels: Ints, ends: Doubles | None, caution: Caution) -> tuple[Doubles, Doubles]:
        """The lowest and highest that each candidate's own mean may be."""
        everyone = np.arange(len(levels))
        counts = self._checkpoints[levels]
        sums, squares, cubes = self._sums.rival.sums(everyone, levels)
        downward = Moments.of_sums(counts, -sums, squares, -cubes)
        upward = Moments.of_sums(counts, *self._sums.own.sums(everyone, levels))
        at_best = self._centres - downward.mean
        at_worst = self._centres + upward.mean
        if ends is None:
            below = self._margin_off_scale(downward, self._good_tail, caution)
            above = self._margin_off_scale(upward, self._bad_tail, caution)
        else:
            below = self._margin_on_scale(downward, at_best - ends[0], self._presence, caution)
            above = self._margin_on_scale(upward, ends[1] - at_worst, self._presence, caution)
        return at_best - below + self._bad_outliers, at_worst + above - self._good_outliers

    def unseen_ends(self) -> tuple[Doubles, Doubles]:
        return self._centres - self._good_tail.reaches(), self._centres + self._bad_tail.reaches()

    def _margin_off_scale(self, moments: Moments, tail: Tail, caution: Caution) -> Doubles:
        unseen = np.maximum(tail.reaches() * tail.hidden_share(moments.count), tail.runaways(moments.count))
        return self._margin(moments, unseen, self._presence, caution)

    def _margin_on_scale(self, moments: Moments, room: Doubles, presence: Doubles, caution: Caution) -> Doubles:
        """`room` is how far a single result can lie above the mean so far."""
        room = np.maximum(room, 0)
        unseen = room * hidden_share(moments.count, self._pool_size, caution.surprise)
        if_all_the_rest_were_worst = room * share_not_run(moments.count, self._pool_size, presence)
        return np.minimum(self._margin(moments, unseen, presence, caution), if_all_the_rest_were_worst)

    def _margin(self, moments: Moments, unseen: Doubles, presence: Doubles, caution: Caution) -> Doubles:
        return np.maximum(score_margin(moments, self._pool_size, caution.z, presence), unseen / presence)


def _typical_sizes(first: Doubles) -> Doubles:
    """The median size of a candidate's results that are not 0. One that has none takes the largest of the others."""
    sizes = [np.abs(row[row != 0]) for row in first]
    typical = np.array([np.median(each) if len(each) else 0 for each in sizes])
    return np.where(typical > 0, typical, typical.max() or 1)
