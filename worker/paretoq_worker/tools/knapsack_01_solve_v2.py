"""knapsack-01-solve 2.x."""

import numpy as np

from paretoq_specs.checks.knapsack_01_solve_v2 import is_short
from paretoq_worker.solvers import knapsack_table
from paretoq_worker.tools.context import Context, Document
from paretoq_worker.tools.knapsack_01_solve_v1 import answer


def run(document: Document, context: Context) -> Document:
    def solver(weights: list[int], values: list[int], capacity: int) -> list[int]:
        if is_short(len(weights), capacity):
            return knapsack_table.first_optimum(weights, values, capacity)
        from paretoq_worker.solvers import knapsack

        find = knapsack.first_optimum if document.get("tie_break") == "lexicographic" else knapsack.any_optimum
        chosen: list[int] = find(
            np.array(weights, np.int64), np.array(values, np.int64), capacity, context.effort
        ).tolist()
        return chosen

    return answer(document, solver)
