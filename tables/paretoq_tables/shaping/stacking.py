"""Several files' sheets as one, each under the one before."""

from collections.abc import Sequence

from paretoq_specs.errors import InvalidInput
from paretoq_tables.cells.marks import marks_of_sheet
from paretoq_tables.sheet import Sheet, check_extent, fold


def stacked(sheets: Sequence[Sheet], label: str) -> Sheet:
    """Columns are matched by name, and the column `file` says where each row came from."""
    first, total = sheets[0], sum(map(len, sheets))
    _check_alike(sheets)
    names = {fold(name): name for sheet in reversed(sheets) for name in sheet.names}
    keys = list(dict.fromkeys(fold(name) for sheet in sheets for name in sheet.names))
    check_extent(label, total, len(keys), first.limits)
    columns: dict[str, list[str]] = {key: [] for key in keys}
    origins = [sheet.label for sheet in sheets for _ in range(len(sheet))]
    whole = Sheet(
        label, [], [], [line for sheet in sheets for line in sheet.lines], first.limits, first.unit, first.delimiter
    )
    start = 0
    for sheet in sheets:
        own = dict(zip(map(fold, sheet.names), sheet.columns, strict=True))
        if sheet.set_column:
            own["set"], whole.set_column = [f"{sheet.label}: {number}" for number in own["set"]], "set"
        for key, cells in columns.items():
            cells += (
                own[key][:]
                if key in own
                else [sheet.label if key == "set" and not sheet.has_header else ""] * len(sheet)
            )
        whole.notes += sheet.notes if len(sheet) else [*sheet.notes, f"{sheet.label} has a header, and no rows"]
        whole.excluded |= {start + row: reason for row, reason in sheet.excluded.items()}
        whole.aliases |= sheet.aliases
        start += len(sheet)
    whole.names, whole.columns = [names[key] for key in keys], list(columns.values())
    whole.origins, whole.has_header, whole.units = origins, first.has_header, first.units
    if "file" not in columns and first.has_header:
        whole.names.append("file")
        whole.columns.append(origins)
    return whole


def _check_alike(sheets: Sequence[Sheet]) -> None:
    """A column is read as a whole, so its files must agree on what its text means."""
    first = sheets[0]
    marks = {mark: sheet for sheet in sheets for mark in marks_of_sheet(sheet)}
    for sheet in sheets:
        if len(set(map(fold, sheet.names))) < len(sheet.names):
            raise InvalidInput(f"{sheet.label} has columns whose names differ only in case or spacing; rename one")
        width, expected = (len(each.names) - bool(each.set_column) for each in (sheet, first))
        if sheet.has_header != first.has_header or (not sheet.has_header and width != expected):
            raise InvalidInput(f"{sheet.label} does not have the columns of {first.label}; give each file a header")
        if sheet.units != first.units:
            raise InvalidInput(f"{sheet.label} has other units than {first.label}; write each unit in its cells")
        if (len(marks) > 1 and marks["point"] is not marks["comma"]) or (sheet.delimiter == ";") != (
            first.delimiter == ";"
        ):
            one, other = (marks["point"], marks["comma"]) if len(marks) > 1 else (first, sheet)
            raise InvalidInput(
                f"{one.label} and {other.label} may differ in their decimal mark; save them the same way"
            )
