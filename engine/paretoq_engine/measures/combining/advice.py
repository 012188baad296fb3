"""The best policy of each kind with its held-out figures, the one to recommend, and what each budget buys."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from paretoq_engine.exact.columns import Doubles, Ints
from paretoq_engine.measures.combining.held_out import Question, Scored, cross_validated
from paretoq_engine.measures.combining.noise import Noise
from paretoq_engine.measures.combining.policies import Kind, Policy, results_of
from paretoq_engine.measures.combining.search import Search, Searches
from paretoq_engine.solvers.combining.goals import Goal, Limit
from paretoq_engine.solvers.context import SolverContext

_BUDGETS = 16
_BUDGET_DIGITS = 3
# Figures are sums of doubles, whose last digits mean nothing.
_DIGITS = 10


def rounded(value: float) -> float:
    return float(f"{value:.{_DIGITS}g}") + 0.0


class Miss(NamedTuple):
    limit: Limit
    by: float
    is_beyond_noise: bool


@dataclass(frozen=True, eq=False)
class Alternative:
    policy: Policy
    scored: Scored
    estimate: Doubles
    intervals: Doubles
    misses: Sequence[Miss]
    is_feasible: bool

    @classmethod
    def of(cls, policy: Policy, scored: Scored, noise: Noise, goal: Goal, is_within_limits: bool) -> "Alternative":
        """It is feasible if it is within the limits on the cases that it was found on, and may be so on others."""
        estimate = noise.estimate(scored)
        intervals = noise.intervals(scored)
        misses = []
        for limit in goal.limits:
            value = rounded(float(limit.value))
            by = limit.side * (rounded(estimate[limit.criterion]) - value)
            if by > 0:
                is_beyond_noise = (limit.side * (intervals[limit.criterion] - value) > 0).all()
                misses.append(Miss(limit, by, bool(is_beyond_noise)))
        is_feasible = is_within_limits and not any(miss.is_beyond_noise for miss in misses)
        return cls(policy, scored, estimate, intervals, misses, is_feasible)


class Point(NamedTuple):
    kind: Kind
    budget: float
    estimate: Doubles
    intervals: Doubles


class Adviser:
    def __init__(self, searches: Searches, kinds: Sequence[Kind], goal: Goal, noise: Noise, splits: list[Ints]) -> None:
        self._searches = searches
        self._kinds = kinds
        self._goal = goal
        self._noise = noise
        self._splits = splits

    def alternatives(self, context: SolverContext) -> list[Alternative]:
        search = self._searches.exact()
        found = [search.best(kind, self._goal) for kind in self._kinds]
        questions = [Question(each.policy, self._goal) for each in found]
        held_out = cross_validated(self._searches, questions, self._splits, context.part(0.4, 1))
        return [
            Alternative.of(each.policy, scored, self._noise, self._goal, each.is_within_limits)
            for each, scored in zip(found, held_out, strict=True)
        ]

    def recommended(self, alternatives: Sequence[Alternative]) -> Alternative | None:
        """The simplest that is feasible. A later one takes its place only if it gains beyond noise."""
        objective = self._goal.order[0]
        sign = self._goal.signs[objective]
        comparisons = len(alternatives) - 1
        best = None
        for each in alternatives:
            if not each.is_feasible:
                continue
            if best is None or self._noise.surely_gains(each.scored, best.scored, objective, sign, comparisons):
                best = each
        return best

    def curves(self, criterion: int, context: SolverContext) -> list[Point]:
        """Each kind within a series of limits on one criterion, from the tightest on."""
        search = self._searches.without(np.zeros(self._searches.outcomes.count, np.bool_))
        questions = [question for kind in self._kinds for question in self._at_each_budget(search, kind, criterion)]
        held_out = cross_validated(self._searches, questions, self._splits, context)
        return [
            Point(policy.kind, float(goal.limits[0].value), self._noise.estimate(scored), self._noise.intervals(scored))
            for (policy, goal), scored in zip(questions, held_out, strict=True)
        ]

    def _at_each_budget(self, search: Search, kind: Kind, criterion: int) -> Iterator[Question]:
        """Without the budgets that buy the same as the one before."""
        previous = None
        for budget in self._budgets(search, kind, criterion):
            goal = replace(self._goal, limits=[Limit(criterion, budget, self._goal.signs[criterion])])
            policy = search.best(kind, goal).policy
            if policy != previous:
                yield Question(policy, goal)
            previous = policy

    def _budgets(self, search: Search, kind: Kind, criterion: int) -> list[Fraction]:
        """From what the kind's cheapest policy costs to what its best one does, in numbers that a person would type."""
        thrifty = replace(self._goal, order=list(dict.fromkeys([criterion, *self._goal.order])))
        policies = [search.best(kind, goal).policy for goal in (thrifty, self._goal)]
        first, last = (results_of(policy, self._searches.outcomes)[criterion].mean() for policy in policies)
        spaced = np.geomspace if min(first, last) > 0 else np.linspace
        loosening = Context(_BUDGET_DIGITS, ROUND_CEILING if self._goal.signs[criterion] > 0 else ROUND_FLOOR)
        budgets = spaced(first, last, _BUDGETS).tolist()
        return [Fraction(loosening.create_decimal(repr(rounded(budget)))) for budget in budgets]
