"""Tables with a column for each candidate, as papers and product sheets print them."""

import re

from paretoq_specs.errors import InvalidInput
from paretoq_specs.options import option
from paretoq_tables.cells.numerals import is_sign
from paretoq_tables.cells.quantities import is_value
from paretoq_tables.cells.units import is_unit
from paretoq_tables.options import ReadOptions
from paretoq_tables.sheet import Sheet, check_extent, fold

_MOST_ROWS = 2000
_LABEL_COLUMNS = 3
_COMPARISON = re.compile(
    r"[\u0394\u2206\u03b4].*|(?:delta|diff|difference|change|improvement|gain|speed-?up|best|target)\b.*", re.IGNORECASE
)


def upright(sheet: Sheet, options: ReadOptions) -> Sheet:
    """The table with a row for each candidate: turned if the user says so, or if only then it has the criteria."""
    if sheet.roles:  # its layout has said where the candidates are
        return sheet
    if options.across and options.case:
        return _by_case(sheet, options.case, options)
    if len(sheet) > _MOST_ROWS and options.across:
        raise InvalidInput(
            f"{option('across')} takes a row for each criterion, and {sheet.label} has {len(sheet):,} rows"
        )
    if not options.across and (not options.asked or len(sheet) > _MOST_ROWS or sheet.places_of(options.asked)):
        return sheet
    worded = [at for at in range(min(_LABEL_COLUMNS, len(sheet.names))) if not all(map(is_value, sheet.columns[at]))]
    turned = [_turned(sheet, at) for at in worded or [0]]
    best = max(turned, key=lambda each: len(each.places_of(options.asked)))
    has_criteria = len(best) > 0 and len(best.places_of(options.asked)) == len(options.asked)
    return best if options.across or (has_criteria and sheet.has_header) else sheet


def _candidate_columns(sheet: Sheet, first: int) -> list[int]:
    """Not those of remarks, nor one that compares the others."""
    return [
        at
        for at in range(first, len(sheet.names))
        if any(is_value(cell) or cell.lower() in ("true", "false") for cell in sheet.columns[at])
        and not _COMPARISON.fullmatch(sheet.names[at])
    ]


def _turned(sheet: Sheet, label_column: int) -> Sheet:
    rows = [row for row in range(len(sheet)) if row not in sheet.excluded]
    candidates = _candidate_columns(sheet, label_column + 1)
    labels = [sheet.columns[label_column][row] for row in rows]
    turned = Sheet(
        sheet.label,
        ["id" if "name" in map(fold, labels) else "name", *labels],
        [[sheet.names[at] for at in candidates], *([sheet.columns[at][row] for at in candidates] for row in rows)],
        [at + 1 for at in candidates],
        sheet.limits,
        "column",
        sheet.delimiter,
        typed=sheet.typed,
        notes=sheet.notes,
    )
    corner = sheet.names[label_column]
    if turned.having(corner) is None:
        turned.aliases[turned.names[0]] = [corner]
    unit_column = sheet.having("unit", "units")
    for name, row in zip(turned.names[1:], rows, strict=True):
        unit = "" if unit_column is None else sheet.columns[unit_column][row].strip()
        if is_unit(unit) or is_sign(unit):
            turned.units[name] = unit
    return turned


def _by_case(sheet: Sheet, case: str, options: ReadOptions) -> Sheet:
    """A row for each case. The cells are all of one criterion, which goes by the name that the question gives it."""
    case_column = sheet.find(case)
    rows = [row for row in range(len(sheet)) if row not in sheet.excluded]
    candidates = [at for at in _candidate_columns(sheet, 0) if at != case_column and not sheet.names[at].isdigit()]
    shared = [at for at in range(len(sheet.names)) if at not in candidates]
    check_extent(sheet.label, len(rows) * len(candidates), len(shared) + 2, sheet.limits)
    columns = [[sheet.columns[at][row] for row in rows] * len(candidates) for at in shared]
    names = [sheet.names[at] for at in candidates for _ in rows]
    values = [sheet.columns[at][row] for at in candidates for row in rows]
    long = Sheet(
        sheet.label,
        ["candidate", *(sheet.names[at] for at in shared), "value"],
        [names, *columns, values],
        [sheet.lines[row] for row in rows] * len(candidates),
        sheet.limits,
        sheet.unit,
        sheet.delimiter,
        typed=sheet.typed,
        notes=sheet.notes,
        roles=("candidate", case),
    )
    if len(options.asked) == 1 and not long.places_of(options.asked):
        long.names[-1] = options.asked[0]
    return long
