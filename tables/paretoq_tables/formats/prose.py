"""Text that is no table. A hint on how to mend a table would only mislead its owner."""

from collections import Counter
from collections.abc import Callable
from itertools import islice

from paretoq_specs.errors import InvalidInput, LimitExceeded
from paretoq_tables.cells.quantities import is_value
from paretoq_tables.sheet import Sheet
from paretoq_tables.sources import Source

_LOOKED_AT = 200
_SEPARATORS = (",", ";", "\t", "|", None)


def read_if_table(source: Source, read: Callable[[Source], Sheet]) -> Sheet:
    not_a_table = f"{source.label} is not a table: its lines do not fall into named columns of numbers"
    try:
        sheet = read(source)
    except LimitExceeded:
        raise
    except InvalidInput:
        if _is_regular(source.text):
            raise
        raise InvalidInput(not_a_table) from None
    if not _has_numbers(sheet) and (len(sheet) or len(sheet.names) == 1):
        sheet.hint = not_a_table
    return sheet


def _has_numbers(sheet: Sheet) -> bool:
    """Under a header, a column that is mostly numbers. Without one, words beside numbers are lines of a log."""
    columns = [[cell for cell in cells[:_LOOKED_AT] if cell.strip()] for cells in sheet.columns]
    numeric = [2 * sum(map(_is_result, cells)) >= len(cells) > 0 for cells in columns]
    if sheet.has_header:
        return any(numeric)
    has_labels = any(len(set(cells)) == 1 < len(cells) and not _is_result(cells[0]) for cells in columns)
    return any(numeric) and not has_labels


def _is_result(cell: str) -> bool:
    return is_value(cell.strip()) or cell.strip().lower() in ("true", "false")


def _is_regular(text: str) -> bool:
    """Whether, by some separator, at least half of the lines have a number in one same place."""
    written = (line for line in text[: 1 << 16].split("\n") if line.strip() and not line.startswith("#"))
    lines = list(islice(written, _LOOKED_AT))
    for separator in _SEPARATORS:
        rows = [line.split(separator) for line in lines]
        places = Counter(at for row in rows for at, cell in enumerate(row) if is_value(cell.strip(' "')))
        widths = Counter(map(len, rows))
        is_aligned = separator is not None or 2 * max(widths.values(), default=0) >= len(rows)
        if is_aligned and 2 * max(places.values(), default=0) >= len(rows) - 1:
            return True
    return False
