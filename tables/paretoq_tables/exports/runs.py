"""What tables of runs mean beyond their cells: which runs failed, and which column names them."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from paretoq_specs.errors import quote
from paretoq_tables.bulk import distinct
from paretoq_tables.cells.numerals import PLAIN, absence
from paretoq_tables.sheet import Sheet, fold


@dataclass(frozen=True)
class ToolExport:
    """A table is this export if it has the state column, an id column and one of the telltale columns."""

    noun: str
    state: str
    finished: str
    ids: tuple[str, ...]
    telltale: str


_EXPORTS = (
    # Optuna's Study.trials_dataframe()
    ToolExport("trial", "state", "COMPLETE", ("number",), r"value|values_.+|datetime_start"),
    # mlflow.search_runs(), and the page's "Download CSV"
    ToolExport(
        "run",
        "status",
        "FINISHED",
        ("tags.mlflow.runName", "Name", "run_id"),
        r"artifact_uri|experiment_id|source type|metrics\..+",
    ),
    # The runs table of Weights & Biases
    ToolExport("run", "state", "finished", ("Name", "ID"), r"runtime|sweep|created"),
    # Ax's Client.summarize() and exp_to_df()
    ToolExport("trial", "trial_status", "COMPLETED", ("arm_name", "trial_index"), r"trial_index"),
)

_STATE_COLUMNS = ("status", "state", "trial_status", "run_status", "job_status", "trial_state", "run_state")
_FINISHED = frozenset(("complete", "completed", "finished", "success", "succeeded", "ok", "done", "terminated"))
_UNFINISHED = re.compile(r"crash|killed|abandon|abort|cancel|interrupt|incomplete|unfinished|preempt|node.fail")
_RUNNING = re.compile(r"running|in.progress")
# Of one test among a candidate's many, these give its result. Of a whole run, they say that there is none.
_FAILED = re.compile(r"fail|error|timed?.?out|time.limit|\boom\b|out.of.memory|pruned|diverged")
_DENIAL = re.compile(r"\b(?:no|0|without|zero)\W+(?:fail|error|crash)|(?:fail|error)\w*\W+(?:free|0|none)\b")
_NUMBER = re.compile(rf"{PLAIN.pattern}|[+-]?inf|nan", re.IGNORECASE)
_STATISTIC = re.compile(r"_(stddev|cv|BigO|RMS)$")


def _state_of(cell: str) -> str:
    """`TrialState.COMPLETE` as "complete"."""
    return re.sub(r"^\w+(?:state|status)\.", "", cell.strip().lower())


def _is_any(state: str, patterns: Collection[re.Pattern[str]]) -> bool:
    return any(pattern.search(state) for pattern in patterns) and not _DENIAL.search(state)


def export_of(sheet: Sheet) -> ToolExport | None:
    for export in _EXPORTS:
        state = sheet.having(export.state)
        if state is None or sheet.having(*export.ids) is None:
            continue
        if any(re.fullmatch(export.telltale, name, re.IGNORECASE) for name in sheet.names):
            # A table of US states can have these names too, but not these values.
            states = set(map(_state_of, sheet.columns[state][:1000]))
            if export.finished.lower() in states or any(
                _is_any(each, (_UNFINISHED, _RUNNING, _FAILED)) for each in states
            ):
                return export
    return None


def unfinished_runs(sheet: Sheet, tested: Collection[int], by_case: bool) -> dict[int, str]:
    """The rows that the file calls failed, abandoned, unfinished or infeasible, each with the reason.

    A user who tests the column that says so, or makes it a criterion, has said which of them count.
    """
    columns = {fold(name): at for at, name in enumerate(sheet.names) if at not in tested}
    export = export_of(sheet)
    if export is not None:
        return _broken_constraints(sheet) | _unfinished_in_export(sheet, export, columns)
    reasons = _benchmark_statistics(sheet) | _unfinished_by_state(sheet, columns, by_case)
    reasons |= _trials_behind(sheet, columns, among_done=True)
    if not by_case:
        reasons |= _unsuccessful(sheet, columns)
    if "exitcodes" in columns:
        reasons |= _failed_commands(sheet, columns["exitcodes"])
    for row, (failed, total) in _failed_requests(sheet, tested).items():
        if 2 * failed >= total:
            reasons[row] = f"{failed:,} of its {total:,} requests failed"
    return reasons


def partly_failed_runs(sheet: Sheet, tested: Collection[int]) -> dict[int, str]:
    failures = _failed_requests(sheet, tested)
    reasons = {row: f"{failed:,} of its {total:,} requests failed" for row, (failed, total) in failures.items()}
    columns = {fold(name): at for at, name in enumerate(sheet.names) if at not in tested}
    return reasons | _trials_behind(sheet, columns, among_done=False)


def _unfinished_in_export(sheet: Sheet, export: ToolExport, columns: dict[str, int]) -> dict[int, str]:
    if fold(export.state) not in columns:
        return {}
    return {
        row: f"the {export.noun} is {quote(cell.strip())}, not {export.finished}"
        for row, cell in enumerate(sheet.columns[columns[fold(export.state)]])
        if _state_of(cell) != export.finished.lower()
    }


def _broken_constraints(sheet: Sheet) -> dict[int, str]:
    reasons = {}
    for at, name in enumerate(sheet.names):
        if name.startswith("system_attrs_constraints"):
            for row, cell in enumerate(sheet.columns[at]):
                if not all(float(number) <= 0 for number in _NUMBER.findall(re.sub(r"(float|int)\d+", "", cell))):
                    reasons[row] = "the trial breaks a constraint of its study"
    return reasons


def _unfinished_by_state(sheet: Sheet, columns: dict[str, int], by_case: bool) -> dict[int, str]:
    """Where no run is called finished, "running" is more likely said of a service in good health."""
    reasons: dict[int, str] = {}
    for at in (columns[key] for key in map(fold, _STATE_COLUMNS) if key in columns):
        cells = sheet.columns[at]
        states = {cell: _state_of(cell) for cell in distinct(cells)}
        patterns = [_UNFINISHED] if by_case else [_UNFINISHED, _FAILED]
        if not _FINISHED.isdisjoint(states.values()):
            patterns.append(_RUNNING)
        unwanted = {cell for cell, state in states.items() if _is_any(state, patterns)}
        for row, cell in enumerate(cells if unwanted else ()):
            if cell in unwanted:
                reasons[row] = f"its {sheet.names[at]} is {quote(cell.strip())}"
    return reasons


def _unsuccessful(sheet: Sheet, columns: dict[str, int]) -> dict[int, str]:
    """By a column of truths, such as `success` or `failed`."""
    reasons = {}
    for key, failure in (("success", "false"), ("succeeded", "false"), ("failed", "true"), ("crashed", "true")):
        for row, cell in enumerate(sheet.columns[columns[key]] if key in columns else ()):
            if cell.strip().lower() == failure:
                reasons[row] = f"its {sheet.names[columns[key]]} is {failure}"
    return reasons


def _trials_behind(sheet: Sheet, columns: dict[str, int], among_done: bool) -> dict[int, str]:
    """Ray Tune does not mark a function's last report as done, so only a trial that is behind the others is not.

    That is sure `among_done`, where some trials are marked. Where none is, it may also have ended early by design.
    """
    if not {"done", "trialid", "trainingiteration"} <= columns.keys():
        return {}
    is_done = [cell.strip().lower() == "true" for cell in sheet.columns[columns["done"]]]
    if any(is_done) != among_done:
        return {}
    steps = [_count(cell) or 0 for cell in sheet.columns[columns["trainingiteration"]]]
    last_step = max((step for step, done in zip(steps, is_done, strict=True) if done == among_done), default=0)
    return {
        row: f"the trial is not done, after {step:,} of {last_step:,} iterations"
        for row, (step, done) in enumerate(zip(steps, is_done, strict=True))
        if not done and step < last_step
    }


def _failed_commands(sheet: Sheet, at: int) -> dict[int, str]:
    """hyperfine lists each run's exit code, with null for one that a signal ended."""
    reasons = {}
    for row, cell in enumerate(sheet.columns[at]):
        codes = re.findall(r"-?\d+|null", cell)
        failed = [code for code in codes if code != "0"]
        if failed:
            reasons[row] = f"{len(failed):,} of its {len(codes):,} runs failed, with the exit code {failed[0]}"
    return reasons


