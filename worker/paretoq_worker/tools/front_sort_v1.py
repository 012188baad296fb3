"""front-sort 1.x."""

from fractions import Fraction
from itertools import pairwise

import numpy as np

from paretoq_worker.measures.crowding import Crowding, spelled
from paretoq_worker.measures.ranking import best_first
from paretoq_worker.solvers.dominance import front_ranks
from paretoq_worker.solvers.effort import Ints
from paretoq_worker.solvers.points import points_of, stable_order
from paretoq_worker.tools.context import Context, Document


def run(document: Document, context: Context) -> Document:
    table = context.table(document)
    points = points_of(table.costs(), context.effort)
    point_ranks = front_ranks(points, context.effort)
    ranks = point_ranks[points.of_row]
    by_rank, ends = stable_order(ranks), np.cumsum(np.bincount(ranks)).tolist()
    fronts = [by_rank[start:end] for start, end in pairwise(ends)]
    output: Document = {"ranks": ranks, "fronts": fronts}
    if document.get("crowding", True) or "select" in document:
        crowding = Crowding(table, points, point_ranks)
        if document.get("crowding", True):
            output["crowding"] = spelled(crowding.distances)
        if "select" in document:
            output["selected_indices"] = _survivors(fronts, crowding, int(document["select"]))
    return output


def _survivors(fronts: list[Ints], crowding: Crowding, count: int) -> list[int]:
    chosen: list[int] = []
    for front in fronts:
        if len(chosen) >= count:
            break

        def exact(at: int, front: Ints = front) -> Fraction | float:
            return -crowding.exact(front[at])

        chosen += front[best_first(crowding.distances[front], min(count - len(chosen), len(front)), exact)].tolist()
    return chosen
