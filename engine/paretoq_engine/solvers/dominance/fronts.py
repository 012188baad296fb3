"""Witnesses and front ranks of rows. Picks the algorithm by size and shape."""

import numpy as np

from paretoq_engine.solvers.dominance import sieve
from paretoq_engine.solvers.dominance.points import Points, stable_order
from paretoq_engine.solvers.effort import Effort, Flags, Ints

NO_WITNESS = -1
_UNCOMPILED_POINTS = 5000


def witnesses(points: Points, effort: Effort) -> Ints:
    """For each row, the lowest row that dominates it, or NO_WITNESS."""
    if (found := _uncompiled_witnesses(points)) is not None:
        return found
    from paretoq_engine.solvers.dominance import tiles

    last = len(points.of_row) - 1
    best = tiles.best_dominator(points.grid, last - points.first_row, effort)
    return np.where(best < 0, NO_WITNESS, last - best)[points.of_row]


def on_front(points: Points, effort: Effort) -> Flags:
    """For each row, whether nothing dominates it."""
    if (found := _uncompiled_witnesses(points)) is not None:
        return found < 0
    from paretoq_engine.solvers.dominance import tiles

    return (tiles.best_dominator(points.grid, np.zeros(len(points), np.int32), effort) < 0)[points.of_row]


def front_ranks(points: Points, effort: Effort) -> Ints:
    """For each distinct point, its front, counted from 1."""
    if len(points) > _UNCOMPILED_POINTS:
        from paretoq_engine.solvers.dominance import tiles

        return tiles.chain_lengths(points.grid, effort)
    if len(points.grid) == 1 or not len(points):
        return np.asarray(points.grid[0] + 1)
    import moocore

    return np.asarray(moocore.pareto_rank(points.grid.T.astype(np.float64)), np.int32) + 1


def _uncompiled_witnesses(points: Points) -> Ints | None:
    by_row = stable_order(points.first_row)
    search = _first_dominators_by_masks if len(points) <= _UNCOMPILED_POINTS else sieve.first_dominators
    first = search(points.grid.take(by_row, axis=1))
    if first is None:
        return None
    found = np.empty(len(points), np.int32)
    found[by_row] = np.where(first < 0, NO_WITNESS, points.first_row[by_row][first])
    return found[points.of_row]


def _first_dominators_by_masks(grid: Ints) -> Ints:
    """Python's integers as bit sets: a point's dominators are those before it in every criterion."""
    dominators = [-1] * grid.shape[1]
    for places in grid:
        before = 0
        for point in np.argsort(places).tolist():
            dominators[point] &= before
            before |= 1 << point
    return np.array([(mask & -mask).bit_length() - 1 for mask in dominators], np.int64)
