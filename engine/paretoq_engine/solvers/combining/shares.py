"""The best shares of each group's traffic: a linear programme, solved by the simplex method in fractions.

As in Dantzig and Wolfe's decomposition, the unknowns are the weights of *assignments*, which give each group wholly to
one candidate. There are too many to list, but the best at given prices of the limits is found group by group.
So the basis has one row for each limit, and one that makes the weights add up to 1. A mixture is the case of one group.

A cost is a list, and lists compare from the left: first the miss of the limits, and then each criterion in its order.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from paretoq_engine.solvers.combining.goals import Goal, Numbers
from paretoq_engine.solvers.context import Ints

Vector = list[Fraction]


class Shares(NamedTuple):
    """For each group, its candidates' shares. None of them is 0."""

    by_group: list[dict[int, Fraction]]
    is_within_limits: bool


@dataclass(frozen=True)
class _Variable:
    """An assignment's weight. With no assignment, it is the room left under a limit, or its miss."""

    column: Vector
    cost: Vector
    assignment: Ints | None = None


def best_shares(parts: Numbers, goal: Goal) -> Shares:
    """`parts` is by criterion, group and candidate: what it adds to the mean if the candidate gets that group."""
    programme = _Programme(parts, goal)
    basis = programme.first_basis()
    while True:
        prices = basis.prices()
        entering = next((each for each in programme.offers(prices) if _improves(each, prices)), None)
        if entering is None:
            return basis.shares(parts.shape[1])
        basis.admit(entering)


def _dot(left: Sequence[Fraction], right: Sequence[Fraction]) -> Fraction:
    return sum((one * other for one, other in zip(left, right, strict=True) if one and other), Fraction(0))


def _improves(variable: _Variable, prices: Sequence[Vector]) -> bool:
    for cost, by_row in zip(variable.cost, prices, strict=True):
        worth = _dot(by_row, variable.column)
        if cost != worth:
            return cost < worth
    return False


class _Basis:
    """Each row has its variable's value, and then that row of the basis's inverse."""

    def __init__(self, variables: list[_Variable], values: Vector) -> None:
        self._variables = variables
        self._rows = [[value, *variable.column] for value, variable in zip(values, variables, strict=True)]

    def prices(self) -> list[Vector]:
        """By entry of a cost, and then by row."""
        _, *inverse_columns = zip(*self._rows, strict=True)
        costs = zip(*(variable.cost for variable in self._variables), strict=True)
        return [[_dot(entry, column) for column in inverse_columns] for entry in costs]

    def admit(self, variable: _Variable) -> None:
        """Whole rows are compared to pick the one that leaves, which keeps the method from going in circles."""
        steps = [_dot(row[1:], variable.column) for row in self._rows]
        ratios = {at: [cell / step for cell in self._rows[at]] for at, step in enumerate(steps) if step > 0}
        leaving = min(ratios, key=ratios.__getitem__)
        pivot = ratios[leaving]
        for at, step in enumerate(steps):
            self._rows[at] = [cell - step * other for cell, other in zip(self._rows[at], pivot, strict=True)]
        self._rows[leaving] = pivot
        self._variables[leaving] = variable

    def shares(self, groups: int) -> Shares:
        by_group: list[dict[int, Fraction]] = [{} for _ in range(groups)]
        used = [(variable, row[0]) for variable, row in zip(self._variables, self._rows, strict=True) if row[0]]
        for variable, weight in used:
            if variable.assignment is not None:
                for shares, candidate in zip(by_group, variable.assignment.tolist(), strict=True):
                    shares[candidate] = shares.get(candidate, 0) + weight
        return Shares(by_group, not any(variable.cost[0] for variable, _ in used))


class _Programme:
    """A limit's row is measured from a first assignment, and signed so that the first basis is the identity."""

    def __init__(self, parts: Numbers, goal: Goal) -> None:
        self._parts = parts
        self._goal = goal
        # Doubles find a good assignment sooner. Exact numbers are needed only to be sure that none is left.
        self._tables = [parts.astype(np.float64), parts] if parts.dtype == object else [parts]
        objective = goal.order[0]
        self._start = (goal.signs[objective] * self._tables[0][objective]).argmin(axis=1)
        self._start_means = self._means(self._start)
        self._gaps = [limit.value - self._start_means[limit.criterion] for limit in goal.limits]
        self._turns = [1 if gap >= 0 else -1 for gap in self._gaps]
        self._slacks = [self._slack(row, is_miss) for row in range(len(goal.limits)) for is_miss in (False, True)]

    def _means(self, assignment: Ints) -> Vector:
        chosen = self._parts[:, np.arange(len(assignment)), assignment]
        return list(map(Fraction, chosen.sum(axis=1).tolist()))

    def _weight_of(self, assignment: Ints) -> _Variable:
        means = self._means(assignment)
        column = [Fraction(1)]
        for (criterion, _, _), turn in zip(self._goal.limits, self._turns, strict=True):
            column.append(turn * (means[criterion] - self._start_means[criterion]))
        cost = [self._goal.signs[criterion] * means[criterion] for criterion in self._goal.order]
        return _Variable(column, [Fraction(0), *cost], assignment)

    def _slack(self, row: int, is_miss: bool) -> _Variable:
        limit = self._goal.limits[row]
        column = [Fraction(0)] * (1 + len(self._goal.limits))
        column[1 + row] = Fraction(self._turns[row] * limit.side * (-1 if is_miss else 1))
        return _Variable(column, [is_miss / limit.size, *[Fraction(0)] * len(self._goal.order)])

    def first_basis(self) -> _Basis:
        slacks = [each for each in self._slacks if max(each.column) > 0]
        return _Basis([self._weight_of(self._start), *slacks], [Fraction(1), *map(abs, self._gaps)])

    def offers(self, prices: Sequence[Vector]) -> Iterator[_Variable]:
        """If any variable would improve the basis, one of these does."""
        yield from self._slacks
        factors = self._factors(prices)
        for table in self._tables:
            yield self._weight_of(_cheapest(table, factors.astype(table.dtype)))

    def _factors(self, prices: Sequence[Vector]) -> Numbers:
        """By entry of a cost and criterion: what one unit of it costs an assignment at these prices."""
        factors = np.zeros((len(prices), len(self._parts)), object)
        for entry, criterion in enumerate(self._goal.order, 1):
            factors[entry, criterion] = self._goal.signs[criterion]
        for row, (limit, turn) in enumerate(zip(self._goal.limits, self._turns, strict=True), 1):
            factors[:, limit.criterion] -= [turn * by_row[row] for by_row in prices]
        return factors


def _cheapest(parts: Numbers, factors: Numbers) -> Ints:
    is_running = np.ones(parts.shape[1:], np.bool_)
    for by_criterion in factors:
        if by_criterion.any():
            costs = sum(by_criterion[at] * parts[at] for at in np.flatnonzero(by_criterion))
            least = np.where(is_running, costs, np.inf).min(axis=1, keepdims=True)
            is_running &= costs == least
            if is_running.sum() == len(is_running):
                break
    return np.asarray(is_running.argmax(axis=1))
