"""Which column names the rows."""

from collections.abc import Sequence

from paretoq_tables.cells.numerals import absence, read_numeral
from paretoq_tables.exports.runs import export_of
from paretoq_tables.sheet import ID_NAMES, Sheet

_LOOKED_AT = 20


def natural_ids(sheet: Sheet, criteria: Sequence[int]) -> list[int]:
    """The columns that may name the rows, likeliest first: known names, then the first column of words."""
    export = export_of(sheet)
    known = [sheet.having(name) for name in (*(export.ids if export else ()), *ID_NAMES)]
    found = dict.fromkeys([*known, _first_of_words(sheet, criteria)])
    return [at for at in found if at is not None and at not in criteria]


def _first_of_words(sheet: Sheet, criteria: Sequence[int]) -> int | None:
    """One that says the same of every row, such as a backend, names nothing, and is taken only for want of another."""
    wordy = [at for at, cells in enumerate(sheet.columns) if at not in criteria and is_words(cells[:_LOOKED_AT])]
    for at in wordy:
        cells = sheet.columns[at]
        if len(cells) == 1 or any(cell != cells[0] for cell in cells):
            return at
    return next(iter(wordy), None)


def is_words(cells: Sequence[str]) -> bool:
    return any(not (read_numeral(cell) or absence(cell) or cell.lower() in ("true", "false")) for cell in cells)
