"""Hypervolume in doubles. Picks the algorithm by the number of criteria."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from paretoq_engine.solvers.context import SolverContext
from paretoq_engine.solvers.dominance.fronts import on_front
from paretoq_engine.solvers.dominance.points import sorting
from paretoq_engine.solvers.dominance.screening import LEAST_ROWS, screened

_WORTH_SORTING = 200


def volume(costs: Any, context: SolverContext, is_small: Callable[[int, int], bool]) -> float:
    """The union of the boxes from the origin to each point. `costs` has a row of negative numbers a criterion.

    `is_small` says how many rows of how many criteria go to moocore, and so load no kernel.
    """
    if len(costs) == 1:
        return -float(costs.min())
    if costs.shape[1] >= LEAST_ROWS:
        costs = np.asarray(screened(costs)[1])
    if len(costs) == 2:
        order, widths = sorting(costs[0])
        heights = np.minimum.accumulate(costs[1].take(order))
        heights[1:] -= heights[:-1].copy()
        return float((widths * heights).sum())
    small = is_small(costs.shape[1], len(costs))
    if not small and len(costs) > 3:
        costs = costs.compress(on_front(costs, context.part(0, 0)), axis=1)
        small = is_small(costs.shape[1], len(costs))
    if small:
        rows = costs.T
        if len(rows) >= _WORTH_SORTING:  # it starts with this sort, which then costs it far less
            rows = np.ascontiguousarray(rows).take(sorting(costs[-1])[0], axis=0)
        return float(_up_to_origin(len(costs))(rows))
    from paretoq_engine.solvers.volume import exclusive, staircase

    return (staircase.volume if len(costs) == 3 else exclusive.volume)(np.negative(costs, order="C"), context)


@cache
def _up_to_origin(width: int) -> Any:
    import moocore

    return moocore.Hypervolume(np.zeros(width))
