"""Bounds on criteria: who meets them, and who comes nearest."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from paretoq_engine.exact.tables import Table
from paretoq_engine.measures.best_few import best_first
from paretoq_engine.solvers.context import Ints


class Bound(NamedTuple):
    criterion: int
    value: Fraction
    side: int  # 1 for an upper bound, -1 for a lower one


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
