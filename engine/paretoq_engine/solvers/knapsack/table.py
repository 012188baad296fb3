"""0/1 knapsack by dynamic programming over capacities (Bellman, 1957). Cost: O(items x capacity)."""

from collections.abc import Sequence

import numpy as np


def first_optimum(weights: Sequence[int], values: Sequence[int], capacity: int) -> list[int]:
    """The optimal set whose index list comes first in dictionary order."""
    capacity = min(capacity, sum(weights))
    # best[i, c] is the most that items i and later can add within capacity c.
    best = np.zeros((len(weights) + 1, capacity + 1), np.int64)
    for item in reversed(range(len(weights))):
        weight = weights[item]
        value = values[item]
        row = best[item]
        later = best[item + 1]
        row[:] = later
        if value > 0 and weight <= capacity:
            np.maximum(row[weight:], later[: capacity + 1 - weight] + value, out=row[weight:])
    chosen: list[int] = []
    missing = int(best[0, capacity])
    for item, (weight, value) in enumerate(zip(weights, values, strict=True)):
        if not missing:  # a list comes before its extensions, so nothing worthless is added at the end
            break
        if weight <= capacity and value + best[item + 1, capacity - weight] == missing:
            chosen.append(item)
            capacity -= weight
            missing -= value
    return chosen
