"""knapsack-01-solve 1.x."""

from collections.abc import Callable

from paretoq_specs.numbers import integer
from paretoq_worker.solvers.knapsack_table import first_optimum
from paretoq_worker.tools.context import Context, Document


def run(document: Document, context: Context) -> Document:
    return answer(document, first_optimum)


def answer(document: Document, solver: Callable[[list[int], list[int], int], list[int]]) -> Document:
    weights, values = ([int(item[field]) for item in document["items"]] for field in ("weight", "value"))
    chosen = solver(weights, values, integer(document["capacity"]))
    return {
        "optimum_value": sum([values[item] for item in chosen]),
        "total_weight": sum([weights[item] for item in chosen]),
        "selected_indices": chosen,
    }
