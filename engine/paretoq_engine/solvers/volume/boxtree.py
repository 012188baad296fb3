"""A k-d tree over boxes that all start at one floor, each node holding the far corner of all below it."""

from dataclasses import dataclass

import numpy as np

from paretoq_engine.solvers.context import Doubles, Ints
from paretoq_engine.solvers.dominance.points import tiled_order

LEAF = 16


@dataclass(frozen=True)
class BoxTree:
    order: Ints
    points: Doubles  # (point, dimension) in tree order, then rows at the floor up to a whole leaf
    corners: Doubles  # a heap: node 1 is the root, and the second half are the leaves
    floor: Doubles

    @classmethod
    def of(cls, gains: Doubles, floor: Doubles | None = None) -> "BoxTree":
        width, count = gains.shape
        floor = np.zeros(width) if floor is None else floor
        order = tiled_order(gains, LEAF)
        filled = -(-count // LEAF)
        points = np.tile(floor, (filled * LEAF, 1))
        points[:count] = gains.T[order]
        leaves = 1 << (filled - 1).bit_length()
        corners = np.tile(floor, (2 * leaves, 1))
        corners[leaves : leaves + filled] = points.reshape(filled, LEAF, width).max(axis=1)
        while leaves > 1:
            corners[leaves // 2 : leaves] = corners[leaves : 2 * leaves].reshape(-1, 2, width).max(axis=1)
            leaves //= 2
        return cls(order, points, corners, floor)
