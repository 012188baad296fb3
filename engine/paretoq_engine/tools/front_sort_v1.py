"""front-sort 1.x."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from paretoq_engine.exact.columns import Ints
from paretoq_engine.exact.tables import Table
from paretoq_engine.measures import sizes
from paretoq_engine.measures.best_few import best_first
from paretoq_engine.measures.crowding import Crowding, spelled
from paretoq_engine.solvers.context import SolverContext
from paretoq_engine.solvers.dominance.fronts import front_ranks
from paretoq_engine.solvers.dominance.points import points_of
from paretoq_engine.tools.numbering import Numbering, RowsByRank
from paretoq_engine.tools.submission import Rows, Submission
from paretoq_engine.tools.tool import Output, Tool


@dataclass(frozen=True)
class Request:
    rows: Rows
    crowding: bool
    select: int | None


def parse(submission: Submission) -> Request:
    document = submission.document
    return Request(
        submission.rows(), document.get("crowding", True), int(document["select"]) if "select" in document else None
    )


def is_short(request: Request) -> bool:
    return sizes.is_small(request.rows.summary)


def run(request: Request, context: SolverContext) -> Output:
    table = request.rows.table
    if not request.crowding and request.select is None:
        return ranks_alone(table, context)
    points = points_of(table.costs(), context)
    point_ranks = front_ranks(list(points.grid.astype(np.float64)), context)
    ranks = point_ranks[points.of_row]
    output: Output = {"ranks": ranks, "fronts": RowsByRank(ranks)}
    crowding = Crowding(table, points, point_ranks)
    if request.crowding:
        output["crowding"] = spelled(crowding.distances)
    if request.select is not None:
        output["selected_indices"] = _survivors(output["fronts"], crowding, request.select)
    return output


def ranks_alone(table: Table, context: SolverContext) -> Output:
    ranks = front_ranks(table.costs(), context)
    return {"ranks": ranks, "fronts": RowsByRank(ranks)}


def _survivors(fronts: Iterable[Ints], crowding: Crowding, count: int) -> list[int]:
    chosen: list[int] = []
    for front in fronts:
        if len(chosen) >= count:
            break

        def exact(at: int, front: Ints = front) -> Fraction | float:
            return -crowding.exact(front[at])

        chosen += front[best_first(crowding.distances[front], min(count - len(chosen), len(front)), exact)].tolist()
    return chosen


_NUMBERING = Numbering(indices=("fronts", "selected_indices"), per_row=("ranks", "crowding"))
TOOL = Tool("front-sort", "1.0.0", parse, run, is_short=is_short, numbering=_NUMBERING)
