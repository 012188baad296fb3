"""Drops most dominated rows in a few passes over the columns, before anything is sorted.

A row that dominates much of a sample removes all that it beats on every criterion, for as long as that pays.
"""

from collections.abc import Sequence

import numpy as np

from paretoq_engine.solvers.context import Doubles, Ints

LEAST_ROWS = 2000
_SAMPLE = 256
_LEAST_SHARE = 0.1


def screened(costs: Sequence[Doubles]) -> tuple[Ints | None, Sequence[Doubles]]:
    """Rows that include the whole front, with their costs. None stands for all."""
    rows = None
    least = LEAST_ROWS * (1 if len(costs) > 2 else 4)  # in the plane, a sort is all that it could save
    while len(costs[0]) >= least:
        pivot = _pivot(costs)
        if pivot is None:
            break
        kept = costs[0] <= pivot[0]
        for cost, edge in zip(costs[1:], pivot[1:], strict=True):
            kept |= cost <= edge
        left = kept.nonzero()[0]
        rows = left if rows is None else rows[left]
        before = len(kept)
        costs = [cost.take(left) for cost in costs]
        if len(left) > (1 - _LEAST_SHARE / 2) * before:  # the sample misled
            break
    return rows, costs


def _pivot(costs: Sequence[Doubles]) -> Doubles | None:
    step = len(costs[0]) // _SAMPLE | 1
    sample = np.array([cost[::step] for cost in costs])
    # If the criteria were independent, this would be how much of the sample each row dominates.
    reach = (-sample).argsort().argsort().prod(axis=0, dtype=np.float64)
    pivot: Doubles = sample[:, reach.argmax()]
    return pivot if np.count_nonzero((sample > pivot[:, None]).all(axis=0)) > _LEAST_SHARE * len(reach) else None
