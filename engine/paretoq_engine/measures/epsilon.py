"""Epsilon-dominance in a table."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from paretoq_engine.exact.tables import Table
from paretoq_engine.measures.fitness import Scale
from paretoq_engine.measures.ranking import best_first
from paretoq_engine.solvers.dominance.points import Points
from paretoq_engine.solvers.dominance.thinning import Tolerances, thin
from paretoq_engine.solvers.effort import Effort, Flags, Ints


def tolerances(table: Table, epsilon: Sequence[Fraction]) -> Tolerances:
    criteria = []
    for column, sign, step in zip(table.columns, table.signs, epsilon, strict=True):
        ranks, within, clear = (
            column.places(Fraction(0), "left"),
            column.places(step, "right"),
            column.places(-step, "left"),
        )
        distinct = ranks.max(initial=0) + 1
        criteria.append(
            (ranks, within, clear) if sign > 0 else (distinct - 1 - ranks, distinct - clear, distinct - within)
        )
    return Tolerances(*(np.array(arrays, np.int32) for arrays in zip(*criteria, strict=True)))


def thinned(table: Table, points: Points, front: Flags, near: Tolerances, effort: Effort) -> Flags:
    """Which rows of the exact front stay. Copies share their fate."""
    members = np.sort(points.first_row[front[points.first_row]])
    if not len(members):
        return front
    scale = Scale(table.signs, table.bounds(), [Fraction(1, len(table.signs))] * len(table.signs))
    scores = scale.scores(table.take(members))

    def fittest(undecided: Ints) -> int:
        def exact(at: int) -> Fraction:
            return -scale.fitness(scale.normalized(table.row(members[undecided[at]])))

        return int(undecided[best_first(scores[undecided], 1, exact)[0]])

    stays = np.zeros(len(points), bool)
    stays[points.of_row[members]] = thin(near.take(members), fittest, effort)
    return stays[points.of_row]
