"""What the run tables of Optuna, MLflow and Weights & Biases mean beyond their cells."""

import ast
import re
from dataclasses import dataclass

from paretoq_specs.errors import InvalidInput, quote
from paretoq_tables.cells.numerals import PLAIN
from paretoq_tables.sheet import Numeral, Sheet, check_extent, text_of


@dataclass(frozen=True)
class Export:
    """A table is this export if it has the state column, an id column and one of the telltale columns."""

    noun: str
    state: str
    finished: str
    ids: tuple[str, ...]
    telltale: str


_EXPORTS = (
    # Study.trials_dataframe()
    Export("trial", "state", "COMPLETE", ("number",), r"value|values_.+|datetime_start"),
    # mlflow.search_runs(), and the page's "Download CSV"
    Export(
        "run",
        "status",
        "FINISHED",
        ("tags.mlflow.runName", "Name", "run_id"),
        r"artifact_uri|experiment_id|source type|metrics\..+",
    ),
    # The runs table of Weights & Biases
    Export("run", "state", "finished", ("Name", "ID"), r"runtime|sweep|created"),
)


def export_of(sheet: Sheet) -> Export | None:
    for export in _EXPORTS:
        state = sheet.having(export.state)
        if state is None or sheet.having(*export.ids) is None:
            continue
        if any(re.fullmatch(export.telltale, name, re.IGNORECASE) for name in sheet.names):
            # A table of US states can have these names too, but not these values.
            states = {cell.strip().lower().removeprefix("trialstate.") for cell in sheet.columns[state][:1000]}
            if states & {export.finished.lower(), "running", "pruned", "fail", "failed", "crashed", "killed"}:
                return export
    return None


def rows_that_do_not_count(sheet: Sheet, filtered_by: set[int]) -> dict[int, str]:
    """Unfinished runs and infeasible trials, each with the reason.

    A user who filters on the state column has said which states count.
    """
    reasons: dict[int, str] = {}
    export = export_of(sheet)
    if export is None:
        return reasons
    for at, name in enumerate(sheet.names):
        if name.startswith("system_attrs_constraints"):
            for row, cell in enumerate(sheet.columns[at]):
                if any(float(number) > 0 for number in PLAIN.findall(re.sub(r"float\d+", "", cell))):
                    reasons[row] = "the trial breaks a constraint of its study"
    state = sheet.find(export.state)
    if state not in filtered_by:
        for row, cell in enumerate(sheet.columns[state]):
            if cell.strip().lower().removeprefix("trialstate.") != export.finished.lower():
                reasons.setdefault(row, f"the {export.noun} is {quote(cell.strip())}, not {export.finished}")
    return reasons


def unfold_wandb(sheet: Sheet) -> Sheet:
    """The export script in W&B's guide writes each run's summary and config as one cell. Give each key a column."""
    if not {"summary", "config", "name"} <= set(sheet.names):
        return sheet
    for name in ("summary", "config"):
        at = sheet.names.index(name)
        cells = sheet.columns[at]
        if not all(cell.startswith("{") for cell in cells):
            continue
        unfolded: dict[str, list[str]] = {}
        for row, cell in enumerate(cells):
            try:
                members = _members(ast.parse(cell, mode="eval").body, name)
            except (SyntaxError, ValueError, RecursionError, MemoryError):
                raise sheet.fault(
                    row, at, f"{quote(cell)} is not a dictionary; export it again", InvalidInput
                ) from None
            for key, value in members:
                if key not in unfolded:
                    check_extent(sheet.label, len(sheet), len(unfolded) + 1, sheet.limits)
                    unfolded[key] = [""] * len(sheet)
                unfolded[key][row] = value
        sheet.names[at : at + 1], sheet.columns[at : at + 1] = unfolded, unfolded.values()
    return sheet


def _members(node: ast.expr, name: str) -> list[tuple[str, str]]:
    """Reads the syntax tree only: nothing is evaluated."""
    if isinstance(node, ast.Dict):
        pairs = zip(node.keys, node.values, strict=True)
        named = [(f"{name}.{key.value!s}", value) for key, value in pairs if isinstance(key, ast.Constant)]
        return [member for key, value in named for member in _members(value, key)]
    if isinstance(node, ast.Constant):
        return [(name, text_of(node.value))]
    text = ast.unparse(node)
    return [(name, Numeral(text) if PLAIN.fullmatch(text) else text)]
