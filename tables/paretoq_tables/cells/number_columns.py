"""A column of text as exact numbers: as a whole where its text allows, and otherwise cell by cell."""

import re
from abc import abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import lru_cache
from itertools import compress
from operator import not_
from typing import overload

import numpy as np

from paretoq_engine.exact.columns import BadCell, Column, Flags, column_of
from paretoq_specs.errors import InvalidInput, quote
from paretoq_specs.options import option
from paretoq_specs.reading import DecimalMark
from paretoq_tables.bulk import BulkCells, holds
from paretoq_tables.cells.arrays import ArrayCells
from paretoq_tables.cells.column_units import ColumnUnit, Conversion, unit_of_heading
from paretoq_tables.cells.doubles import column_of_printed_doubles
from paretoq_tables.cells.marks import commas_are_decimal, points_are_decimal, settle_mark
from paretoq_tables.cells.notations import Notations
from paretoq_tables.cells.numerals import PLAIN, PlainNumber, absence, is_above_one, lack_of_number
from paretoq_tables.cells.quantities import Quantity, read_quantity, with_outer_unit
from paretoq_tables.cells.unit_columns import doubtful_unit_column, unit_column
from paretoq_tables.cells.units import Unit
from paretoq_tables.doubts import Doubt, assuming
from paretoq_tables.options import ReadOptions
from paretoq_tables.sheet import InUnit, NumeralInUnit, Sheet, Uncomputed, shown

_TWO_COMMAS = re.compile(r",[^\n,]*,")
_MARKED_CELLS = frozenset((InUnit, NumeralInUnit, Uncomputed))


@dataclass(frozen=True)
class Numbers:
    """One number for each row of the sheet. Rows that have none hold 0; `absent` says why for those asked about."""

    column: Column
    unit: ColumnUnit | None
    absent: dict[int, str] = field(default_factory=dict)
    notes: Sequence[str] = ()


class KnownCells(Sequence[str]):
    """A column whose numbers do not come from reading its text."""

    @abstractmethod
    def text(self, row: int) -> str: ...

    @abstractmethod
    def numbers(self, wanted: Flags, options: ReadOptions) -> Numbers: ...

    def __iter__(self) -> Iterator[str]:
        return map(self.text, range(len(self)))

    @overload
    def __getitem__(self, row: int) -> str: ...
    @overload
    def __getitem__(self, row: slice) -> list[str]: ...
    def __getitem__(self, row: int | slice) -> str | list[str]:
        return list(map(self.text, range(len(self))[row])) if isinstance(row, slice) else self.text(row)


def read_numbers(sheet: Sheet, at: int, wanted: Flags, options: ReadOptions) -> Numbers:
    """Text that is no number is an error only in the `wanted` rows."""
    cells = sheet.columns[at]
    unit = unit_of_heading(sheet, at)
    if isinstance(cells, KnownCells):
        numbers = cells.numbers(wanted, options)
        return replace(numbers, unit=numbers.unit or unit)
    beside = _settled_unit_column(sheet, at, options)
    if beside is None and isinstance(cells, ArrayCells):
        finite = np.isfinite(cells.doubles)
        gaps = {row: absence(cells[row]) or "NaN" for row in np.flatnonzero(wanted & ~finite).tolist()}
        return Numbers(Column(np.where(finite, cells.doubles, 0.0)), unit, gaps)
    found = cells.plain_numbers(sheet.limits) if beside is None and isinstance(cells, BulkCells) else None
    if found and (not holds(cells, ".") or points_are_decimal(sheet, at, options.decimal)):
        numbers_in_bulk, absent = found
        return Numbers(numbers_in_bulk, unit, {row: why for row, why in absent.items() if wanted[row]})
    is_plain = beside is None and _MARKED_CELLS.isdisjoint(map(type, cells))
    column = _as_a_whole(sheet, at, options.decimal) if is_plain else None
    if column is not None:
        return Numbers(column, unit)
    return _CellByCell(sheet, at, wanted, options).numbers(unit, beside, is_plain)


def _settled_unit_column(sheet: Sheet, at: int, options: ReadOptions) -> int | None:
    sure = unit_column(sheet, at)
    doubtful = doubtful_unit_column(sheet, at) if sure is None else None
    if doubtful is None:
        return sure
    doubt = Doubt(
        f"{sheet.label}: the column {quote(sheet.names[doubtful])} may hold the units of {quote(sheet.names[at])}",
        assuming("own-unit", "without those units"),
        assuming("shared-unit", "in those units"),
    )
    return doubtful if options.choose(doubt) == "shared-unit" else None


