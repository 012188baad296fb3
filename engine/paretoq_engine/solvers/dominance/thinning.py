"""Epsilon-dominance on ranks, and the thinning of a small front by it. Cost: O(m f^2) in array operations."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from paretoq_engine.solvers.context import Flags, Ints, SolverContext


@dataclass(frozen=True)
class Tolerances:
    """One row a criterion, lower being better. Against row b, a rank under `within[:, b]` is not worse by more
    than epsilon, and a rank under `clear[:, b]` is better by more."""

    ranks: Ints
    within: Ints
    clear: Ints

    def take(self, rows: Ints) -> "Tolerances":
        return Tolerances(*(array.take(rows, axis=1) for array in (self.ranks, self.within, self.clear)))

    def clearly_better(self, first: Ints, second: Ints) -> Flags:
        """For each pair of rows, whether the first is better by more than epsilon on some criterion."""
        return np.asarray((self.ranks[:, first] < self.clear[:, second]).any(axis=0))

    def beaten_by(self, ranks: Ints) -> Flags:
        """Which rows the point with these ranks epsilon-dominates."""
        point = ranks[:, None]
        return np.asarray((point < self.within).all(axis=0) & (point < self.clear).any(axis=0))


def thin(front: Tolerances, fittest: Callable[[Ints], int], context: SolverContext) -> Flags:
    """Which of the distinct points stay. `fittest` picks among the undecided when a cycle leaves none unbeaten."""
    ranks = front.ranks
    count = front.ranks.shape[1]
    threats = np.zeros(count, np.int32)
    for point in range(count):
        threats += front.beaten_by(ranks[:, point])
        context.report(point / count / 2)
    kept = np.zeros(count, bool)
    undecided = np.arange(count)
    while len(undecided):
        keep = threats == 0
        if not keep.any():
            keep = undecided == fittest(undecided)
        kept[undecided[keep]] = True
        if keep.all():
            break
        keepers = undecided[keep]
        undecided = undecided[~keep]
        threats = threats[~keep]
        front = front.take(np.flatnonzero(~keep))
        drop = np.zeros(len(undecided), bool)
        for point in keepers:
            drop |= front.beaten_by(ranks[:, point])
        if drop.all():
            break
        dropped = undecided[drop]
        undecided = undecided[~drop]
        threats = threats[~drop]
        front = front.take(np.flatnonzero(~drop))
        for point in dropped:
            threats -= front.beaten_by(ranks[:, point])
        context.report(1 - len(undecided) / count / 2)
    return kept


def kept_witnesses(rows: Tolerances, kept: Ints, excluded: Ints) -> Ints:
    """For each excluded row, the first kept row that dominates or epsilon-dominates it."""
    found = np.empty(len(excluded), np.int64)
    waiting = np.arange(len(excluded))
    others = rows.take(excluded)
    for row in kept.tolist():
        point = rows.ranks[:, row]
        beaten = others.beaten_by(point) | (point[:, None] <= others.ranks).all(axis=0)
        if beaten.any():
            found[waiting[beaten]] = row
            waiting = waiting[~beaten]
            others = others.take(np.flatnonzero(~beaten))
    return found
