"""Runs every kernel once, which compiles it or loads it from the cache."""

import numpy as np

from paretoq_engine.solvers.context import SolverContext
from paretoq_engine.solvers.dominance import sweep, threats, tiles
from paretoq_engine.solvers.dominance.thinning import Tolerances
from paretoq_engine.solvers.knapsack import core, descent
from paretoq_engine.solvers.volume import exclusive, sampling, staircase


def warm_up() -> None:
    context = SolverContext()
    gains = np.array([[1.0, 2.0], [2.0, 1.0], [1.0, 2.0]])
    tiles.chain_lengths(np.array([[0, 1], [1, 0]], np.int32), context)
    staircase.volume(gains, context)
    exclusive.contributions(gains, np.zeros(3), context)
    sampling.estimate(gains, 0, 0.5, context)
    core.best_set(np.array([2, 3]), np.array([5, 7]), 4, context)
    descent.descend(np.array([2, 3]), np.array([5, 7]), 4, 0, 4, context)
    for width in (2, 3):
        sweep.ranks(list(np.arange(6.0).reshape(3, 2)[:width]), 2, context)
    alone = Tolerances(*(np.array([[rank]], np.int32) for rank in (0, 1, 0)))
    threats.thin(alone, lambda: np.zeros(1, np.int64))
    threats.first_beating(alone, alone)
