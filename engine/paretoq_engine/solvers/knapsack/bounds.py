"""Upper bounds on a knapsack's value. They are worked out in doubles and widened, so they are never too low."""

import numpy as np

from paretoq_engine.solvers.context import Ints

ROUNDING = 4e-15


def by_item_count(weights: Ints, values: Ints, capacity: int, fitting: int) -> int:
    """A set has at most `fitting` items or more than that, and each case has its own Lagrangian bound.

    Martello and Toth, "Upper bounds and algorithms for hard 0-1 knapsack problems", 1997. This is what closes
    strongly correlated instances, where the linear bound counts on a fraction of an item that no set can have.
    """
    reach = int(values.max()) + int(weights.max())
    bound = _lowest(weights, values, capacity, fitting, 0, reach)
    if np.partition(weights, fitting)[: fitting + 1].sum() <= capacity:
        bound = max(bound, _lowest(weights, values, capacity, fitting + 1, -reach, 0))
    return int(bound)


def _lowest(weights: Ints, values: Ints, capacity: int, count: int, low: int, high: int) -> float:
    """Charge each item a toll and refund `count` tolls. The bound is convex in the toll, so bisect on its slope."""
    lowest = np.inf
    while low <= high:
        toll = (low + high) // 2
        net = (values - toll).astype(np.float64)
        order = np.argsort(-net / weights)[: np.count_nonzero(net > 0)]
        filled = np.cumsum(weights[order])
        whole = int(np.searchsorted(filled, capacity, "right"))
        taken = float(whole)
        price = 0.0
        if whole < len(order):
            price = net[order[whole]] / weights[order[whole]]
            taken += (capacity - (filled[whole - 1] if whole else 0)) / weights[order[whole]]
        bound = toll * count + price * capacity + np.maximum(net - price * weights, 0).sum()
        scale = abs(toll) * count + price * capacity + np.abs(net).sum()
        lowest = min(lowest, bound + 20 * ROUNDING * scale)
        if taken > count:
            low = toll + 1
        else:
            high = toll - 1
    return float(lowest)
