"""Large 0/1 knapsacks: sets aside the items that decide themselves, and breaks ties on request."""

from dataclasses import replace

import numpy as np

from paretoq_engine.solvers.context import Flags, Ints, SolverContext
from paretoq_engine.solvers.knapsack.bounds import ROUNDING
from paretoq_engine.solvers.knapsack.core import best_set
from paretoq_engine.solvers.knapsack.stopping import Unfinished


def any_optimum(weights: Ints, values: Ints, capacity: int, context: SolverContext) -> Ints:
    taken = _solve(weights, values, capacity, context, None)
    assert taken is not None
    return np.flatnonzero(taken)


def first_optimum(weights: Ints, values: Ints, capacity: int, context: SolverContext) -> Ints:
    """The optimal set whose index list comes first: take each item in turn if some optimal set still allows it."""
    optimum = any_optimum(weights, values, capacity, context.part(0, 0.1))
    try:
        return _first_like(optimum, weights, values, capacity, context)
    except Unfinished as stop:
        raise Unfinished(optimum, int(values[optimum].sum()), stop.out_of_time) from None


def _first_like(optimum: Ints, weights: Ints, values: Ints, capacity: int, context: SolverContext) -> Ints:
    taken = np.zeros(len(weights), bool)
    taken[optimum] = True
    undecided = np.flatnonzero(_could_change(weights, values, capacity, taken))
    capacity -= int(weights[taken].sum() - weights[undecided][taken[undecided]].sum())
    weights = weights[undecided]
    chosen = taken[undecided]
    open_values = values[undecided]
    missing = int(open_values[chosen].sum())
    quiet = replace(context, report=lambda _: None)
    for at, (weight, value) in enumerate(zip(weights.tolist(), open_values.tolist(), strict=True)):
        if not chosen[at] and weight <= capacity and value <= missing:
            if weight or value:
                rest = _solve(weights[at + 1 :], open_values[at + 1 :], capacity - weight, quiet, missing - value)
                if rest is None:
                    continue
                chosen[at + 1 :] = rest
                context.report(0.1 + 0.9 * at / len(weights))
            chosen[at] = True
        if chosen[at]:
            capacity -= weight
            missing -= value
    taken[undecided] = chosen
    needed = np.flatnonzero(taken & (values > 0))
    return np.flatnonzero(taken[: needed[-1] + 1 if len(needed) else 0])


def _solve(weights: Ints, values: Ints, capacity: int, context: SolverContext, wanted: int | None) -> Flags | None:
    taken: Flags = (weights == 0) & (values > 0)
    contested = np.flatnonzero((weights > 0) & (weights <= capacity) & (values > 0))
    rest = None if wanted is None else wanted - int(values[taken].sum())
    try:
        found = best_set(weights[contested], values[contested], capacity, context, rest)
    except Unfinished as stop:
        stop.ceiling += int(values[taken].sum())
        taken[contested[stop.best]] = True
        stop.best = np.flatnonzero(taken)
        raise
    if found is None:
        return None
    taken[contested] = found
    return taken


def _could_change(weights: Ints, values: Ints, capacity: int, optimum: Flags) -> Flags:
    """Items that some other optimal set may treat differently (Dembo and Hammer's test, 1980)."""
    usable = (values >= 0) & (weights <= capacity)
    heavy = np.flatnonzero(usable & (weights > 0))
    rates = values[heavy] / weights[heavy]
    order = np.argsort(-rates)
    split = np.searchsorted(np.cumsum(weights[heavy][order]), capacity, "right")
    price = rates[order[split]] if split < len(order) else 0.0
    margins = values - price * weights
    gap = price * capacity + np.maximum(margins[usable], 0).sum() - values[optimum].sum()
    slack = 20 * ROUNDING * (float(values[usable].sum()) + price * capacity)
    return np.asarray(usable & (np.abs(margins) <= gap + slack))
