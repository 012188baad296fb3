"""The candidates that a file names and gives no values. A frontier marks the values that it has of them as stale."""

from paretoq_specs.options import option
from paretoq_tables.shaping.selection import Selection
from paretoq_tables.shaping.shaped import LEFT_OUT
from paretoq_tables.sheet import Sheet

_LONGEST_ID = 1000
_LONGEST_REASON = 500


def skipped_candidates(rows: Selection) -> dict[str, str]:
    """By id: where and why."""
    data = rows.data
    kept = set(rows.ids_at(rows.indices.tolist()))
    # What an export leaves out are its failed runs, and what another table does are totals, comments and the like.
    ignored = frozenset() if data.sheet.case_table else data.not_candidates
    named = zip(data.ids_at([each["index"] for each in rows.skipped]), rows.skipped, strict=True)
    return _shortened(
        {
            id: f"{data.sheet.place(each['index'])}: {each['reason'].removesuffix(LEFT_OUT)}"
            for id, each in named
            if id not in kept and each["index"] not in ignored
        }
    )


def runs_if_all_failed(sheet: Sheet) -> dict[str, str]:
    """Such an export has no figures, and so not even the criteria's columns."""
    runs = sheet.case_table.evaluation.candidates if sheet.case_table else []
    failures = {run.id: f"{run.source.label}: {run.failure}" for run in runs if run.failure}
    return _shortened(failures) if all(run.failure for run in runs) else {}


def filtered_candidates(rows: Selection) -> dict[str, str]:
    """Those of which `where` left no row."""
    data = rows.data
    if not rows.filtered and not data.filtered:
        return {}
    kept = set(rows.ids_at(rows.indices.tolist()))
    named = data.ids_at([index for index in range(len(data.sheet)) if index not in data.not_candidates])
    return _shortened({id: f"its latest results do not meet {option('where')}" for id in named if id not in kept})


def _shortened(reasons: dict[str, str]) -> dict[str, str]:
    return {id[:_LONGEST_ID]: reason[:_LONGEST_REASON] for id, reason in reasons.items()}
