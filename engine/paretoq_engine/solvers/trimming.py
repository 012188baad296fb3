"""Trims a front one point at a time, the least valuable first. A point's value only rises as others go, so a
queue of stale values is enough: the head is measured again, and goes if it is still the least."""

import heapq
import math
from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

from paretoq_engine.solvers.context import Doubles, Ints
from paretoq_engine.solvers.dominance.crowding import neighbours
from paretoq_engine.solvers.volume.boxtree import BoxTree

# Values are compared at this many bits, so that rounding does not break what is really a tie.
_SIGNIFICANT = 2.0**36


class Worth(Protocol):
    def of(self, point: int) -> float: ...
    def remove(self, point: int) -> None: ...


def trim(
    worth: Worth, rows: Sequence[int], keep: int, bests: Sequence[set[int]], report: Callable[[float], None]
) -> list[int]:
    """The points that go. Of equals, the one with the later row goes first. The last point of each of `bests` stays."""
    queue = [(_coarse(worth.of(point)), -row, point) for point, row in enumerate(rows)]
    bests = [set(holders) for holders in bests]
    heapq.heapify(queue)
    gone: list[int] = []
    while queue and len(rows) - len(gone) > keep:
        stale, row, point = queue[0]
        fresh = _coarse(worth.of(point))
        if fresh > stale:
            heapq.heapreplace(queue, (fresh, row, point))
            continue
        heapq.heappop(queue)
        if {point} in bests:
            continue
        for holders in bests:
            holders.discard(point)
        worth.remove(point)
        gone.append(point)
        report(len(gone) / (len(rows) - keep))
    return gone


def _coarse(value: float) -> float:
    if value == math.inf:
        return value
    mantissa, exponent = math.frexp(value)
    return math.ldexp(round(mantissa * _SIGNIFICANT) / _SIGNIFICANT, exponent)


class CrowdingDistance:
    """Crowding distance on linked lists. `positions` runs from 0 to 1 along each row of `grid`."""

    def __init__(self, grid: Sequence[Ints], positions: Sequence[Doubles]) -> None:
        self._chains = []
        for places, along in zip(grid, positions, strict=True):
            near = neighbours(places, np.ones(len(places), np.int32))
            self._chains.append((near.previous.tolist(), near.following.tolist(), along.tolist()))

    def of(self, point: int) -> float:
        total = 0.0
        for previous, following, along in self._chains:
            before = previous[point]
            after = following[point]
            if point in (before, after):
                return math.inf
            total += along[after] - along[before]
        return total

    def remove(self, point: int) -> None:
        for previous, following, _ in self._chains:
            before = previous[point]
            after = following[point]
            following[before] = before if after == point else after
            previous[after] = after if before == point else before


class Contribution:
    """Exclusive hypervolume among the points still there. A point on the floor is outside, and worth nothing."""

    def __init__(self, tops: Doubles, floor: Doubles) -> None:
        from paretoq_engine.solvers.volume.exclusive import share

        self._share = share
        self._tops = tops
        self._floor = floor
        self._present = np.asarray((floor < tops.T).all(axis=1))
        self._rebuild()

    def _rebuild(self) -> None:
        members = np.flatnonzero(self._present)
        self._places: dict[int, int] = {}
        if len(members):
            self._tree = BoxTree.of(self._tops[:, members], self._floor)
            self._places = {point: place for place, point in enumerate(members[self._tree.order].tolist())}

    def of(self, point: int) -> float:
        return self._share(self._tree, self._places[point]) if point in self._places else 0.0

    def remove(self, point: int) -> None:
        if point in self._places:
            self._present[point] = False
            self._tree.points[self._places.pop(point)] = self._floor
            if 2 * len(self._places) < len(self._tree.order):
                self._rebuild()
