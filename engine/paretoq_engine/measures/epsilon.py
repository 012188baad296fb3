"""Epsilon-dominance in a table."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from paretoq_engine.exact.tables import Table
from paretoq_engine.measures import sizes
from paretoq_engine.measures.best_few import best_first
from paretoq_engine.measures.criteria import Epsilon
from paretoq_engine.measures.fitness import FitnessScale
from paretoq_engine.solvers.context import Flags, Ints, SolverContext
from paretoq_engine.solvers.dominance import thinning
from paretoq_engine.solvers.dominance.points import Points
from paretoq_engine.solvers.dominance.thinning import Tolerances


def tolerances(table: Table, epsilon: Sequence[Epsilon]) -> Tolerances:
    criteria = []
    for column, sign, step in zip(table.columns, table.signs, epsilon, strict=True):
        ranks = column.places(Fraction(0), "left")
        within = column.places(step.amount, "right", step.share)
        clear = column.places(-step.amount, "left", -step.share)
        distinct = ranks.max(initial=0) + 1
        if sign > 0:
            criteria.append((ranks, within, clear))
        else:  # counted from the other end
            criteria.append((distinct - 1 - ranks, distinct - clear, distinct - within))
    return Tolerances(*(np.array(arrays, np.int32) for arrays in zip(*criteria, strict=True)))


def thinned(table: Table, points: Points, front: Flags, near: Tolerances, context: SolverContext) -> Flags:
    """Which rows of the exact front stay. Copies share their fate."""
    members = np.sort(points.first_row[front[points.first_row]])
    if not len(members):
        return front
    scale = FitnessScale(table.signs, table.bounds(), [Fraction(1, len(table.signs))] * len(table.signs))
    scores = scale.scores(table.take(members))

    def best_of(some: Ints, count: int) -> list[int]:
        best = best_first(scores[some], count, lambda at: -scale.fitness_of(table.row(members[some[at]])))
        return list(some[best].tolist())

    stays = np.zeros(len(points), bool)
    if len(members) <= sizes.SMALL_EPSILON_ROWS:
        stays[points.of_row[members]] = thinning.thin(
            near.take(members), lambda undecided: best_of(undecided, 1)[0], context
        )
    else:
        from paretoq_engine.solvers.dominance import threats

        everyone = np.arange(len(members))
        stays[points.of_row[members]] = threats.thin(
            near.take(members), lambda: np.array(best_of(everyone, len(members)))
        )
    return stays[points.of_row]


def kept_witnesses(near: Tolerances, kept: Ints, excluded: Ints) -> Ints:
    """For each excluded row, the first kept row that dominates or epsilon-dominates it."""
    if len(kept) * len(excluded) <= sizes.SMALL_EPSILON_ROWS**2:
        return thinning.kept_witnesses(near, kept, excluded)
    from paretoq_engine.solvers.dominance import threats

    return kept[threats.first_beating(near.take(kept), near.take(excluded))]
