"""Which column names the rows."""

from collections.abc import Sequence

from paretoq_tables.cells.numerals import absence, read_numeral
from paretoq_tables.exports.runs import export_of
from paretoq_tables.sheet import Sheet

_ID_NAMES = ("id", "name", "run_name", "run_id", "candidate", "label", "variant", "item", "prompt", "model", "trial")


def natural_ids(sheet: Sheet, criteria: Sequence[int]) -> list[int]:
    """The columns that may name the rows, likeliest first: known names, then the first column of words."""
    export = export_of(sheet)
    known = [sheet.having(name) for name in (*(export.ids if export else ()), *_ID_NAMES)]
    wordy = (at for at, cells in enumerate(sheet.columns) if at not in criteria and _is_words(cells[:20]))
    return [at for at in dict.fromkeys([*known, next(wordy, None)]) if at is not None and at not in criteria]


def _is_words(cells: Sequence[str]) -> bool:
    return any(not read_numeral(cell) and not absence(cell) for cell in cells)
