"""0/1 knapsack by dynamic programming over capacities (Bellman, 1957). Cost: O(items x capacity)."""

from collections.abc import Sequence

import numpy as np


def first_optimum(weights: Sequence[int], values: Sequence[int], capacity: int) -> list[int]:
    """The optimal set whose index list comes first in dictionary order."""
    capacity = min(capacity, sum(weights))
    # best[i, c] is the most that items i and later can add within capacity c.
    best = np.zeros((len(weights) + 1, capacity + 1), np.int64)
    later = best[-1]
    for row, weight, value in zip(best[-2::-1], reversed(weights), reversed(values), strict=True):
        if value > 0 and weight <= capacity:
            np.add(later[: capacity + 1 - weight], value, out=row[weight:])
        later = np.maximum(row, later, out=row)
    chosen: list[int] = []
    missing = int(best[0, capacity])
    for item, (weight, value) in enumerate(zip(weights, values, strict=True)):
        if not missing:  # a list comes before its extensions, so nothing worthless is added at the end
            break
        if weight <= capacity and value + best.item(item + 1, capacity - weight) == missing:
            chosen.append(item)
            capacity -= weight
            missing -= value
    return chosen
