"""Crowding distances of a table's rows, within their fronts."""

import math
from fractions import Fraction
from functools import cache

import numpy as np

from paretoq_engine.exact.columns import CANCELLATION
from paretoq_engine.exact.tables import Table
from paretoq_engine.solvers.context import Doubles, Ints
from paretoq_engine.solvers.dominance.crowding import neighbours
from paretoq_engine.solvers.dominance.points import Points

_CORRECTLY_ROUNDED_CELLS = 400


class Crowding:
    """`distances` has one double a row. `exact` gives one row's without rounding."""

    def __init__(self, table: Table, points: Points, fronts: Ints) -> None:
        self._points = points
        rows = points.first_row
        count = len(points)
        self._cell = cache(lambda criterion, point: table.columns[criterion].exact(int(rows[point])))
        self._criteria = []
        total = np.zeros(count)
        delicate = np.full(count, count * len(table.columns) <= _CORRECTLY_ROUNDED_CELLS)
        self._infinite = np.bincount(fronts)[fronts] <= 2
        for column, places in zip(table.columns, points.grid, strict=True):
            near = neighbours(places, fronts)
            keys = column.keys[rows]
            values = column.doubles[rows]
            varies = keys[near.first] != keys[near.last]
            self._infinite |= varies & ((near.previous == np.arange(count)) | (near.following == np.arange(count)))
            with np.errstate(all="ignore"):
                span = values[near.last] - values[near.first]
                total += np.where(varies, (values[near.following] - values[near.previous]) / span, 0)
                precise = (np.abs(span) > CANCELLATION * np.abs(values) + 1e-290) & np.isfinite(span)
            delicate |= varies & ~precise
            self._criteria.append((near, varies))
        for point in np.flatnonzero(delicate & ~self._infinite).tolist():
            total[point] = float(self.exact(rows[point]))
        self.distances: Doubles = np.zeros(len(table))
        self.distances[rows] = np.where(self._infinite, math.inf, total)

    def exact(self, row: int) -> Fraction | float:
        point = self._points.of_row[row]
        total = Fraction(0)
        if self._points.first_row[point] != row:
            return total
        if self._infinite[point]:
            return math.inf
        for criterion, (near, varies) in enumerate(self._criteria):
            if varies[point]:
                previous, following, first, last = (self._cell(criterion, int(side[point])) for side in near)
                total += (following - previous) / (last - first)
        return total


def spelled(distances: Doubles) -> list[float | str]:
    """JSON has no infinity, so it is written as a string."""
    values: list[float | str] = distances.tolist()
    for at in np.flatnonzero(np.isinf(distances)).tolist():
        values[at] = "Infinity"
    return values
