"""knapsack-choice-solve 1.x."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from paretoq_engine.exact.columns import Ints
from paretoq_engine.exact.numbers import integer
from paretoq_engine.solvers.context import SolverContext
from paretoq_engine.solvers.knapsack.choice import best_choice
from paretoq_engine.solvers.knapsack.curve import curve
from paretoq_engine.solvers.knapsack.groups import Groups
from paretoq_engine.solvers.knapsack.stopping import Unfinished
from paretoq_engine.tools.submission import Submission
from paretoq_engine.tools.tool import Output, Tool
from paretoq_engine.tools.unfinished import stopped
from paretoq_specs import catalog
from paretoq_specs.errors import InvalidInput, LimitExceeded
from paretoq_specs.records import Records

_LIMITS = catalog.manifest("knapsack-choice-solve", "1.0.0")["limits"]
_NOTHING = {"weight": 0, "value": 0}
_SHORT_ITEMS = 200


@dataclass(frozen=True)
class Request:
    """All groups' items in a row. A group that is not required starts with one that stands for taking nothing."""

    weights: Ints
    values: Ints
    sizes: Ints
    optional: Ints
    capacity: int
    curve: bool

    def selected(self, places: Ints) -> list[int | None]:
        indices = places - (np.cumsum(self.sizes) - self.sizes) - self.optional
        return [None if index < 0 else index for index in indices.tolist()]


def parse(submission: Submission) -> Request:
    document = submission.document
    items: list[dict[str, Any]] = []
    sizes = []
    optional = []
    for at, group in enumerate(document["groups"]):
        is_optional = not group.get("required", True)
        choices = [_NOTHING, *group["items"]] if is_optional else group["items"]
        if not choices:
            message = 'a required group needs an item; give one, or "required": false'
            raise InvalidInput.at(f"/groups/{at}/items", message)
        items += choices
        sizes.append(len(choices))
        optional.append(is_optional)
    weights, values = (np.array([item[name] for item in items], np.int64) for name in ("weight", "value"))
    shape = np.array(sizes, np.int64), np.array(optional, np.int64)
    return Request(weights, values, *shape, integer(document["capacity"]), document.get("curve", False))


def _check(request: Request) -> None:
    count = len(request.weights) - int(request.optional.sum())
    if count > _LIMITS["max_items"]:
        raise LimitExceeded.at("/groups", f"there are {count:,} items in all; the limit is {_LIMITS['max_items']:,}")
    if not count:
        return
    starts = np.cumsum(request.sizes) - request.sizes
    for name, numbers in (("weights", request.weights), ("values", request.values)):
        total = sum(np.maximum.reduceat(np.abs(numbers), starts).tolist())
        if total > _LIMITS["max_total"]:
            message = (
                f"the groups' largest {name} add up to {total:,}, over {_LIMITS['max_total']:,}; use a coarser unit"
            )
            raise LimitExceeded.at("/groups", message)


def is_short(request: Request) -> bool:
    return len(request.weights) <= _SHORT_ITEMS and request.capacity <= 10_000


def run(request: Request, context: SolverContext) -> Output:
    owners = np.repeat(np.arange(len(request.sizes)), request.sizes)
    groups = Groups.of(owners, request.weights, request.values)
    capacity = request.capacity
    if groups.weight > capacity:
        output: Output = {
            "feasible": False,
            "optimum_value": None,
            "total_weight": None,
            "selected": [None] * len(request.sizes),
            "least_capacity": groups.weight,
        }
        return output | {"curve": []} if request.curve else output
    points = {"curve": _curve(groups, capacity, context.part(0, 0.9))} if request.curve else {}
    try:
        places, weight, value = best_choice(groups, capacity, context)
    except Unfinished as stop:
        totals = int(request.values[stop.best].sum()), int(request.weights[stop.best].sum())
        raise stopped(stop, *totals, "selected", request.selected(stop.best)) from None
    return {
        "feasible": True,
        "optimum_value": value,
        "total_weight": weight,
        "selected": request.selected(places),
    } | points


def _curve(groups: Groups, capacity: int, context: SolverContext) -> Records:
    points = curve(groups, capacity, _LIMITS["max_curve_points"], context)
    if points is None:
        advice = "round the weights to a coarser unit, or lower the capacity"
        raise LimitExceeded.at("/curve", f"the curve passes {_LIMITS['max_curve_points']:,} points; {advice}")
    return Records({"weight": points[0], "value": points[1]})


TOOL = Tool("knapsack-choice-solve", "1.0.0", parse, run, _check, is_short)
