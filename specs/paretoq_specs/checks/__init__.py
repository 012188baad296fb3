"""Checks a tool's input whole, so that a job never fails later for what could be seen at submission.

The manifest's schema comes first. A module here named after the tool adds the rules that a schema cannot state,
and says whether the work is short. A tool without such a module runs as a long job.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from paretoq_specs import catalog
from paretoq_specs.checks.submission import Datasets, Submission
from paretoq_specs.settings import Limits


@dataclass(frozen=True, slots=True)
class Checked:
    short: bool
    dataset: str | None


def check(tool: str, version: str, document: Any, limits: Limits, datasets: Datasets = lambda _: None) -> Checked:
    manifest = catalog.manifest(tool, version)
    takes_tables = "max_cells" in manifest["limits"]
    catalog.input_schema(tool, version).check(_without_cells(document) if takes_tables else document)
    short = _rules(tool, version)(Submission(document, manifest["limits"], limits, datasets))
    return Checked(short, document.get("dataset"))


def _without_cells(document: Any) -> Any:
    """Cells are checked as arrays, far faster than a schema could, so the schema sees one stand-in row."""
    if not isinstance(document, dict):
        return document
    outline = dict(document)
    rows: Any = outline.get("rows")
    if isinstance(rows, list | tuple) or getattr(rows, "ndim", 0) > 0:
        outline["rows"] = [[0]] if len(rows) else []
    if isinstance(outline.get("sets"), list):
        outline["sets"] = [_without_cells(member) for member in outline["sets"]]
    return outline


@cache
def _rules(tool: str, version: str) -> Callable[[Submission], bool]:
    name = f"{__name__}.{catalog.module_name(tool, version)}"
    return import_module(name).check if find_spec(name) else lambda _: False
