"""Front ranks for two or three criteria, taking the rows in order of the first.

A row's front is the first that does not dominate it, found by bisection (Jensen, "Reducing the run-time complexity of
multiobjective EAs", 2003). In the plane a front is known by its least second cost; in space, by a staircase in a sorted
array. Cost: O(n log^2 n), and the moves within those arrays, which are counted.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from paretoq_engine.solvers.context import Doubles, Ints, SolverContext
from paretoq_engine.solvers.dominance.points import points_of, sorting
from paretoq_engine.solvers.kernels import inlined, kernel

_MOVES_A_ROW = 2000
_START, _SIZE, _ROOM = range(3)


def ranks(costs: Sequence[Doubles], most: int, context: SolverContext) -> Ints | None:
    """Counted from 1, and any past `most` may be given as one more than that. None if the staircases grow too long."""
    order, firsts = sorting(costs[0])
    of_row = None
    if (firsts[1:] == firsts[:-1]).any():  # on the grid there are no ties
        points = points_of(costs, context)
        costs = list(points.grid.astype(np.float64))
        of_row = points.of_row
        order = sorting(costs[0])[0]
    others = [cost.take(order) for cost in costs[1:]]
    found = np.empty(len(order), np.int32)
    if len(others) == 1:
        _in_plane(others[0], order, found)
    elif not _in_space(others[0], others[1], order, found, most, _MOVES_A_ROW * len(order)):
        return None
    return found if of_row is None else found[of_row]


@inlined
def _not_above(values: Doubles, start: int, count: int, value: float) -> int:
    """How many of an ascending run are not above `value`. It narrows by quarters, with no branch to mispredict."""
    at = start
    while count > 3:
        quarter = count >> 2
        passed = 0
        for step in (1, 2, 3):
            passed += values[np.uint64(at + step * quarter - 1)] <= value
        at += passed * quarter
        count -= 3 * quarter
    passed = 0
    for step in range(count):
        passed += values[np.uint64(at + step)] <= value
    return at - start + passed


@kernel
def _in_plane(ys: Doubles, order: Ints, found: Ints) -> None:
    least = np.empty(len(ys))
    fronts = 0
    for at in range(len(ys)):
        front = _not_above(least, 0, fronts, ys[at])
        least[front] = ys[at]
        fronts = max(fronts, front + 1)
        found[order[at]] = front + 1


@kernel
def _in_space(ys: Doubles, zs: Doubles, order: Ints, found: Ints, most: int, moves: int) -> bool:
    """Each staircase has rising y and falling z. A full one moves to twice the room at the end of the pool."""
    stairs = np.empty((min(most, len(ys)), 3), np.int64)
    fronts = 0
    used = 0
    pool_y = np.empty(4 * len(ys))
    pool_z = np.empty(4 * len(ys))
    for at in range(len(ys)):
        y = ys[at]
        z = zs[at]
        front = 0
        beyond = fronts
        place = 0
        while front < beyond:
            middle = (front + beyond) >> 1
            below = _not_above(pool_y, stairs[middle, _START], stairs[middle, _SIZE], y)
            if below and pool_z[stairs[middle, _START] + below - 1] <= z:
                front = middle + 1
            else:
                beyond = middle
                place = below
        found[order[at]] = front + 1
        if front == most:
            continue
        if front == fronts:
            stairs[front, _START] = used
            stairs[front, _SIZE] = 0
            stairs[front, _ROOM] = 1
            fronts += 1
            used += 1
        start = stairs[front, _START]
        size = stairs[front, _SIZE]
        end = place
        while end < size and pool_z[start + end] >= z:
            end += 1
        if end == place and size == stairs[front, _ROOM]:
            _copy(pool_y, pool_z, start, used, size)
            start = used
            used += 2 * size
            stairs[front, _START] = start
            stairs[front, _ROOM] = 2 * size
        if end != place + 1:
            _copy(pool_y, pool_z, start + end, start + place + 1, size - end)
            moves -= size - end
            if moves < 0:
                return False
        pool_y[start + place] = y
        pool_z[start + place] = z
        stairs[front, _SIZE] = size + 1 - (end - place)
    return True


@intrinsic  # type: ignore[untyped-decorator]
def _move(_: Any, values: Any, source: Any, target: Any, count: Any) -> Any:
    """memmove within an array of doubles, which a loop over one array is not compiled to."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        cgutils.raw_memmove(
            builder, builder.gep(data, [arguments[2]]), builder.gep(data, [arguments[1]]), arguments[3], 8
        )

    return types.void(values, types.int64, types.int64, types.int64), generate


@inlined
def _copy(ys: Doubles, zs: Doubles, source: int, target: int, count: int) -> None:
    _move(ys, source, target, count)
    _move(zs, source, target, count)
