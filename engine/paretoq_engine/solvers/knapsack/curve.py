"""What every budget buys: the undominated (weight, value) totals of a multiple-choice knapsack.

Nemhauser and Ullmann, "Discrete dynamic programming and capital allocation", 1969. Cost: O(items x points x log).
"""

import numpy as np

from paretoq_engine.solvers.context import Ints, SolverContext
from paretoq_engine.solvers.knapsack.choice import undominated
from paretoq_engine.solvers.knapsack.groups import Groups

_ITEMS_AT_ONCE = 16


def curve(groups: Groups, capacity: int, most: int, context: SolverContext) -> tuple[Ints, Ints] | None:
    """Lightest first. None if the first groups, or all, have more than `most` points."""
    room = capacity - groups.weight
    choices = groups.choices()
    weights = np.zeros(1, np.int64)
    values = np.zeros(1, np.int64)
    for done, (_, items) in enumerate(choices):
        merged = weights[:0], values[:0]
        for start in range(0, len(items), _ITEMS_AT_ONCE):
            some = items[start : start + _ITEMS_AT_ONCE]
            more = np.append(merged[0], np.add.outer(groups.weights[some], weights))
            worth = np.append(merged[1], np.add.outer(groups.values[some], values))
            kept = np.flatnonzero(more <= room)
            kept = kept[undominated(more[kept], worth[kept])]
            merged = more[kept], worth[kept]
            if len(kept) > most:
                return None
        weights, values = merged
        context.report(done / len(choices))
    return groups.weight + weights, groups.value + values
