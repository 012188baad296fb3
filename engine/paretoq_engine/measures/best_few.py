"""The best few by a score that is quick in doubles and exact on demand."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from paretoq_engine.solvers.context import Doubles

_DOUBT = 1e-9


def best_first(scores: Doubles, count: int, exact_key: Callable[[int], Any]) -> list[int]:
    """The `count` highest scores. Where doubles are too close to tell, the lowest `exact_key` wins, then the index."""
    order = np.argsort(-scores, kind="stable")
    ordered = scores[order]
    with np.errstate(invalid="ignore"):
        clear_drops = np.flatnonzero(ordered[:-1] - ordered[1:] > _DOUBT) + 1
    edges = [0, *clear_drops[: count + 1].tolist(), len(order)]
    best: list[int] = []
    for start, end in pairwise(edges):
        if len(best) >= count:
            break
        close = sorted(order[start:end].tolist())
        best += sorted(close, key=exact_key) if len(close) > 1 else close
    return best[:count]
