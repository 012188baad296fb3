"""pareto-front-find 2.x."""

from dataclasses import dataclass

import numpy as np

from paretoq_engine.exact.columns import Ints
from paretoq_engine.measures import sizes
from paretoq_engine.measures.criteria import Epsilon
from paretoq_engine.measures.epsilon import kept_witnesses, thinned, tolerances
from paretoq_engine.solvers.context import SolverContext
from paretoq_engine.solvers.dominance.fronts import on_front, witnesses_of_rows
from paretoq_engine.solvers.dominance.points import points_of
from paretoq_engine.tools.numbering import Numbering
from paretoq_engine.tools.submission import Rows, Submission
from paretoq_engine.tools.tool import Output, Tool
from paretoq_specs.records import Records


@dataclass(frozen=True)
class Request:
    rows: Rows
    epsilon: list[Epsilon] | None
    witnesses: bool


def parse(submission: Submission) -> Request:
    rows = submission.rows()
    document = submission.document
    return Request(
        rows, rows.criteria.epsilon(document.get("epsilon"), submission.limits), document.get("witnesses", True)
    )


def is_short(request: Request) -> bool:
    return sizes.is_small(request.rows.summary, epsilon=request.epsilon is not None)


def run(request: Request, context: SolverContext) -> Output:
    table = request.rows.table
    epsilon = request.epsilon
    costs = table.costs()
    if epsilon is None and request.witnesses:
        found = witnesses_of_rows(costs, context)
        excluded = np.flatnonzero(found >= 0)
        return _output(np.flatnonzero(found < 0), excluded, found.take(excluded))
    front = on_front(costs, context if epsilon is None else context.part(0, 0.1))
    if epsilon is not None:
        near = tolerances(table, epsilon)
        front = thinned(table, points_of(costs, context), front, near, context.part(0.1, 0.9))
        if request.witnesses:
            kept = np.flatnonzero(front)
            excluded = np.flatnonzero(~front)
            return _output(kept, excluded, kept_witnesses(near, kept, excluded))
    return {"nondominated_indices": front.nonzero()[0]}


def _output(kept: Ints, excluded: Ints, dominators: Ints) -> Output:
    return {"nondominated_indices": kept, "excluded": Records({"index": excluded, "dominated_by": dominators})}


_NUMBERING = Numbering(indices=("nondominated_indices", "index", "dominated_by"))
TOOL = Tool("pareto-front-find", "2.0.0", parse, run, is_short=is_short, numbering=_NUMBERING)
