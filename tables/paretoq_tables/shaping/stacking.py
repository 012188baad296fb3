"""Several files' sheets as one, each under the one before."""

from collections import Counter
from collections.abc import Sequence

from paretoq_specs.errors import InvalidInput
from paretoq_tables.cells.column_units import split_heading, stated_unit_name
from paretoq_tables.cells.marks import marks_of_sheet
from paretoq_tables.sheet import Sheet, check_extent, fold, with_unit

# Where a column stands: in which sheet, and at which place there.
Places = dict[Sheet, int]


def stacked(sheets: Sequence[Sheet], label: str) -> Sheet:
    """Columns are matched by name, whatever unit a heading adds. The column `file` says where each row came from."""
    first = sheets[0]
    _check_alike(sheets)
    matched = _matched_columns(sheets)
    check_extent(label, sum(map(len, sheets)), len(matched), first.limits)
    lines = [line for sheet in sheets for line in sheet.lines]
    whole = Sheet(label, [], [], lines, first.limits, first.unit, first.delimiter, has_header=first.has_header)
    start = 0
    for sheet in sheets:
        whole.notes += sheet.notes if len(sheet) else [*sheet.notes, f"{sheet.label} has a header, and no rows"]
        whole.excluded |= {start + row: reason for row, reason in sheet.excluded.items()}
        whole.aliases |= sheet.aliases
        whole.set_column = whole.set_column or sheet.set_column
        start += len(sheet)
    for places in matched:
        _add_column(whole, sheets, places)
    whole.origins = [sheet.label for sheet in sheets for _ in range(len(sheet))]
    whole.roles = first.roles if all(sheet.roles == first.roles for sheet in sheets) else None
    whole.hint = first.hint if all(sheet.hint for sheet in sheets) else None
    if whole.having("file") is None and first.has_header:
        whole.names.append("file")
        whole.columns.append(whole.origins)
    return whole


def _matched_columns(sheets: Sequence[Sheet]) -> list[Places]:
    stems = {sheet: [fold(split_heading(name)[0]) for name in sheet.names] for sheet in sheets}
    # One file may have both `cost_usd` and `cost_eur`. Then only the whole name tells columns apart.
    repeated = {stem for own in stems.values() for stem, count in Counter(own).items() if count > 1}
    matched: dict[str, Places] = {}
    for sheet in sheets:
        for at, stem in enumerate(stems[sheet]):
            matched.setdefault(fold(sheet.names[at]) if stem in repeated else stem, {})[sheet] = at
    return list(matched.values())


def _add_column(whole: Sheet, sheets: Sequence[Sheet], places: Places) -> None:
    """Where the files give a column different units, each cell carries that of its file."""
    names = [sheet.names[at] for sheet, at in places.items()]
    units = {sheet: stated_unit_name(sheet, at) for sheet, at in places.items()}
    units_differ = len(set(units.values())) > 1
    name = split_heading(names[0])[0] if units_differ else names[0]
    is_set = name == whole.set_column
    cells: list[str] = []
    for sheet in sheets:
        if sheet not in places:
            cells += [sheet.label if is_set and not sheet.has_header else ""] * len(sheet)
        elif is_set and sheet.set_column:
            cells += [f"{sheet.label}: {number}" for number in sheet.columns[places[sheet]]]
        elif units_differ:
            cells += [with_unit(cell, units[sheet]) for cell in sheet.columns[places[sheet]]]
        else:
            cells += sheet.columns[places[sheet]][:]
    whole.names.append(name)
    whole.columns.append(cells)
    whole.aliases[name] = list(dict.fromkeys([*whole.aliases.get(name, ()), *names]))
    unit = next(iter(units.values()))
    if unit and not units_differ:
        whole.units[name] = unit


def _check_alike(sheets: Sequence[Sheet]) -> None:
    """A column is read as a whole, so its files must agree on what its text means."""
    first = sheets[0]
    marks = {mark: sheet for sheet in sheets for mark in marks_of_sheet(sheet)}
    marks_differ = len(marks) > 1 and marks["point"] is not marks["comma"]
    for sheet in sheets:
        if len(set(map(fold, sheet.names))) < len(sheet.names):
            raise InvalidInput(f"{sheet.label} has columns whose names differ only in case or spacing; rename one")
        width, expected = (len(each.names) - bool(each.set_column) for each in (sheet, first))
        if sheet.has_header != first.has_header or (not sheet.has_header and width != expected):
            raise InvalidInput(f"{sheet.label} does not have the columns of {first.label}; give each file a header")
        if marks_differ or (sheet.delimiter == ";") != (first.delimiter == ";"):
            one, other = (marks["point"], marks["comma"]) if len(marks) > 1 else (first, sheet)
            raise InvalidInput(
                f"{one.label} and {other.label} may differ in their decimal mark; save them the same way"
            )
