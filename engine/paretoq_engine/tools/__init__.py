"""The registry of tools. A tool is a manifest, and the module here that is named after its id and major version."""

from functools import cache
from importlib import import_module
from typing import Any

from paretoq_engine.exact.inline_doubles import is_inline
from paretoq_engine.exact.tables import Table
from paretoq_engine.solvers.context import SolverContext
from paretoq_engine.tools.submission import Datasets, Submission
from paretoq_engine.tools.tool import Output, Tool
from paretoq_specs import catalog
from paretoq_specs.large_json.lazy import fully_parsed, is_lazy_list
from paretoq_specs.limits import ACCEPTED, Limits
from paretoq_specs.schemas import Schema


@cache
def tool_named(id: str, version: str) -> Tool[Any]:
    """Imported on first use, since a command needs only one. Raises `NotFound`."""
    catalog.manifest(id, version)
    major = version.partition(".")[0]
    tool: Tool[Any] = import_module(f"{__name__}.{id.replace('-', '_')}_v{major}").TOOL
    return tool


def all_tools() -> list[Tool[Any]]:
    """A service calls this as it starts, so that no job waits for an import."""
    return [tool_named(id, version) for id, version in catalog.manifests()]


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
    task = Task(tool_named(id, version), Submission(document, limits, datasets))
    tool_named(id, version).check(task.request)
    return task


@cache
def _rules(id: str, version: str) -> tuple[Schema, bool]:
    return catalog.input_schema(id, version), "max_cells" in catalog.manifest(id, version)["limits"]


def accepted(id: str, version: str, document: dict[str, Any], datasets: Datasets) -> Task:
    """The task of an input that passed `check` when it was submitted."""
    return Task(tool_named(id, version), Submission(document, ACCEPTED, datasets))


def _without_cells(document: Any) -> Any:
    """Cells are checked as arrays, far faster than a schema could, so the schema sees one stand-in row."""
    if not isinstance(document, dict):
        return document
    document = dict(document)
    rows: Any = document.get("rows")
    if isinstance(rows, list | tuple | Table) or is_lazy_list(rows) or getattr(rows, "ndim", 0) > 0:
        document["rows"] = [[0]] if len(rows) else []
    elif is_inline(rows):
        document["rows"] = [[0]] if all(rows.values()) else []
    if isinstance(document.get("sets"), list):
        document["sets"] = [_without_cells(member) for member in document["sets"]]
    return document
