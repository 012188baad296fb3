"""The registry of tools. A tool is a manifest, and one module here that is listed in `TOOLS`."""

from functools import cache
from typing import Any

from paretoq_engine.exact.tables import Table
from paretoq_engine.solvers.context import SolverContext
from paretoq_engine.tools import (
    candidates_check_v1,
    candidates_choose_v1,
    dominance_compare_v1,
    evaluations_plan_v1,
    front_confidence_v1,
    front_sort_v1,
    fronts_compare_v1,
    hypervolume_compute_v1,
    knapsack_01_solve_v1,
    knapsack_01_solve_v2,
    knapsack_choice_solve_v1,
    objectives_evaluate_v1,
    pareto_front_find_v1,
    pareto_front_find_v2,
    policies_combine_v1,
)
from paretoq_engine.tools.submission import Datasets, Submission
from paretoq_engine.tools.tool import Output, Tool
from paretoq_specs import catalog
from paretoq_specs.large_json.lazy import fully_parsed, is_lazy_list
from paretoq_specs.limits import ACCEPTED, Limits
from paretoq_specs.schemas import Schema

_LISTED: list[Tool[Any]] = [
    candidates_check_v1.TOOL,
    candidates_choose_v1.TOOL,
    dominance_compare_v1.TOOL,
    evaluations_plan_v1.TOOL,
    front_confidence_v1.TOOL,
    front_sort_v1.TOOL,
    fronts_compare_v1.TOOL,
    hypervolume_compute_v1.TOOL,
    knapsack_01_solve_v1.TOOL,
    knapsack_01_solve_v2.TOOL,
    knapsack_choice_solve_v1.TOOL,
    objectives_evaluate_v1.TOOL,
    pareto_front_find_v1.TOOL,
    pareto_front_find_v2.TOOL,
    policies_combine_v1.TOOL,
]
TOOLS = {(tool.id, tool.version): tool for tool in _LISTED}


class Task:
    """A tool with its parsed request."""

    def __init__(self, tool: Tool[Any], submission: Submission) -> None:
        self._tool = tool
        self.request = tool.parse(submission)
        self._positions = submission.positions()
        self._skipped = submission.document.get("skipped", [])
        self.dataset: str | None = submission.document.get("dataset")

    @property
    def short(self) -> bool:
        return self._tool.is_short(self.request)

    def run(self, context: SolverContext) -> Output:
        output = self._tool.run(self.request, context)
        numbering = self._tool.numbering
        positions = self._positions
        if positions is None:
            return output
        output = numbering.renumbered(output, positions)
        output = numbering.spread(output, positions, len(positions) + len(self._skipped))
        return output | {"skipped": self._skipped}


def check(id: str, version: str, document: Any, limits: Limits, datasets: Datasets = lambda _: None) -> Task:
    """The task of a new input, which is checked whole."""
    schema, takes_tables = _rules(id, version)
    schema.check(_without_cells(document) if takes_tables else document)
    document = fully_parsed(document, but=["rows"] if takes_tables else [])
    task = Task(TOOLS[id, version], Submission(document, limits, datasets))
    TOOLS[id, version].check(task.request)
    return task


@cache
def _rules(id: str, version: str) -> tuple[Schema, bool]:
    return catalog.input_schema(id, version), "max_cells" in catalog.manifest(id, version)["limits"]


def accepted(id: str, version: str, document: dict[str, Any], datasets: Datasets) -> Task:
    """The task of an input that passed `check` when it was submitted."""
    catalog.manifest(id, version)  # an API that is newer than this worker may have accepted a tool that it lacks
    return Task(TOOLS[id, version], Submission(document, ACCEPTED, datasets))


def _without_cells(document: Any) -> Any:
    """Cells are checked as arrays, far faster than a schema could, so the schema sees one stand-in row."""
    if not isinstance(document, dict):
        return document
    document = dict(document)
    rows: Any = document.get("rows")
    if isinstance(rows, list | tuple | Table) or is_lazy_list(rows) or getattr(rows, "ndim", 0) > 0:
        document["rows"] = [[0]] if len(rows) else []
    if isinstance(document.get("sets"), list):
        document["sets"] = [_without_cells(member) for member in document["sets"]]
    return document
