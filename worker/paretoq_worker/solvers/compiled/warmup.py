"""Runs every kernel once, which compiles it or loads it from the cache."""

import numpy as np

from paretoq_worker.solvers.compiled import exclusive, knapsack_core, sampling, staircase, tiles
from paretoq_worker.solvers.effort import Effort


def warm_up() -> None:
    effort, gains = Effort(), np.array([[1.0, 2.0], [2.0, 1.0], [1.0, 2.0]])
    tiles.chain_lengths(np.array([[0, 1], [1, 0]], np.int32), effort)
    staircase.volume(gains, effort)
    exclusive.contributions(gains, np.zeros(3), effort)
    sampling.estimate(gains, 0, 0.5, effort)
    knapsack_core.best_set(np.array([2, 3]), np.array([5, 7]), 4, effort)


if __name__ == "__main__":
    warm_up()
