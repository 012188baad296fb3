"""Bounds on criteria: who meets them, and who comes nearest."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from paretoq_engine.exact.tables import Table
from paretoq_engine.measures.best_few import best_first
from paretoq_engine.measures.criteria import Criteria, number
from paretoq_engine.solvers.context import Ints
from paretoq_specs.errors import InvalidInput
from paretoq_specs.limits import Limits


class Bound(NamedTuple):
    criterion: int
    value: Fraction
    side: int  # 1 for an upper bound, -1 for a lower one


def bounds_of(constraints: Sequence[dict[str, Any]], criteria: Criteria, limits: Limits) -> list[Bound]:
    """From the field `constraints` of a tool's input."""
    by_constraint = [_bounds(given, criteria, limits, f"/constraints/{at}") for at, given in enumerate(constraints)]
    return [bound for bounds in by_constraint for bound in bounds]


def _bounds(given: dict[str, Any], criteria: Criteria, limits: Limits, pointer: str) -> list[Bound]:
    criterion = criteria.position(given["criterion"], f"{pointer}/criterion")
    bounds = [
        Bound(criterion, number(given[end], limits, f"{pointer}/{end}"), side)
        for end, side in (("min", -1), ("max", 1))
        if end in given
    ]
    if not bounds:
        raise InvalidInput.at(pointer, 'the constraint has no bound; give "min", "max" or both')
    if bounds[0].value > bounds[-1].value:
        raise InvalidInput.at(pointer, '"min" is above "max", so nothing could meet it')
    return bounds


def feasible(table: Table, bounds: Sequence[Bound]) -> Ints:
    meets = np.ones(len(table), bool)
    for criterion, value, side in bounds:
        meets &= table.columns[criterion].compare(value) != side
    return np.flatnonzero(meets)


def misses(table: Table, bounds: Sequence[Bound], row: int) -> list[tuple[int, Fraction]]:
    """Each criterion on which the row breaks a bound, and by how much."""
    gaps = [(criterion, side * (table.columns[criterion].exact(row) - value)) for criterion, value, side in bounds]
    return [(criterion, gap) for criterion, gap in gaps if gap > 0]


def nearest(table: Table, bounds: Sequence[Bound], count: int) -> list[int]:
    """The rows that miss by least, each miss measured against its criterion's range."""
    if not len(table):
        return []
    spans = [high - low or Fraction(1) for low, high in table.bounds()]
    total = np.zeros(len(table))
    for criterion, value, side in bounds:
        total += np.maximum(table.columns[criterion].scaled(value, side * spans[criterion]), 0)
    return best_first(
        -np.log1p(total), count, lambda row: sum(gap / spans[at] for at, gap in misses(table, bounds, row))
    )
