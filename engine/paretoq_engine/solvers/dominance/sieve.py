"""Witnesses for most rows of a table whose front is small, as most are, with no sorting and no kernel.

A few rows at a time, in order, strike out all that they dominate. A row's first dominator is itself beaten by no
earlier row, so it is never struck out before its turn. For the same reason, the first dominator of a row that is left
is among those that are left.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from paretoq_engine.solvers.context import Doubles, Flags, Ints

LEAST_ROWS = 200
_FIRST_TURN = 8
_LARGEST_TURN = 128
_LEAST_SHARE = 0.05
# The comparisons of so many pairs stay in the processor's cache.
_PAIRS_AT_ONCE = 1 << 18


class Sifted(NamedTuple):
    """`found` has each row's first dominator, or -1 for the rows that are `left`. `costs` are those rows'."""

    found: Ints
    left: Ints
    costs: Sequence[Doubles]


def sifted(costs: Sequence[Doubles]) -> Sifted:
    """It goes on for as long as each turn strikes out a fair share."""
    found = np.full(len(costs[0]), -1, np.int32)
    left = np.arange(len(found), dtype=np.int32)
    costs = [np.ascontiguousarray(cost) for cost in costs]
    start = 0
    size = _FIRST_TURN
    while len(left) >= LEAST_ROWS and start < len(left):
        first = _first_dominators([cost[start : start + size] for cost in costs], costs)
        struck = np.flatnonzero(first >= 0)
        found[left.take(struck)] = left[start:].take(first.take(struck))
        kept = np.flatnonzero(first < 0)
        left = left.take(kept)
        costs = [cost.take(kept) for cost in costs]
        if len(struck) < _LEAST_SHARE * len(first):
            break
        start = int(kept.searchsorted(start + size))
        size = min(2 * size, _LARGEST_TURN)
    return Sifted(found, left, costs)


def _first_dominators(few: Sequence[Doubles], costs: Sequence[Doubles]) -> Ints:
    """For each row, the first of `few` that dominates it, or -1."""
    step = _PAIRS_AT_ONCE // len(few[0])
    slices = ([cost[start : start + step] for cost in costs] for start in range(0, len(costs[0]), step))
    first = np.concatenate([_first_true(_no_worse(few, each)) for each in slices])

    # One that is no worse may be just equal. The row then has the same dominators as that one has.
    maybe_equal = np.flatnonzero((few[0].take(first) == costs[0]) & (first >= 0))
    is_equal = np.all([own[first[maybe_equal]] == cost[maybe_equal] for own, cost in zip(few, costs, strict=True)], 0)
    twins = maybe_equal[is_equal]
    among_few = _no_worse(few, few)
    first[twins] = _first_true(among_few & ~among_few.T)[first[twins]]
    return first


def _no_worse(few: Sequence[Doubles], costs: Sequence[Doubles]) -> Flags:
    """With a row for each of `few`, and a column for each of the others."""
    flags = few[0][:, None] <= costs[0]
    for own, cost in zip(few[1:], costs[1:], strict=True):
        flags &= own[:, None] <= cost
    return flags


def _first_true(flags: Flags) -> Ints:
    """Down each column, or -1. A maximum of falling weights is far quicker than `argmax`."""
    count = len(flags)
    weights = np.arange(count, 0, -1, dtype=np.uint8)
    heaviest = (flags.view(np.uint8) * weights[:, None]).max(axis=0)
    first: Ints = np.array([-1, *range(count - 1, -1, -1)], np.int16).take(heaviest)
    return first
