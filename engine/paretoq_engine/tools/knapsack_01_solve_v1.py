"""knapsack-01-solve 1.x."""

from dataclasses import dataclass

from paretoq_engine.exact.numbers import integer
from paretoq_engine.solvers.context import SolverContext
from paretoq_engine.solvers.knapsack.table import first_optimum
from paretoq_engine.tools.numbering import Numbering
from paretoq_engine.tools.submission import Submission
from paretoq_engine.tools.tool import Output, Tool
from paretoq_specs import catalog
from paretoq_specs.errors import LimitExceeded

_MOST_WORK = catalog.manifest("knapsack-01-solve", "1.0.0")["limits"]["max_work_units"]


@dataclass(frozen=True)
class Request:
    weights: list[int]
    values: list[int]
    capacity: int
    lexicographic: bool

    @property
    def work(self) -> int:
        """The cells of the table that dynamic programming fills."""
        return len(self.weights) * (self.capacity + 1)

    def output(self, chosen: list[int]) -> Output:
        return {
            "optimum_value": sum([self.values[item] for item in chosen]),
            "total_weight": sum([self.weights[item] for item in chosen]),
            "selected_indices": chosen,
        }


def parse(submission: Submission) -> Request:
    document = submission.document
    weights, values = ([int(item[name]) for item in document["items"]] for name in ("weight", "value"))
    return Request(weights, values, integer(document["capacity"]), document.get("tie_break") == "lexicographic")


def _check(request: Request) -> None:
    if request.work > _MOST_WORK:
        items = len(request.weights)
        raise LimitExceeded.at(
            "/capacity",
            f"{items} items x (capacity {request.capacity:,} + 1) is {request.work:,} units of work, over "
            f"{_MOST_WORK:,}; lower the capacity to {_MOST_WORK // items - 1:,} or use version 2.0.0",
        )


def run(request: Request, context: SolverContext) -> Output:
    return request.output(first_optimum(request.weights, request.values, request.capacity))


TOOL = Tool("knapsack-01-solve", "1.0.0", parse, run, _check, lambda _: True, Numbering(indices=("selected_indices",)))
