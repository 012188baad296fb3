"""Whether a column's decimal mark is a point or a comma. It is settled for the column as a whole, never by cell."""

import re
from collections.abc import Iterable, Mapping, Sequence

from paretoq_engine.exact.columns import Flags
from paretoq_specs.errors import quote
from paretoq_specs.options import option
from paretoq_specs.reading import DecimalMark
from paretoq_tables.cells.arrays import ArrayCells
from paretoq_tables.cells.numerals import PlainNumber
from paretoq_tables.cells.quantities import is_value, read_quantity
from paretoq_tables.doubts import Doubt, Interpretation
from paretoq_tables.options import ReadOptions
from paretoq_tables.sheet import Numeral, Sheet

_SAMPLE = 200
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}\.[0-9]{3}")


def points_are_decimal(sheet: Sheet, at: int, decimal: DecimalMark | None) -> bool:
    """Whether plain cells such as 1.234 can be taken at face value."""
    if decimal:
        return decimal == "point"
    cells = sheet.columns[at]
    return _prove_points(cells[:_SAMPLE]) or _writes_points(sheet) or _prove_points(cells)


def _prove_points(cells: Iterable[str]) -> bool:
    return any(isinstance(cell, Numeral) or not _MAYBE_THOUSANDS.fullmatch(cell) for cell in cells if "." in cell)


def commas_are_decimal(cells: Sequence[str], decimal: DecimalMark | None) -> bool:
    return decimal == "comma" if decimal else _marks_shown(cells[:_SAMPLE]) == {"comma"}


def settle_mark(sheet: Sheet, at: int, readings: Mapping[int, PlainNumber], wanted: Flags, options: ReadOptions) -> str:
    """By the cells that can be read only one way; failing those, by the sheet's other columns."""
    points = sum(reading.comma is None for reading in readings.values())
    commas = sum(reading.point is None for reading in readings.values())
    if points or commas:
        return "point" if points >= commas else "comma"
    doubtful = [row for row, reading in readings.items() if reading.point != reading.comma and wanted[row]]
    if not doubtful:
        return "point"
    cells = sheet.columns[at]
    marks = marks_of_sheet(sheet)
    has_comma = any("," in cells[each] for each in doubtful)
    if marks == {"comma"} and (sheet.delimiter == ";" or (has_comma and sheet.delimiter == "\t")):
        return "comma"
    # Those who put the euro sign after a number also write 1.200 for twelve hundred, whatever stands beside it.
    in_euros = any(cells[each].rstrip().endswith("\N{EURO SIGN}") for each in doubtful)
    sheet_has_points = (marks == {"point"} and sheet.delimiter != ";") if has_comma else _writes_points(sheet)
    if sheet_has_points and not in_euros:
        return "point"
    row = doubtful[0]
    interpretations = [
        Interpretation("point", f"as {readings[row].point}", option("decimal", "point")),
        Interpretation("comma", f"as {readings[row].comma}", option("decimal", "comma")),
    ]
    if in_euros or sheet.delimiter == ";":
        interpretations.reverse()
    fact = f"{quote(cells[row])} can be read two ways, and no other cell of the column settles it"
    return options.choose(Doubt(sheet.fault(row, at, fact).detail, *interpretations))


def _writes_points(sheet: Sheet) -> bool:
    """Semicolons suggest decimal commas, so there it takes evidence; elsewhere it takes none against."""
    marks = marks_of_sheet(sheet)
    return marks == {"point"} if sheet.delimiter == ";" else marks != {"comma"}


def _marks_shown(cells: Iterable[str]) -> set[DecimalMark]:
    readings = (each.number for each in map(read_quantity, filter(is_value, cells)) if each)
    return {"point" if each.point else "comma" for each in readings if each.point is None or each.comma is None}


def marks_of_sheet(sheet: Sheet) -> set[DecimalMark]:
    written = (cells for cells in sheet.columns if not isinstance(cells, ArrayCells))
    return _marks_shown(cell for cells in written for cell in cells[:_SAMPLE])
