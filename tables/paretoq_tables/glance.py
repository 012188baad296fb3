"""What a file holds, for someone who has yet to pick its criteria."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from paretoq_specs.errors import LimitExceeded
from paretoq_tables.doubts import ReadingAttempt
from paretoq_tables.for_frontiers.candidates import held_candidates
from paretoq_tables.options import ReadOptions
from paretoq_tables.reading import open_runs, sheet_of_runs
from paretoq_tables.sources import HeldFile

_MOST_COLUMNS = 2000
_EXAMPLES = 3
_LOOKED_AT = 1000
_LONGEST = 60
_OF_RUNS = ("accuracy", "latency", "cost", "robustness")


def glance(file: HeldFile, options: ReadOptions) -> dict[str, Any]:
    """Doubts wait for the criteria, which alone show whether they matter."""
    [run] = open_runs(file, replace(options, doubts=ReadingAttempt()), [])
    held = held_candidates(run.tree, run.source)
    if held:
        first = held[0]
        names = first.get("values") or first.get("cases", {}).get("results") or _OF_RUNS
        cells = {name: [str(each.get("values", {}).get(name, "")) for each in held[:_LOOKED_AT]] for name in names}
        return {"rows": len(held), "columns": _described(file, list(cells), list(cells.values())), "warnings": []}
    sheet = sheet_of_runs([run])
    if options.per_case and sheet.case_table is not None and len(sheet.case_table.sheet):
        sheet = sheet.case_table.sheet
    return {"rows": len(sheet), "columns": _described(file, sheet.names, sheet.columns), "warnings": sheet.notes}


def _described(file: HeldFile, names: Sequence[str], columns: Sequence[Sequence[str]]) -> list[dict[str, Any]]:
    if len(names) > _MOST_COLUMNS:
        raise LimitExceeded(f"{file.name} has {len(names):,} columns; keep at most {_MOST_COLUMNS:,}")
    distinct = (dict.fromkeys(filter(None, (cell.strip() for cell in cells[:_LOOKED_AT]))) for cells in columns)
    return [
        {"name": name, "examples": [cell[:_LONGEST] for cell in islice(cells, _EXAMPLES)]}
        for name, cells in zip(names, distinct, strict=True)
    ]