def _failed_requests(sheet: Sheet, tested: Collection[int]) -> dict[int, tuple[int, int]]:
    """For the serving benchmarks of vLLM and its kin: by row, how many requests failed and how many were sent."""
    completed = sheet.having("completed")
    sent = sheet.having("num_prompts")
    failed = sheet.having("failed")
    is_serving = sent is not None or sheet.having("request_throughput") is not None
    if completed is None or not is_serving or completed in tested or failed in tested:
        return {}
    failures = {}
    for row in range(len(sheet)):
        done, asked, lost = (None if at is None else _count(sheet.columns[at][row]) for at in (completed, sent, failed))
        total = max(asked or 0, (done or 0) + (lost or 0))
        if done is not None and done < total:
            failures[row] = (total - done, total)
    return failures


def _count(cell: str) -> int | None:
    whole = cell.strip().removesuffix(".0")
    return int(whole) if whole.isdecimal() and len(whole) < 20 else None


def _benchmark_statistics(sheet: Sheet) -> dict[int, str]:
    """Google Benchmark lists a benchmark's spread, and one that failed, as it lists a time."""
    if not {"name", "iterations", "real_time", "cpu_time"} <= set(sheet.names):
        return {}
    columns = dict(zip(sheet.names, sheet.columns, strict=True))
    reasons = {}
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
