"""The best policy of a kind: exactly on all the cases, and in doubles on all but those of one fold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from paretoq_engine.exact.columns import Doubles, Flags, Ints
from paretoq_engine.measures.combining.outcomes import Outcomes
from paretoq_engine.measures.combining.policies import Cascade, Kind, Policy, Routing
from paretoq_engine.solvers.combining import cascades
from paretoq_engine.solvers.combining.goals import Goal, Numbers, best_of
from paretoq_engine.solvers.combining.shares import best_shares
from paretoq_engine.solvers.combining.shrinking import prior_cases, shrunk_parts, squared_deviations

# A sum of doubles that is within this share of a limit may truly be at it, as a list price often is.
_ROUNDING = Fraction(1, 10**12)


class Found(NamedTuple):
    """If no policy of the kind is within the limits, it is the one that comes nearest."""

    policy: Policy
    is_within_limits: bool


@dataclass(frozen=True, eq=False)
class Totals:
    """Sums over some cases, from which a search can be made. All but `counts` are by criterion first."""

    counts: Ints
    by_group: Doubles
    squares: Doubles
    by_cascade: Doubles

    @classmethod
    def of(cls, outcomes: Outcomes, groups: int, has_cascades: bool) -> "Totals":
        by_cascade = np.zeros(0)
        if has_cascades:
            chances = outcomes.escalating / outcomes.certain
            by_criterion = zip(outcomes.values, outcomes.kept, strict=True)
            by_cascade = np.array([cascades.totals_of(values, kept, chances) for values, kept in by_criterion])
        counts = np.bincount(outcomes.groups, minlength=groups)
        by_group = _sums_by_group(outcomes.values, outcomes.groups, groups)
        return cls(counts, by_group, squared_deviations(outcomes.values), by_cascade)

    def without(self, part: "Totals") -> "Totals":
        return Totals(
            self.counts - part.counts,
            self.by_group - part.by_group,
            self.squares - part.squares,
            self.by_cascade - part.by_cascade,
        )

    def priors(self) -> list[int | None]:
        seen = np.flatnonzero(self.counts)
        by_criterion = zip(self.by_group, self.squares.tolist(), strict=True)
        return [prior_cases(sums[seen], self.counts[seen], squares) for sums, squares in by_criterion]


def _sums_by_group(values: Numbers, groups: Ints, count: int) -> Numbers:
    """From values by criterion, candidate and case to sums by criterion, group and candidate."""
    sums = np.zeros((count, *values.shape[:2]), values.dtype)
    np.add.at(sums, groups, values.transpose(2, 0, 1))
    return sums.transpose(1, 0, 2)


@dataclass(frozen=True, eq=False)
class Search:
    """`by_group` has sums of results, and `by_cascade` has totals that `divisors` turn into means."""

    counts: Ints
    by_group: Numbers
    priors: Sequence[int | None]
    by_cascade: Numbers
    divisors: Sequence[int]

    def best(self, kind: Kind, goal: Goal) -> Found:
        if self.by_group.dtype != object:
            goal = _with_room_for_rounding(goal)
        if kind == "cascade":
            best = best_of(self.by_cascade, self.divisors, goal)
            return Found(Cascade(cascades.steps_at(best.place, self.by_group.shape[2])), best.is_within_limits)
        if kind == "single":
            best = best_of(self._means, [1] * len(self._means), goal)
            return Found(Routing(kind, {best.place: Fraction(1)}), best.is_within_limits)
        [default], is_within_limits = best_shares(self._means[:, None], goal)
        if kind == "mixture":
            return Found(Routing(kind, default), is_within_limits)
        shares, is_within_limits = best_shares(self._parts, goal)
        routes = dict(zip(np.flatnonzero(self.counts).tolist(), shares, strict=True))
        return Found(Routing(kind, default, routes), is_within_limits)

    @cached_property
    def _means(self) -> Numbers:
        return np.asarray(self.by_group.sum(axis=1) / int(self.counts.sum()))

    @cached_property
    def _parts(self) -> Numbers:
        seen = np.flatnonzero(self.counts)
        by_criterion = zip(self.by_group, self.priors, strict=True)
        return np.array([shrunk_parts(sums[seen], self.counts[seen], prior) for sums, prior in by_criterion])


def _with_room_for_rounding(goal: Goal) -> Goal:
    limits = [each._replace(value=each.value + each.side * each.size * _ROUNDING) for each in goal.limits]
    return replace(goal, limits=limits)


class Searches:
    """Makes the search on all the cases, and those that leave some out."""

    def __init__(self, outcomes: Outcomes, kinds: Sequence[Kind]) -> None:
        self.outcomes = outcomes
        self._groups = int(outcomes.groups.max()) + 1
        self._has_cascades = "cascade" in kinds
        self.totals = Totals.of(outcomes, self._groups, self._has_cascades)

    def without(self, cases: Flags) -> Search:
        totals = self.totals.without(Totals.of(self.outcomes.on(cases), self._groups, self._has_cascades))
        divisors = [int(totals.counts.sum())] * len(totals.by_group)
        return Search(totals.counts, totals.by_group, totals.priors(), totals.by_cascade, divisors)

    def exact(self) -> Search:
        outcomes = self.outcomes
        units = np.array([Fraction(1, each) for each in outcomes.denominators])
        by_group = _sums_by_group(outcomes.whole, outcomes.groups, self._groups) * units[:, None, None]
        by_cascade = [
            cascades.exact_totals_of(values, kept, outcomes.escalating, outcomes.certain)
            for values, kept in zip(outcomes.whole, outcomes.whole_kept, strict=True)
            if self._has_cascades
        ]
        divisors = [each * outcomes.count * outcomes.certain**2 for each in outcomes.denominators]
        return Search(self.totals.counts, by_group, self.totals.priors(), np.array(by_cascade), divisors)
