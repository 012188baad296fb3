"""candidates-choose 1.x."""

from collections.abc import Iterable
from fractions import Fraction

import numpy as np

from paretoq_specs.checks.candidates_choose_v1 import method_of
from paretoq_specs.criteria import position, reference_of, weights_of
from paretoq_specs.numbers import as_cell, exact, nearest_double
from paretoq_specs.settings import ACCEPTED
from paretoq_specs.tables import Table
from paretoq_worker.measures import constraints
from paretoq_worker.measures.boxes import Boxes
from paretoq_worker.measures.fitness import Scale
from paretoq_worker.measures.ranking import best_first
from paretoq_worker.solvers import dominance, subsets
from paretoq_worker.solvers.crowding import neighbours
from paretoq_worker.solvers.effort import Effort, Ints
from paretoq_worker.solvers.points import points_of
from paretoq_worker.tools.context import Context, Document

_MISSES_SHOWN = 3


def run(document: Document, context: Context) -> Document:
    table, effort, criteria, method = context.table(document), context.effort, document["criteria"], method_of(document)
    bounds = [
        constraints.Bound(position(criteria, constraint["criterion"]), exact(constraint[end]), side)
        for constraint in document.get("constraints", [])
        for end, side in (("min", -1), ("max", 1))
        if end in constraint
    ]
    allowed = constraints.feasible(table, bounds)
    feasible = table.take(allowed)
    points = points_of(feasible.costs(), effort)
    rows = allowed[np.sort(points.first_row[dominance.on_front(points, effort.part(0, 0.3))[points.first_row]])]
    front, count = table.take(rows), min(int(document.get("count", 1)), len(rows))
    output: Document = {"selected_indices": [], "method": method, "exact": True, "feasible_count": len(allowed)}
    output |= {"front_size": len(rows), "choices": [], "nearest_misses": []}
    if not count:
        output["nearest_misses"] = [
            {"index": row, "misses": _gaps(document, constraints.misses(table, bounds, row))}
            for row in constraints.nearest(table, bounds, _MISSES_SHOWN)
        ]
        return output
    if method == "hypervolume":
        reference = reference_of(document, table.signs, feasible.bounds(), ACCEPTED) or []
        picks, output["exact"] = _by_volume(Boxes(front, reference), count, effort.part(0.3, 1))
        output["hypervolume"] = nearest_double(Boxes(front.take(np.array(picks)), reference).exact_volume())
        output["reference"] = [as_cell(point) for point in reference]
    else:
        picks = _by_order(document, front, count) if method == "lexicographic" else _by_score(document, front, count)
    return output | {"selected_indices": rows[picks], "choices": _explain(document, front, rows, picks)}


def _by_order(document: Document, front: Table, count: int) -> list[int]:
    costs = front.costs()
    order = [*(position(document["criteria"], which) for which in document.get("order", [])), *range(len(costs))]
    picks: list[int] = np.lexsort([costs[at] for at in reversed(order)])[:count].tolist()
    return picks


def _by_score(document: Document, front: Table, count: int) -> list[int]:
    knee = method_of(document) == "knee"
    weights = weights_of(1 if knee else document.get("weights"), document["criteria"], ACCEPTED)
    scale = Scale(front.signs, front.bounds(), weights)

    def key(row: int) -> tuple[Fraction, Fraction | int]:
        normalized = scale.normalized(front.row(row))
        return -scale.fitness(normalized), sum((1 - value) ** 2 for value in normalized) if knee else 0

    return best_first(scale.scores(front), count, key)


def _by_volume(boxes: Boxes, count: int, effort: Effort) -> tuple[list[int], bool]:
    corners, _ = boxes.exact_corners
    if count >= len(corners):
        return sorted([*boxes.inside.tolist(), *boxes.outside[: count - len(corners)].tolist()]), True
    planar = len(corners[0]) == 2
    picks = (subsets.best_in_plane if planar else subsets.greedy)(corners, count, effort)
    return sorted(boxes.inside[picks].tolist()), planar


def _explain(document: Document, front: Table, rows: Ints, picks: list[int]) -> list[Document]:
    points = points_of(front.costs(), Effort())
    along = [neighbours(places, np.ones(len(front), np.int32)) for places in points.grid]
    choices = []
    for pick in picks:
        beside = {int(points.first_row[side[points.of_row[pick]]]) for near in along for side in near[:2]} - {pick}
        trades, own = [], front.row(pick)
        for other in sorted(beside):
            leads = [
                sign * (theirs - mine) for sign, theirs, mine in zip(front.signs, front.row(other), own, strict=True)
            ]
            gains = _gaps(document, [(at, lead) for at, lead in enumerate(leads) if lead > 0])
            losses = _gaps(document, [(at, -lead) for at, lead in enumerate(leads) if lead < 0])
            trades.append({"index": int(rows[other]), "gains": gains, "gives_up": losses})
        choices.append({"index": int(rows[pick]), "neighbours": trades})
    return choices


def _gaps(document: Document, gaps: Iterable[tuple[int, Fraction]]) -> list[Document]:
    return [{"criterion": document["criteria"][at].get("name", at), "by": as_cell(gap)} for at, gap in gaps]
