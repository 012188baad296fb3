"""Rows that sum up or annotate others, and are no candidates."""

import re
from collections.abc import Iterator, Sequence

from paretoq_engine.exact.columns import Flags
from paretoq_specs.options import option
from paretoq_tables.cells.arrays import ArrayCells
from paretoq_tables.cells.number_columns import KnownCells
from paretoq_tables.cells.quantities import is_value
from paretoq_tables.sheet import Sheet

_TOTAL = re.compile(r"(?:grand |sub)?totals?:?", re.IGNORECASE)
# A candidate may well have one of these names, so such a row is only pointed out.
_STATISTIC = re.compile(r"(?:sum|average|avg\.?|mean|median|min(?:imum)?|max(?:imum)?|overall|all):?", re.IGNORECASE)

_IN_BRACKETS = re.compile(r"(?:\(.*\))?")
_FOOT_ROWS, _LONGEST_BY_HAND = 6, 10_000


def _foot_rows(sheet: Sheet) -> dict[int, int]:
    """The last rows whose first cell with anything in it sounds like a summary, each with that cell's column."""
    found = {}
    for row in () if sheet.reduced else range(max(1, len(sheet) - _FOOT_ROWS), len(sheet)):
        at = next((at for at, cells in enumerate(sheet.columns) if cells[row].strip()), 0)
        if any(label.fullmatch(sheet.columns[at][row].strip()) for label in (_TOTAL, _STATISTIC)):
            found[row] = at
    return found


def total_rows(sheet: Sheet) -> Iterator[int]:
    """A total has no candidate below it, and no other row has its label: that would make it a category."""
    labelled = _foot_rows(sheet)
    for row, at in labelled.items():
        label, below = sheet.columns[at][row], set(range(row, len(sheet))) - labelled.keys()
        if (
            _TOTAL.fullmatch(label.strip())
            and not any(is_value(cells[other]) for other in below for cells in sheet.columns)
            and (label.lower().startswith("sub") or sheet.columns[at].count(label) == 1)
        ):
            yield row


def summary_doubts(sheet: Sheet, wanted: Flags) -> Iterator[str]:
    for row, at in _foot_rows(sheet).items():
        if wanted[row]:
            mend = option("where", f"{sheet.names[at]} != {sheet.columns[at][row].strip()}")
            yield f"{sheet.place(row)} may sum up the others. If so, leave it out with {mend}"
    if (
        2 < len(sheet) <= _LONGEST_BY_HAND
        and wanted[-1]
        and not (names := sheet.columns[0][:])[-1].strip()
        and all(names[:-1])
    ):
        yield (
            f"{sheet.place(len(sheet) - 1)} alone has no {sheet.names[0]}, so it may sum up the others. If so, "
            "remove it"
        )


def spread_rows(sheet: Sheet, criteria: Sequence[int], doubts: list[str]) -> dict[int, str]:
    """Nameless rows whose numbers all stand in brackets, as papers print a standard deviation under each mean."""
    first = sheet.columns[criteria[0]] if criteria else ()
    if isinstance(first, ArrayCells | KnownCells) or "(" not in "".join(first):
        return {}
    rows = [
        row
        for row in range(1, len(sheet))
        if "(" in first[row]
        and "(" not in first[row - 1]
        and not sheet.columns[0][row].strip()
        and all(_IN_BRACKETS.fullmatch(cells[row].strip()) for cells in sheet.columns)
    ]
    if rows:
        doubts.append(
            f"{sheet.located(rows[0])}: a row with no name and its numbers in brackets was taken for the spread of "
            "the row above, and skipped. If they are negative numbers, give the row a name"
        )
    return dict.fromkeys(rows, "it holds the spread of the row above")
