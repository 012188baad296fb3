"""Which solutions go when a front has more than `max_size`."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from paretoq_engine.exact.tables import Table
from paretoq_engine.frontiers.settings import FrontierSettings
from paretoq_engine.measures.boxes import Boxes
from paretoq_engine.solvers import trimming
from paretoq_engine.solvers.context import Ints, SolverContext
from paretoq_engine.solvers.dominance.points import points_of


def trimmed_rows(
    front: Table, settings: FrontierSettings, reference: Sequence[Fraction], context: SolverContext
) -> Ints:
    """Ascending. Later copies of a point add nothing by either measure, so they go first."""
    excess = len(front) - settings.max_size
    if excess <= 0:
        return np.zeros(0, int)
    points = points_of(front.costs(), context)
    copies = np.setdiff1d(np.arange(len(front)), points.first_row)
    if len(copies) >= excess:
        return copies[-excess:]
    distinct = front.take(points.first_row)
    worth: trimming.Worth
    if settings.trim_by == "hypervolume":
        boxes = Boxes(distinct, reference)
        tops = np.full(points.grid.shape, -np.inf)
        floor = np.zeros(len(reference))
        if len(boxes.inside):
            tops[:, boxes.inside], floor, _ = boxes.around(np.arange(len(boxes.inside)))
        worth = trimming.Contribution(tops, floor)
    else:
        varying = [(at, low, high) for at, (low, high) in enumerate(distinct.bounds()) if low < high]
        positions = [
            distinct.columns[at].scaled(low if front.signs[at] > 0 else high, front.signs[at] * (high - low))
            for at, low, high in varying
        ]
        worth = trimming.CrowdingDistance([points.grid[at] for at, _, _ in varying], positions)
    bests = [set(np.flatnonzero(costs == costs.min()).tolist()) for costs in distinct.costs()]
    gone = trimming.trim(worth, points.first_row.tolist(), settings.max_size, bests, context.report)
    return np.union1d(copies, points.first_row[gone])
