"""Rows under a table that sum it up, and are no candidates."""

import re
from collections.abc import Iterator

from paretoq_engine.exact.columns import Flags
from paretoq_specs.options import option
from paretoq_tables.sheet import Sheet

TOTAL = re.compile(r"(?:grand |sub)?totals?:?", re.IGNORECASE)
# A candidate may well have one of these names, so such a row is only pointed out.
_STATISTIC = re.compile(r"(?:sum|average|avg\.?|mean|median|min(?:imum)?|max(?:imum)?|overall):?", re.IGNORECASE)

_FOOT_ROWS = 6


def foot_rows(sheet: Sheet, label: re.Pattern[str]) -> dict[int, int]:
    """The last rows whose first cell with anything in it is such a label, each with that cell's column."""
    found = {}
    for row in range(max(1, len(sheet) - _FOOT_ROWS), len(sheet)):
        at = next((at for at, cells in enumerate(sheet.columns) if cells[row].strip()), 0)
        if label.fullmatch(sheet.columns[at][row].strip()):
            found[row] = at
    return found


def summary_doubts(sheet: Sheet, wanted: Flags) -> Iterator[str]:
    for row, at in foot_rows(sheet, _STATISTIC).items():
        if wanted[row]:
            mend = option("where", f"{sheet.names[at]} != {sheet.columns[at][row].strip()}")
            yield f"{sheet.place(row)} may sum up the others. If so, leave it out with {mend}"
