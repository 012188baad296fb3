"""Dominance between chosen rows. The solvers answer the same question for a whole table at once."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np

from paretoq_engine.exact.columns import Doubles, Flags, Ints

_FIRST_LOOK = 1000


def compared(costs: Sequence[Doubles], first: Any, second: Any) -> tuple[Flags, Flags]:
    """Where `first` is better than `second` on some criterion, and where worse. Each is a row, rows or a slice."""
    better = reduce(np.logical_or, (cost[first] < cost[second] for cost in costs))
    worse = reduce(np.logical_or, (cost[first] > cost[second] for cost in costs))
    return better, worse


def above_and_below(costs: Sequence[Doubles], row: int) -> tuple[Ints, Ints]:
    """The rows that dominate this one, and those that it dominates, ascending. The first above is its witness."""
    better, worse = compared(costs, slice(None), row)
    return np.flatnonzero(better & ~worse), np.flatnonzero(worse & ~better)


def first_above(costs: Sequence[Doubles], row: int) -> int:
    """The witness of a row that is dominated. It is mostly among the first rows, so few others are looked at."""
    end = _FIRST_LOOK
    while True:
        better, worse = compared(costs, slice(end), row)
        is_above = better & ~worse
        if is_above.any() or end >= len(costs[0]):
            return int(np.flatnonzero(is_above)[0])
        end *= 8
