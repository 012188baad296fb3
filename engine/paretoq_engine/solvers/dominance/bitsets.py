"""Front ranks of a small table, from each row's dominators as a bit set. Cost: O(m n^2 / 64)."""

from collections.abc import Sequence

import numpy as np

from paretoq_engine.solvers.context import Doubles, Ints
from paretoq_engine.solvers.kernels import inlined, kernel

MOST_ROWS = 2000


def ranks(costs: Sequence[Doubles], most: int) -> Ints:
    """Counted from 1, and any past `most` may be given as one more than that."""
    columns = np.ascontiguousarray(costs)
    if most > 1:
        return _ranks(columns, columns.argsort(axis=1), most)
    # Where the criteria go together, the row whose worst cost is least beats nearly all.
    kept = (columns <= columns[:, columns.max(axis=0).argmin(), None]).any(axis=0)
    found = np.full(columns.shape[1], 2, np.int32)
    columns = columns.compress(kept, axis=1)
    found[kept] = _ranks(columns, columns.argsort(axis=1), most)
    return found


@inlined
def _meet(first: Ints, second: Ints) -> bool:
    common = 0
    for word in range(len(first)):
        common |= first[word] & second[word]
    return common != 0


@kernel
def _ranks(columns: Doubles, orders: Ints, most: int) -> Ints:
    """`ahead` holds the rows that are nowhere worse than each, and so its copies too."""
    count = columns.shape[1]
    ahead = np.full((count, count // 64 + 1), -1, np.int64)
    seen = np.empty(count // 64 + 1, np.int64)
    places = np.zeros(count, np.int64)
    for d in range(len(columns)):
        column = columns[d]
        order = orders[d]
        end = 0
        seen[:] = 0
        for at in range(count):
            while end < count and column[order[end]] <= column[order[at]]:
                seen[order[end] >> 6] |= 1 << (order[end] & 63)
                end += 1
            row = ahead[order[at]]
            for word in range(len(seen)):
                row[word] &= seen[word]
            places[order[at]] += end
    # A dominator's places add up to less. Rows with the same sum join their fronts together, so no copy meets another.
    turns = _counting_order(places, len(columns) * count)
    members = np.zeros((min(most, count), len(seen)), np.int64)
    found = np.empty(count, np.int32)
    fronts = 0
    joined = 0
    for at in range(count):
        while places[turns[joined]] < places[turns[at]]:
            rank = found[turns[joined]]
            if rank <= most:
                members[rank - 1, turns[joined] >> 6] |= 1 << (turns[joined] & 63)
                fronts = max(fronts, rank)
            joined += 1
        front = 0
        beyond = fronts
        while front < beyond:
            middle = (front + beyond) >> 1
            if _meet(members[middle], ahead[turns[at]]):
                front = middle + 1
            else:
                beyond = middle
        found[turns[at]] = front + 1
    return found


@kernel
def _counting_order(keys: Ints, highest: int) -> Ints:
    starts = np.zeros(highest + 2, np.int32)
    order = np.empty(len(keys), np.int64)
    for key in keys:
        starts[key + 1] += 1
    for key in range(highest):
        starts[key + 1] += starts[key]
    for at in range(len(keys)):
        order[starts[keys[at]]] = at
        starts[keys[at]] += 1
    return order
