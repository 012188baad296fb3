"""Test runs, as objectives-evaluate takes them."""

from typing import Any

from paretoq_engine.exact.numbers import exact
from paretoq_specs.errors import InvalidInput
from paretoq_tables.candidates import held_candidates
from paretoq_tables.exports.promptfoo import evaluation_of, is_promptfoo
from paretoq_tables.formats import is_file, read_sheet, sheet_of_source, tree_of
from paretoq_tables.formats.json_text import as_json
from paretoq_tables.options import ReadOptions
from paretoq_tables.shaping.selection import Selection, select
from paretoq_tables.sources import Source, open_source

_FIELDS = ("success", "duration_ms", "prompt_tokens", "completion_tokens", "quality_score")


def read_evaluation(data: Any, options: ReadOptions) -> tuple[dict[str, Any], Selection | None]:
    """From promptfoo's output, from such an input, or from a table with a row a run, whose rows are then given too."""
    source = open_source(data, options) if is_file(data) else Source("the data", "", b"", options)
    tree = tree_of(source) if is_file(data) else data
    if is_promptfoo(tree):
        return evaluation_of(tree, source), None
    if (held := held_candidates(tree, source)) is not None:
        settings = {key: value for key, value in tree.items() if key != "candidates"} if "candidates" in tree else {}
        return {**as_json(settings, source), "candidates": held}, None
    sheet = sheet_of_source(source) if is_file(data) else read_sheet(data, options)
    rows = None if any(sheet.having(name) is None for name in _FIELDS) else select(sheet, _FIELDS, options)
    if rows is None or rows.id_column is None:
        raise InvalidInput(
            f'{sheet.label} holds no runs; give promptfoo\'s JSON output, {{"candidates": [{{"id", "runs"}}]}}, '
            f"or a table with the columns id, {', '.join(_FIELDS)}"
        )
    groups = rows.groups(rows.id_column)
    return {"candidates": [{"id": id, "runs": [_run(rows, at) for at in groups[id].tolist()]} for id in groups]}, rows


def _run(rows: Selection, position: int) -> dict[str, Any]:
    run: dict[str, Any] = {
        name: float(exact(cell)) if isinstance(cell, str) else cell
        for name, cell in zip(_FIELDS, rows.cells(position), strict=True)
    }
    if run["success"] not in (0, 1):
        raise rows.sheet.fault(
            int(rows.indices[position]), rows.sheet.find("success"), "write true or false, or 1 or 0"
        )
    return run | {"success": bool(run["success"])}
