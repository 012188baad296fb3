"""Hypervolume in three dimensions: a sweep that keeps the two-dimensional front so far as a staircase.

Beume, Fonseca, Lopez-Ibanez, Paquete and Vahrenhold, "On the complexity of computing the hypervolume indicator",
2009. Their balanced tree is replaced by a 64-way tree of bits over the ranks. Every term added is positive.

Cost: O(n log n), nearly all of it two sorts.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from paretoq_engine.solvers.context import Doubles, Ints, SolverContext
from paretoq_engine.solvers.dominance.points import sorting
from paretoq_engine.solvers.kernels import kernel

_LEVELS = 6


def volume(gains: Doubles, context: SolverContext) -> float:
    """`gains` has three rows of positive numbers; each point's box reaches from the origin to it."""
    x, y, z = gains
    (by_x, xs), (by_z, zs) = SolverContext(context.threads if len(x) > 50_000 else 1).map(sorting, [x, z])
    count = len(x)
    places = np.empty(count, np.int32)
    places[by_x] = np.arange(1, count + 1, dtype=np.int32)
    steps = np.empty((count + 2, 2))
    steps[0] = (0, np.inf)
    steps[-1] = (np.inf, 0)
    steps[1:-1, 0] = xs
    steps[1:-1, 1] = y[by_x]
    present = np.zeros((_LEVELS, count // 64 + 3), np.int64)
    return _sweep(steps, places[by_z], zs.astype(np.float64, copy=False), present, np.zeros(count + 2, np.int32))


@kernel
def _insert(present: Ints, place: int | np.int64) -> None:
    for level in range(_LEVELS):
        present[level, place >> 6] |= 1 << (place & 63)
        place >>= 6


@kernel
def _sweep(steps: Doubles, places: Ints, heights: Doubles, present: Ints, before: Ints) -> float:
    _insert(present, len(steps) - 1)
    total = 0.0
    for turn in range(len(places) - 1, -1, -1):
        place = np.int64(places[turn])
        after = place
        level = 0
        bits = present[0, after >> 6] >> (after & 63)
        while bits == 0:
            after = (after >> 6) + 1
            level += 1
            bits = present[level, after >> 6] >> (after & 63)
        after += trailing_zeros(bits)
        for lower in range(level - 1, -1, -1):
            after = after << 6 | trailing_zeros(present[lower, after])
        right = steps[place, 0]
        top = steps[place, 1]
        ground = steps[after, 1]
        if ground >= top:
            continue
        area = 0.0
        left = before[after]
        while True:
            area += (right - steps[left, 0]) * (top - ground)
            if steps[left, 1] > top:
                break
            right = steps[left, 0]
            ground = steps[left, 1]
            gone = np.int64(left)
            for level in range(_LEVELS):
                present[level, gone >> 6] &= ~(1 << (gone & 63))
                gone >>= 6
                if present[level, gone]:
                    break
            left = before[left]
        before[place] = left
        before[after] = place
        _insert(present, place)
        total += area * heights[turn]
    return total
