"""knapsack-01-solve 2.x."""

import numpy as np

from paretoq_engine.solvers.context import SolverContext
from paretoq_engine.solvers.knapsack.stopping import Unfinished
from paretoq_engine.tools import knapsack_01_solve_v1 as v1
from paretoq_engine.tools.tool import Output, Tool
from paretoq_engine.tools.unfinished import stopped
from paretoq_specs import catalog
from paretoq_specs.errors import LimitExceeded

_LARGEST_TOTAL = catalog.manifest("knapsack-01-solve", "2.0.0")["limits"]["max_total"]
_SHORT_ITEMS = 1000
_SHORT_WORK = 2_000_000


def _check(request: v1.Request) -> None:
    for name, numbers in (("weights", request.weights), ("values", request.values)):
        total = sum([each for each in numbers if each > 0])
        if total > _LARGEST_TOTAL:
            raise LimitExceeded.at(
                "/items", f"the {name} add up to {total:,}, over {_LARGEST_TOTAL:,}; use a coarser unit"
            )


def is_short(request: v1.Request) -> bool:
    return len(request.weights) <= _SHORT_ITEMS and request.work <= _SHORT_WORK


def run(request: v1.Request, context: SolverContext) -> Output:
    if is_short(request):
        return v1.run(request, context)
    from paretoq_engine.solvers.knapsack import large

    find = large.first_optimum if request.lexicographic else large.any_optimum
    weights = np.array(request.weights, np.int64)
    values = np.array(request.values, np.int64)
    try:
        return request.output(find(weights, values, request.capacity, context).tolist())
    except Unfinished as stop:
        totals = int(values[stop.best].sum()), int(weights[stop.best].sum())
        raise stopped(stop, *totals, "selected_indices", stop.best.tolist()) from None


TOOL = Tool("knapsack-01-solve", "2.0.0", v1.parse, run, _check, is_short, v1.TOOL.numbering)
