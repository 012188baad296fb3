"""Witnesses and front ranks of rows. Picks the algorithm by size and shape."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from paretoq_engine.solvers.context import Doubles, Flags, Ints, SolverContext
from paretoq_engine.solvers.dominance import sieve
from paretoq_engine.solvers.dominance.points import WORTH_PACKING, Points, dense_ranks, points_of, sorting, stable_order
from paretoq_engine.solvers.dominance.screening import screened

NO_WITNESS = -1
_UNCOMPILED_POINTS = 5000
_WORTH_KERNELS = 300
# Loading a kernel takes far longer than a small table does, so only a large one ever causes that. Once a sweep is
# loaded, small tables of its width use it too. No answer depends on this.
_widths_swept: set[int] = set()


def witnesses_of_rows(costs: Sequence[Doubles], context: SolverContext) -> Ints:
    """For each row, the lowest row that dominates it, or NO_WITNESS."""
    found, left, their_costs = sieve.sifted(costs)
    points = points_of(their_costs, context)
    among_left = _witnesses_unsifted(points, context)
    found[left] = np.where(among_left < 0, NO_WITNESS, left[among_left])
    return found


def witnesses(points: Points, context: SolverContext) -> Ints:
    """The same for rows that are on a grid already."""
    by_row = stable_order(points.first_row)
    first = witnesses_of_rows(list(points.grid.take(by_row, axis=1).astype(np.float64)), context)
    return _in_rows(points, by_row, first)


def _in_rows(points: Points, by_row: Ints, first: Ints) -> Ints:
    """`first` has each point's first dominator, with the points counted in the order `by_row`."""
    found = np.empty(len(points), np.int32)
    found[by_row] = np.where(first < 0, NO_WITNESS, points.first_row[by_row][first])
    return found[points.of_row]


def _witnesses_unsifted(points: Points, context: SolverContext) -> Ints:
    if len(points) <= _UNCOMPILED_POINTS:
        by_row = stable_order(points.first_row)
        return _in_rows(points, by_row, _first_dominators_by_masks(points.grid.take(by_row, axis=1)))
    from paretoq_engine.solvers.dominance import tiles

    last = len(points.of_row) - 1
    best = tiles.best_dominator(points.grid, last - points.first_row, context)
    return np.where(best < 0, NO_WITNESS, last - best)[points.of_row]


def on_front(costs: Sequence[Doubles], context: SolverContext) -> Flags:
    """For each row, whether nothing dominates it."""
    rows, left = screened(costs)
    if rows is None:
        return _on_front(costs, context)
    flags = np.zeros(len(costs[0]), np.bool_)
    flags[rows] = _on_front(left, context)
    return flags


def _on_front(costs: Sequence[Doubles], context: SolverContext) -> Flags:
    if len(costs) == 1 or not len(costs[0]):
        return np.asarray(costs[0] == costs[0].min(initial=np.inf))
    if len(costs) == 2:
        return _on_front_in_plane(costs[0], costs[1])
    if _goes_to_moocore(costs):
        import moocore

        return _presorted(partial(moocore.is_nondominated, keep_weakly=True), costs)
    found = _swept_ranks(costs, 1, context)
    if found is not None:
        return np.asarray(found == 1)
    from paretoq_engine.solvers.dominance import tiles

    points = points_of(costs, context)
    return (tiles.best_dominator(points.grid, None, context) < 0)[points.of_row]


def _on_front_in_plane(xs: Doubles, ys: Doubles) -> Flags:
    order, ordered = sorting(xs)
    ys = ys.take(order)
    flags = np.empty(len(xs), np.bool_)
    least = np.minimum.accumulate(ys)
    leads = np.empty(len(xs), np.bool_)
    leads[0] = True
    ties = ordered[1:] == ordered[:-1]
    if ties.any():
        # Of the rows that share an x, those lead that have its least y, if no smaller x has as little.
        firsts = np.append(True, ~ties)
        so_far = least[np.append(~ties, True)]
        runs = firsts.cumsum() - 1
        leads = (ys == so_far[runs]) & (ys < np.append(np.inf, so_far)[runs])
    else:
        np.less(ys[1:], least[:-1], out=leads[1:])
    flags[order] = leads
    return flags


def front_ranks(costs: Sequence[Doubles], context: SolverContext) -> Ints:
    """For each row, its front, counted from 1."""
    if len(costs) == 1 or not len(costs[0]):
        return dense_ranks(costs[0])[0] + 1
    if _goes_to_moocore(costs):
        import moocore

        ranks: Ints = _presorted(moocore.pareto_rank, costs)
        ranks += 1
        return ranks
    found = _swept_ranks(costs, len(costs[0]), context)
    if found is not None:
        return found
    from paretoq_engine.solvers.dominance import tiles

    points = points_of(costs, context)
    return tiles.chain_lengths(points.grid, context)[points.of_row]


def _goes_to_moocore(costs: Sequence[Doubles]) -> bool:
    return len(costs[0]) <= (_WORTH_KERNELS if len(costs) in _widths_swept else _UNCOMPILED_POINTS)


def _swept_ranks(costs: Sequence[Doubles], most: int, context: SolverContext) -> Ints | None:
    if len(costs) > 3:
        return None
    from paretoq_engine.solvers.dominance import sweep

    found = sweep.ranks(costs, most, context)
    _widths_swept.add(len(costs))
    return found


def _presorted(function: Callable[[Doubles], NDArray[Any]], costs: Sequence[Doubles]) -> NDArray[Any]:
    """moocore starts with a sort, which costs it far less on rows that are in order already."""
    if len(costs[0]) < WORTH_PACKING:
        return function(np.asarray(costs).T)
    order = sorting(costs[-1 if len(costs) <= 3 else 0])[0]
    found = function(np.asarray(costs).take(order, axis=1).T)
    answers = np.empty_like(found)
    answers[order] = found
    return answers


def _first_dominators_by_masks(grid: Ints) -> Ints:
    """Python's integers as bit sets: a point's dominators are those before it in every criterion."""
    dominators = [-1] * grid.shape[1]
    for places in grid:
        before = 0
        for point in np.argsort(places).tolist():
            dominators[point] &= before
            before |= 1 << point
    return np.array([(mask & -mask).bit_length() - 1 for mask in dominators], np.int64)
