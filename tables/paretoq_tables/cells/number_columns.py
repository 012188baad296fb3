"""A column of text as exact numbers: as a whole where its text allows, and otherwise cell by cell."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import compress
from operator import not_

import numpy as np

from paretoq_engine.exact.columns import BadCell, Column, Flags, column_of
from paretoq_specs.errors import InvalidInput, quote
from paretoq_specs.options import option
from paretoq_tables.cells.arrays import ArrayCells
from paretoq_tables.cells.doubles import column_of_printed_doubles
from paretoq_tables.cells.marks import commas_are_decimal, points_are_decimal, settle_mark
from paretoq_tables.cells.numerals import PLAIN, Reading, absence, is_above_one, read_numeral
from paretoq_tables.options import DecimalMark
from paretoq_tables.sheet import Sheet

_TRUTHS = {"true": "1", "false": "0"}
_TWO_COMMAS = re.compile(r",[^\n,]*,")


@dataclass(frozen=True)
class Numbers:
    """One number for each row of the sheet. Rows that have none hold 0; `absent` says why for those asked about."""

    column: Column
    absent: dict[int, str] = field(default_factory=dict)


def read_numbers(sheet: Sheet, at: int, wanted: Flags, decimal: DecimalMark | None) -> Numbers:
    """Text that is no number is an error only in the `wanted` rows."""
    cells = sheet.columns[at]
    if isinstance(cells, ArrayCells):
        finite = np.isfinite(cells.doubles)
        gaps = {row: absence(cells[row]) or "NaN" for row in np.flatnonzero(wanted & ~finite).tolist()}
        return Numbers(Column(np.where(finite, cells.doubles, 0.0)), gaps)
    if decimal != "comma" and (column := column_of_printed_doubles(cells, sheet.limits)):
        return Numbers(column)
    if (texts := _plain_as_a_whole(sheet, at, decimal)) is not None:
        with suppress(BadCell):  # it only looked plain, like a date; the careful way words the fault
            return Numbers(column_of(texts, sheet.limits))
    return _CellByCell(sheet, at, wanted, decimal).numbers()


def _plain_as_a_whole(sheet: Sheet, at: int, decimal: DecimalMark | None) -> list[str] | None:
    """The column as plain decimals, if its characters show that no cell needs a look of its own."""
    cells = sheet.columns[at]
    joined = "\n".join(cells)
    if not all(cells) or joined.count("\n") != len(cells) - 1:
        return None
    marks = joined.encode(errors="replace").translate(None, b"0123456789+-eE\n")
    if not marks.strip(b"."):
        return list(map(str, cells)) if not marks or points_are_decimal(sheet, at, decimal) else None
    if marks.count(b",") == len(marks) and not _TWO_COMMAS.search(joined) and commas_are_decimal(cells, decimal):
        return joined.replace(",", ".").split("\n")
    return None


class _CellByCell:
    """Turns `texts` into plain decimals, with "0" for each row that has no number."""

    def __init__(self, sheet: Sheet, at: int, wanted: Flags, decimal: DecimalMark | None) -> None:
        self.sheet, self.at, self.wanted, self.decimal = sheet, at, wanted, decimal
        self.cells = sheet.columns[at]
        self.texts = list(map(str, self.cells))

    def numbers(self) -> Numbers:
        odd = list(compress(range(len(self.cells)), map(not_, map(PLAIN.fullmatch, self.cells))))
        absent = {row: why for row in odd if (why := absence(self.cells[row]))}
        for row in odd:
            self.texts[row] = "0"
        # Where only gaps spoil a plain column, the other cells need no closer look.
        if len(absent) < len(odd) or not points_are_decimal(self.sheet, self.at, self.decimal):
            readings = self._readings(absent)
            self._apply_mark(readings)
            self._check_units({row: reading.unit for row, reading in readings.items() if self.wanted[row]})
        try:
            column = column_of(self.texts, self.sheet.limits)
        except BadCell as bad:
            raise self.sheet.fault(bad.row, self.at, bad.error.detail, type(bad.error)) from None
        return Numbers(column, {row: why for row, why in absent.items() if self.wanted[row]})

    def _fault(self, row: int, complaint: str) -> InvalidInput:
        return self.sheet.fault(row, self.at, f"{quote(self.cells[row])} {complaint}")

    def _readings(self, absent: Collection[int]) -> dict[int, Reading]:
        readings = {}
        for row, cell in enumerate(self.cells):
            if row in absent:
                continue
            if reading := read_numeral(_TRUTHS.get(cell.strip().lower(), cell)):
                readings[row] = reading
            elif self.wanted[row]:
                raise self._fault(row, "is not a number; correct it, or empty it to skip the row")
        return readings

    def _apply_mark(self, readings: Mapping[int, Reading]) -> None:
        mark = self.decimal or settle_mark(self.sheet, self.at, readings, self.wanted)
        for row, reading in readings.items():
            plain = reading.point if mark == "point" else reading.comma
            if plain is None and self.wanted[row]:
                mend = f"correct it or change {option('decimal')}" if self.decimal else "write the whole column one way"
                raise self._fault(row, f"is not a number with a decimal {mark}; {mend}")
            self.texts[row] = str(plain or "0")

    def _check_units(self, units: Mapping[int, str]) -> None:
        first = next((row for row, unit in units.items() if unit), None)
        if first is None:
            return
        for row, unit in units.items():
            # Beside 91%, a bare 0.85 is a share, but a bare 85 has most likely lost its sign.
            if unit != units[first] and (unit or (units[first] == "%" and is_above_one(self.texts[row]))):
                other = f"{quote(self.cells[first])} ({self.sheet.place(first)})"
                raise self._fault(row, f"is not in the unit of {other}; write the whole column in one unit")
