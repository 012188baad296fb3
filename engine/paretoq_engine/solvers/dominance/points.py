"""Rows as distinct points on a grid of ranks, where dominance is a strict comparison of small integers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from paretoq_engine.solvers.context import Doubles, Ints, SolverContext

_WORTH_THREADS = 50_000
WORTH_PACKING = 1000


@dataclass(frozen=True)
class Points:
    """`grid[d]` is a permutation: the points by cost d, ties going by the whole vector.

    That tie-break makes p dominate q exactly when grid[d, p] < grid[d, q] for every d.
    """

    grid: Ints
    first_row: Ints
    of_row: Ints

    def __len__(self) -> int:
        return len(self.first_row)


def points_of(costs: Sequence[Doubles], context: SolverContext) -> Points:
    """O(m n log n). Lower cost is better."""
    rows = len(costs[0])
    threads = SolverContext(context.threads if rows >= _WORTH_THREADS else 1)
    ranked = threads.map(dense_ranks, costs)
    if all(count == rows for _, count in ranked):
        identity = np.arange(rows, dtype=np.int32)
        return Points(np.array([ranks for ranks, _ in ranked]), identity, identity)
    of_row, count = _whole_vector_ranks(ranked)
    first_row = np.full(count, rows, np.int32)
    np.minimum.at(first_row, of_row, np.arange(rows, dtype=np.int32))
    grid = threads.map(lambda column: _untie(column[0][first_row]), ranked)
    return Points(np.array(grid), first_row, of_row)


def sorting(values: Doubles | Ints) -> tuple[Ints, Doubles | Ints]:
    """The order that sorts finite values, and the values in it. Ties come in no set order.

    Sorting is several times faster than an argsort, so doubles are sorted with their index in place of their last
    bits. The few that differ only there are put right afterwards.
    """
    if len(values) < WORTH_PACKING or values.dtype != np.float64:
        order = values.argsort()
        return order, values[order]
    mask = (1 << (len(values) - 1).bit_length()) - 1
    order = values.view(np.int64) & ~mask
    order |= np.arange(len(values))
    order.view(np.float64).sort()
    order &= mask
    ordered = values.take(order)
    falls = np.flatnonzero(ordered[1:] < ordered[:-1])
    if len(falls):
        coarse = (ordered.view(np.int64) & ~mask).view(np.float64)
        tied = np.unique(coarse[falls])
        starts = coarse.searchsorted(tied, "left")
        sizes = coarse.searchsorted(tied, "right") - starts
        places = np.arange(sizes.sum()) + np.repeat(starts - (sizes.cumsum() - sizes), sizes)
        moved = places[ordered[places].argsort()]
        order[places] = order[moved]
        ordered[places] = ordered[moved]
    return order, ordered


def dense_ranks(values: Doubles | Ints) -> tuple[Ints, int]:
    """Each value's place among the distinct values, and how many of those there are."""
    order, ordered = sorting(values)
    places = np.arange(len(values), dtype=np.int32)
    rises = ordered[1:] != ordered[:-1]
    if not rises.all():
        np.cumsum(rises, out=places[1:])
    ranks = np.empty_like(places)
    ranks[order] = places
    return ranks, int(places[-1]) + 1 if len(values) else 0


def stable_order(ranks: Ints) -> Ints:
    """A stable argsort of 31-bit ranks. Sorting them packed with their index is several times faster."""
    packed = ranks.astype(np.int64) << 32 | np.arange(len(ranks))
    packed.sort()
    return packed.astype(np.int32)


def _untie(ranks: Ints) -> Ints:
    places = np.empty(len(ranks), np.int32)
    places[stable_order(ranks)] = np.arange(len(ranks), dtype=np.int32)
    return places


def _whole_vector_ranks(ranked: list[tuple[Ints, int]]) -> tuple[Ints, int]:
    key: Ints = np.zeros(len(ranked[0][0]), np.int64)
    span = 1
    for ranks, count in ranked:
        if span * count >= 2**63:
            key, span = dense_ranks(key)
        key = key.astype(np.int64) * count + ranks
        span = span * count
        if count == len(key):  # this column has no ties, so later ones decide nothing
            break
    return dense_ranks(key)


def tiled_order(coordinates: Doubles | Ints, leaf: int) -> Ints:
    """The order of a k-d tree's leaves, each of `leaf` points but the last. `coordinates` has a row a dimension.

    A node over 2^h leaves gives its first child 2^(h-1) of them, so the tree can be stored as a heap.
    """
    width, count = coordinates.shape
    order = np.arange(count, dtype=np.int32)
    size = leaf << (-(-count // leaf) - 1).bit_length()
    depth = 0
    while size > leaf:
        values = coordinates[depth % width][order]
        whole = count - count % size
        if whole:
            moves = np.argpartition(values[:whole].reshape(-1, size), size // 2, axis=1)
            moves += np.arange(0, whole, size)[:, None]
            order[:whole] = order[moves.ravel()]
        if count - whole > size // 2:
            order[whole:] = order[whole:][np.argpartition(values[whole:], size // 2)]
        size //= 2
        depth += 1
    return order
