"""Hypervolume in doubles. Picks the algorithm by the number of criteria."""

import math

import numpy as np

from paretoq_engine.solvers.effort import Doubles, Effort


def volume(gains: Doubles, effort: Effort, *, compiled: bool) -> float:
    """The union of the boxes from the origin to each point. `gains` has a row of positive numbers a criterion."""
    if len(gains) == 1:
        return float(gains.max())
    if len(gains) == 2:
        order = np.argsort(-gains[0])
        rises = np.diff(np.maximum.accumulate(gains[1][order]), prepend=0.0)
        return math.fsum((gains[0][order] * rises).tolist())
    if not compiled:
        import moocore

        return float(moocore.hypervolume(-gains.T, ref=np.zeros(len(gains))))
    from paretoq_engine.solvers.volume import exclusive, staircase

    return (staircase.volume if len(gains) == 3 else exclusive.volume)(gains, effort)
