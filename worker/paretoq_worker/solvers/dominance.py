"""Witnesses and front ranks of rows. Picks the algorithm by size."""

import numpy as np

from paretoq_worker.solvers.effort import Effort, Flags, Ints
from paretoq_worker.solvers.points import Points

NO_WITNESS = -1
_UNCOMPILED_POINTS = 5000


def witnesses(points: Points, effort: Effort) -> Ints:
    """For each row, the lowest row that dominates it, or NO_WITNESS."""
    if len(points) <= _UNCOMPILED_POINTS:
        return _witnesses_by_masks(points)[points.of_row]
    from paretoq_worker.solvers.compiled import tiles

    last = len(points.of_row) - 1
    best = tiles.best_dominator(points.grid, last - points.first_row, effort)
    return np.where(best < 0, NO_WITNESS, last - best)[points.of_row]


def on_front(points: Points, effort: Effort) -> Flags:
    """For each row, whether nothing dominates it."""
    if len(points) <= _UNCOMPILED_POINTS:
        return witnesses(points, effort) < 0
    from paretoq_worker.solvers.compiled import tiles

    return (tiles.best_dominator(points.grid, np.zeros(len(points), np.int32), effort) < 0)[points.of_row]


def front_ranks(points: Points, effort: Effort) -> Ints:
    """For each distinct point, its front, counted from 1."""
    if len(points) > _UNCOMPILED_POINTS:
        from paretoq_worker.solvers.compiled import tiles

        return tiles.chain_lengths(points.grid, effort)
    if len(points.grid) == 1 or not len(points):
        return np.asarray(points.grid[0] + 1)
    import moocore

    return np.asarray(moocore.pareto_rank(points.grid.T.astype(np.float64)), np.int32) + 1


def _witnesses_by_masks(points: Points) -> Ints:
    """Python's integers as bit sets: a point's dominators are those before it in every criterion."""
    by_row = np.argsort(points.first_row)
    dominators = [-1] * len(points)
    for places in points.grid[:, by_row]:
        before = 0
        for point in np.argsort(places).tolist():
            dominators[point] &= before
            before |= 1 << point
    lowest = np.array([(mask & -mask).bit_length() - 1 for mask in dominators], np.int64)
    found = np.empty(len(points), np.int32)
    found[by_row] = np.where(lowest < 0, NO_WITNESS, points.first_row[by_row][lowest])
    return found
