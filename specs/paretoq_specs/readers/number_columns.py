"""A column of text as exact numbers. The decimal mark is settled for the column as a whole, never guessed by cell."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress, count
from operator import ne, not_

import numpy as np
import orjson
from numpy.typing import NDArray

from paretoq_specs.columns import BadCell, Column, column_of
from paretoq_specs.errors import quote
from paretoq_specs.readers.frames import ArrayCells
from paretoq_specs.readers.numerals import PLAIN, DecimalMark, Reading, absence, is_above_one, read_numeral
from paretoq_specs.readers.sheet import Numeral, Sheet
from paretoq_specs.settings import Limits

Mask = NDArray[np.bool_]

_SAMPLE, _STRETCH = 200, 1000
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}\.[0-9]{3}")
_TWO_COMMAS = re.compile(r",[^\n,]*,")


@dataclass(frozen=True)
class Numbers:
    """One number for each row of the sheet. Rows that have none hold 0; `absent` says why for those asked about."""

    column: Column
    absent: dict[int, str]


def read_numbers(sheet: Sheet, at: int, wanted: Mask, decimal: DecimalMark | None) -> Numbers:
    """Text that is no number is an error only in the `wanted` rows."""
    cells = sheet.columns[at]
    if isinstance(cells, ArrayCells):
        finite = np.isfinite(cells.doubles)
        gaps = {row: absence(cells[row]) or "NaN" for row in np.flatnonzero(wanted & ~finite).tolist()}
        return Numbers(Column(np.where(finite, cells.doubles, 0.0)), gaps)
    if decimal != "comma" and (column := _of_doubles(cells, sheet.limits)):
        return Numbers(column, {})
    texts = _whole(sheet, at, decimal)
    if texts is not None:
        try:
            return Numbers(column_of(texts, sheet.limits), {})
        except BadCell:
            pass  # it only looked clean, like a date; the careful way words the fault
    texts, absent = _by_cell(sheet, at, wanted, decimal)
    try:
        return Numbers(column_of(texts, sheet.limits), absent)
    except BadCell as bad:
        raise sheet.fault(bad.row, at, bad.error.detail, type(bad.error)) from None


def _of_doubles(cells: Sequence[str], limits: Limits) -> Column | None:
    """The column, if a program printed it from doubles at full length, as most large tables are.

    float() is slow on 17 digits and a JSON parser is not. Printing its result again proves that no digit was lost.
    """
    if not cells or sum(map(len, cells[:_SAMPLE])) < 15 * len(cells[:_SAMPLE]):
        return None
    doubles = np.empty(len(cells))
    try:
        for start in range(0, len(cells), _STRETCH):
            stretch = cells[start : start + _STRETCH]
            joined = b"[%b]" % ",".join(stretch).encode(errors="replace")
            if joined.translate(None, b"0123456789+-.eE,") != b"[]":
                return None
            if len(read := orjson.loads(joined)) != len(stretch):
                return None
            doubles[start : start + _STRETCH] = read
            printed = orjson.dumps(doubles[start : start + _STRETCH], option=orjson.OPT_SERIALIZE_NUMPY)
            if printed != joined:  # such as 1e-05 for 0.00001
                respelled = compress(stretch, map(ne, stretch, printed[1:-1].decode().split(",")))
                if column_of(list(map(str, respelled)), limits).texts is not None:
                    return None
        return Column(doubles)
    except (orjson.JSONDecodeError, BadCell):
        return None


def _whole(sheet: Sheet, at: int, decimal: DecimalMark | None) -> list[str] | None:
    """The column as plain decimals, if its text shows that no cell needs a look of its own."""
    cells = sheet.columns[at]
    joined = "\n".join(cells)
    rest = joined.encode(errors="replace").translate(None, b"0123456789+-eE\n")
    if not all(cells) or joined.count("\n") != len(cells) - 1:
        return None
    if not rest.strip(b"."):
        return list(map(str, cells)) if not rest or _points_are_decimal(sheet, at, decimal) else None
    if rest.strip(b",") or b"." in rest or _TWO_COMMAS.search(joined):
        return None
    if decimal == "comma" or (decimal is None and _marks_shown(cells[:_SAMPLE]) == {"comma"}):
        return joined.replace(",", ".").split("\n")
    return None


def _points_are_decimal(sheet: Sheet, at: int, decimal: DecimalMark | None) -> bool:
    """Whether plain cells such as 1.234 can be taken at face value."""
    if decimal:
        return decimal == "point"
    pointed = (cell for cell in sheet.columns[at] if "." in cell)
    if any(isinstance(cell, Numeral) or not _MAYBE_THOUSANDS.fullmatch(cell) for cell in pointed):
        return True
    marks = _marks_of_sheet(sheet)
    return marks == {"point"} if sheet.delimiter == ";" else marks != {"comma"}


def _by_cell(sheet: Sheet, at: int, wanted: Mask, decimal: DecimalMark | None) -> tuple[list[str], dict[int, str]]:
    cells = sheet.columns[at]
    texts, absent = list(map(str, cells)), dict[int, str]()
    odd = list(compress(count(), map(not_, map(PLAIN.fullmatch, cells))))
    for row in odd:
        texts[row] = "0"
        if why := absence(cells[row]):
            absent[row] = why
    # Where only gaps spoil a plain column, the other cells need no closer look.
    only_gaps = len(absent) == len(odd) and _points_are_decimal(sheet, at, decimal)
    readings: dict[int, Reading] = {}
    for row in () if only_gaps else range(len(cells)):
        if row in absent:
            continue
        if reading := read_numeral(cells[row]):
            readings[row] = reading
        elif wanted[row]:
            raise sheet.fault(row, at, f"{quote(cells[row])} is not a number; correct it, or empty it to skip the row")
    mark = decimal or _settle_mark(sheet, at, readings, wanted)
    for row, reading in readings.items():
        plain = reading.point if mark == "point" else reading.comma
        if plain is None and wanted[row]:
            mend = "correct it or change --decimal" if decimal else "write the whole column one way"
            raise sheet.fault(row, at, f"{quote(cells[row])} is not a number with a decimal {mark}; {mend}")
        texts[row] = str(plain or "0")
    _check_units(sheet, at, {row: reading.unit for row, reading in readings.items() if wanted[row]}, texts)
    return texts, {row: why for row, why in absent.items() if wanted[row]}


def _settle_mark(sheet: Sheet, at: int, readings: dict[int, Reading], wanted: Mask) -> DecimalMark:
    points = sum(reading.comma is None for reading in readings.values())
    commas = sum(reading.point is None for reading in readings.values())
    if points or commas:
        return "point" if points >= commas else "comma"
    doubtful = [row for row, reading in readings.items() if reading.point != reading.comma and wanted[row]]
    if not doubtful:
        return "point"
    cells, marks = sheet.columns[at], _marks_of_sheet(sheet)
    has_comma = any("," in cells[row] for row in doubtful)
    if marks == {"comma"} and (sheet.delimiter == ";" or (has_comma and sheet.delimiter == "\t")):
        return "comma"
    if not has_comma and (marks == {"point"} if sheet.delimiter == ";" else marks != {"comma"}):
        return "point"
    row = doubtful[0]
    raise sheet.fault(
        row,
        at,
        f"{quote(cells[row])} can be read two ways, and no other cell of the column settles it; "
        f"give --decimal point for {readings[row].point} or --decimal comma for {readings[row].comma}",
    )


def _marks_shown(cells: Iterable[str]) -> set[DecimalMark]:
    readings = filter(None, map(read_numeral, cells))
    return {"point" if point else "comma" for point, comma, _ in readings if point is None or comma is None}


def _marks_of_sheet(sheet: Sheet) -> set[DecimalMark]:
    written = (cells for cells in sheet.columns if not isinstance(cells, ArrayCells))
    return _marks_shown(cell for cells in written for cell in cells[:_SAMPLE])


def _check_units(sheet: Sheet, at: int, units: dict[int, str], texts: Sequence[str]) -> None:
    first = next((row for row, unit in units.items() if unit), None)
    if first is None:
        return
    cells = sheet.columns[at]
    for row, unit in units.items():
        # Beside 91%, a bare 0.85 is a share, but a bare 85 has most likely lost its sign.
        if unit != units[first] and (unit or (units[first] == "%" and is_above_one(texts[row]))):
            message = f"{quote(cells[row])} is not in the unit of {quote(cells[first])} ({sheet.place(first)})"
            raise sheet.fault(row, at, f"{message}; write the whole column in one unit")
