"""What the run tables of Optuna, MLflow, Weights & Biases and Google Benchmark mean beyond their cells."""

import re
from dataclasses import dataclass

from paretoq_specs.errors import quote
from paretoq_tables.cells.numerals import PLAIN, absence
from paretoq_tables.sheet import Sheet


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


_NUMBER = re.compile(rf"{PLAIN.pattern}|[+-]?inf|nan", re.IGNORECASE)
_STATISTIC = re.compile(r"_(stddev|cv|BigO|RMS)$")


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
    reasons, export = _benchmark_statistics(sheet), export_of(sheet)
    if export is None:
        return reasons
    for at, name in enumerate(sheet.names):
        if name.startswith("system_attrs_constraints"):
            for row, cell in enumerate(sheet.columns[at]):
                if not all(float(number) <= 0 for number in _NUMBER.findall(re.sub(r"(float|int)\d+", "", cell))):
                    reasons[row] = "the trial breaks a constraint of its study"
    state = sheet.find(export.state)
    if state not in filtered_by:
        for row, cell in enumerate(sheet.columns[state]):
            if cell.strip().lower().removeprefix("trialstate.") != export.finished.lower():
                reasons[row] = f"the {export.noun} is {quote(cell.strip())}, not {export.finished}"
    return reasons


def _benchmark_statistics(sheet: Sheet) -> dict[int, str]:
    """Google Benchmark lists a benchmark's spread, and one that failed, as it lists a time."""
    if not {"name", "iterations", "real_time", "cpu_time"} <= set(sheet.names):
        return {}
    columns, reasons = dict(zip(sheet.names, sheet.columns, strict=True)), {}
    for row, name in enumerate(columns["name"]):
        aggregate = (
            columns["aggregate_name"][row] if "aggregate_name" in columns else (_STATISTIC.findall(name) or [""])[0]
        )
        if aggregate not in ("", "mean", "median"):
            reasons[row] = f"it is a benchmark's {aggregate}, not a time"
        elif any(columns[flag][row] == "true" for flag in ("error_occurred", "skipped") if flag in columns):
            reasons[row] = "the benchmark did not run to its end"
    return reasons


def name_unnamed_runs(sheet: Sheet) -> Sheet:
    """A run without a name goes by its id."""
    export = export_of(sheet)
    places = list(dict.fromkeys(at for at in map(sheet.having, export.ids if export else ()) if at is not None))
    if len(places) > 1:
        pairs = zip(sheet.columns[places[0]], sheet.columns[places[-1]], strict=True)
        sheet.columns[places[0]] = [id if absence(name) else name for name, id in pairs]
    return sheet
