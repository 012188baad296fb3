"""Witnesses for a table whose front is small, as most are, with no kernel to compile or load.

Each point in turn, unless an earlier one has beaten it, strikes out all that it dominates. A point's first dominator
is itself beaten by no earlier point, so its turn comes, and comes first. It gives up after O(m n) work.
"""

import numpy as np

from paretoq_engine.solvers.context import Ints

_SAMPLE = 1024
# In work, as passes over all points. Uniform tables of up to four criteria stay within both.
_MOST_PASSES = 100
_MOST_PASSES_OF_SAMPLE = 60


def first_dominators(grid: Ints) -> Ints | None:
    """For each point, the first that dominates it, or -1. None where too many points survive for this to pay."""
    sample = grid[:, :: max(1, grid.shape[1] // _SAMPLE)]
    return None if _sift(sample, _MOST_PASSES_OF_SAMPLE) is None else _sift(grid, _MOST_PASSES)


def _sift(grid: Ints, passes: int) -> Ints | None:
    count = grid.shape[1]
    found = np.full(count, -1, np.int32)
    kept = np.arange(count, dtype=np.int32)
    unbeaten = np.ones(count, np.bool_)
    budget = passes * count
    turn = 0
    while budget >= len(kept):
        budget -= len(kept)
        beaten = unbeaten.copy()
        for places in grid:
            beaten &= places > places[turn]
        found[kept[np.flatnonzero(beaten)]] = kept[turn]
        unbeaten ^= beaten
        if not unbeaten[turn + 1 :].any():
            return found
        turn += 1 + int(unbeaten[turn + 1 :].argmax())
        if np.count_nonzero(unbeaten) < 0.7 * len(kept):  # dropping the beaten costs several passes, so it waits
            left = np.flatnonzero(unbeaten)
            grid = grid.take(left, axis=1)
            kept = kept[left]
            unbeaten = unbeaten[left]
            turn = int(left.searchsorted(turn))
    return None