def _as_a_whole(sheet: Sheet, at: int, decimal: DecimalMark | None) -> Column | None:
    column = None if decimal == "comma" else column_of_printed_doubles(sheet.columns[at], sheet.limits)
    if column:
        return column
    with suppress(BadCell):  # it only looked plain, like a date; the careful way words the fault
        texts = _plain_as_a_whole(sheet, at, decimal)
        if texts is not None:
            return column_of(texts, sheet.limits)
    return None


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

    def __init__(self, sheet: Sheet, at: int, wanted: Flags, options: ReadOptions) -> None:
        self.sheet = sheet
        self.at = at
        self.wanted = wanted
        self.options = options
        self.cells = sheet.columns[at]
        self.texts = list(map(str, self.cells))
        self.notes: list[str] = []

    def numbers(self, unit: ColumnUnit | None, beside: int | None, is_plain: bool) -> Numbers:
        """Unless `is_plain`, units stand outside the cells' text."""
        odd = list(compress(range(len(self.cells)), map(not_, map(PLAIN.fullmatch, self.cells))))
        gaps = {cell: lack_of_number(cell) for cell in {self.cells[row] for row in odd}}
        reasons = ((row, gaps[self.cells[row]]) for row in odd)
        absent = {row: why for row, why in reasons if why}
        for row in odd:
            self.texts[row] = "0"
            if isinstance(self.cells[row], Uncomputed) and self.wanted[row]:
                advice = "open the workbook in a spreadsheet, and save it"
                raise self.sheet.fault(row, self.at, f"the cell is a formula with no saved value; {advice}")
        # Where only gaps spoil a plain column, the other cells need no closer look.
        if len(absent) < len(odd) or not is_plain or not points_are_decimal(self.sheet, self.at, self.options.decimal):
            unit = self._read_closely(absent, unit, beside)
        try:
            column = column_of(self.texts, self.sheet.limits)
        except BadCell as bad:
            raise self.sheet.fault(bad.row, self.at, bad.error.detail, type(bad.error)) from None
        return Numbers(column, unit, {row: why for row, why in absent.items() if self.wanted[row]}, self.notes)

    def _read_closely(self, absent: Collection[int], unit: ColumnUnit | None, beside: int | None) -> ColumnUnit | None:
        everywhere = self._quantities(absent)
        found = {row: each for row, each in everywhere.items() if self.wanted[row]}
        found = Notations(self.sheet, self.at, self.options).settled(found)
        self._apply_mark({row: each.number for row, each in (everywhere | found).items()})
        signs = {row: each.number.unit for row, each in found.items()}
        if unit and unit.per_cent and any(not sign and is_above_one(self.texts[row]) for row, sign in signs.items()):
            signs = self._in_hundredths(signs)
        sign = self._sign(signs)
        self._note_spreads(found)
        converted = self._convert(found, beside)
        if sign:
            return (converted or unit or ColumnUnit(Unit("", "")))._replace(sign=sign, per_cent=False)
        return converted or unit

    def _in_hundredths(self, signs: Mapping[int, str]) -> dict[int, str]:
        """Under a heading with %, a bare 85 is 85%, so a cell of 91% beside it is 91."""
        for row, sign in signs.items():
            if sign == "%":
                self.texts[row] = f"{Decimal(self.texts[row]).scaleb(2):f}"
        return {row: sign.replace("%", "") for row, sign in signs.items()}

    def _fault(self, row: int, complaint: str) -> InvalidInput:
        return self.sheet.fault(row, self.at, f"{quote(shown(self.cells[row]))} {complaint}")

    def _quantities(self, absent: Collection[int]) -> dict[int, Quantity]:
        found = {}
        read = lru_cache(4096, typed=True)(read_quantity)
        for row, cell in enumerate(self.cells):
            if row in absent:
                continue
            quantity = read(cell)
            if quantity:
                found[row] = with_outer_unit(quantity, cell) if isinstance(cell, InUnit) else quantity
            elif self.wanted[row]:
                raise self._fault(row, "is not a number; correct it, or empty it to skip the row")
        return found

    def _apply_mark(self, readings: Mapping[int, PlainNumber]) -> None:
        given = self.options.decimal
        mark = given or settle_mark(self.sheet, self.at, readings, self.wanted, self.options)
        for row, reading in readings.items():
            plain = reading.point if mark == "point" else reading.comma
            if plain is None and self.wanted[row]:
                advice = f"correct it or change {option('decimal')}" if given else "write the whole column one way"
                raise self._fault(row, f"is not a number with a decimal {mark}; {advice}")
            self.texts[row] = str(plain or "0")

    def _sign(self, signs: Mapping[int, str]) -> str:
        """The column's one currency, or the per cent sign."""
        first = next((row for row, sign in signs.items() if sign), None)
        if first is None:
            return ""
        for row, sign in signs.items():
            # Beside 91%, a bare 0.85 is a share, but a bare 85 has most likely lost its sign.
            if sign != signs[first] and (sign or (signs[first] == "%" and is_above_one(self.texts[row]))):
                other = f"{quote(shown(self.cells[first]))} ({self.sheet.place(first)})"
                raise self._fault(row, f"is not in the unit of {other}; write the whole column in one unit")
        return signs[first]

    def _note_spreads(self, found: Mapping[int, Quantity]) -> None:
        row = next((row for row, each in found.items() if each.notation == "spread"), None)
        if row is not None:
            self.notes.append(self._fault(row, "was read as its first number, without what is in brackets").detail)

    def _convert(self, found: Mapping[int, Quantity], beside: int | None) -> ColumnUnit | None:
        names = {
            row: each.unit or ("" if beside is None else self.sheet.columns[beside][row].strip())
            for row, each in found.items()
        }
        if not any(names.values()):
            return None
        conversion = Conversion(self.sheet, self.at, names, self.texts, self.options)
        # Numbers that stand apart from their unit are stored as they are.
        return conversion.run(to_base=self.options.base_units and beside is None)
