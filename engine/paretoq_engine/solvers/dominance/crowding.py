"""Whom each point stands between, for the crowding distance of NSGA-II (Deb, Pratap, Agarwal and Meyarivan, 2002)."""

from typing import NamedTuple

import numpy as np

from paretoq_engine.solvers.context import Ints
from paretoq_engine.solvers.dominance.points import stable_order


class Neighbours(NamedTuple):
    """For each point, four points of its front along one criterion. At an end, the point is its own neighbour."""

    previous: Ints
    following: Ints
    first: Ints
    last: Ints


def neighbours(places: Ints, fronts: Ints) -> Neighbours:
    """`places` is one row of a grid, and `fronts` each point's front. O(n log n)."""
    count = len(places)
    order = np.empty(count, np.int32)
    order[places] = np.arange(count, dtype=np.int32)
    order = order[stable_order(fronts[order])]
    at = np.empty(count, np.int32)
    at[order] = np.arange(count, dtype=np.int32)
    ends = np.cumsum(np.bincount(fronts), dtype=np.int32)
    first = ends[fronts - 1]
    last = ends[fronts] - 1
    return Neighbours(order[np.maximum(at - 1, first)], order[np.minimum(at + 1, last)], order[first], order[last])
