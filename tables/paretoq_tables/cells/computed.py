"""Columns that the file does not hold: worked out, or taken from other rows."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

import numpy as np

from paretoq_engine.exact.columns import Column, Flags, Ints
from paretoq_engine.exact.numbers import as_cell, nearest_double
from paretoq_specs.errors import LimitExceeded
from paretoq_tables.cells.column_units import ColumnUnit
from paretoq_tables.cells.number_columns import KnownCells, Numbers, read_numbers
from paretoq_tables.options import ReadOptions
from paretoq_tables.sheet import Numeral, Sheet


class ComputedCells(KnownCells):
    """Each is an exact value, or the reason that there is none. As text, a value is its nearest double.

    `operands` are the columns of the data that a formula made them from.
    """

    operands: Mapping[str, Numbers] = {}

    def __init__(self, values: Sequence[Fraction | str], unit: ColumnUnit | None, notes: Sequence[str] = ()) -> None:
        self.values = values
        self._unit = unit
        self._notes = notes

    def __len__(self) -> int:
        return len(self.values)

    def text(self, row: int) -> str:
        value = self.values[row]
        if isinstance(value, str):
            return ""
        digits = str(value.numerator if value.denominator == 1 else nearest_double(value))
        return f"{digits} {self._unit.label}" if self._unit and self._unit.label else Numeral(digits)

    def numbers(self, wanted: Flags, options: ReadOptions) -> Numbers:
        absent = {row: each for row, each in enumerate(self.values) if isinstance(each, str) and wanted[row]}
        values = [Fraction(0) if isinstance(each, str) else each for each in self.values]
        doubles = list(map(nearest_double, values))
        texts = [str(as_cell(value)) for value in values]
        notes = list(self._notes)
        # A value too long for a cell could not be sent to a service.
        too_long = [row for row, text in enumerate(texts) if len(text) > options.limits.max_number_bytes]
        if too_long:
            for row in too_long:
                texts[row] = repr(doubles[row])
            notes.append(_checked_rounding(values, doubles, too_long, options))
        return Numbers(Column(np.array(doubles, np.float64), texts), self._unit, absent, notes)


def _checked_rounding(
    values: Sequence[Fraction], doubles: Sequence[float], rounded: Sequence[int], options: ReadOptions
) -> str:
    """Rounding keeps the order of values, unless two that differ have the same double."""
    too_long = (
        f"{len(rounded):,} computed values take over {options.limits.max_number_bytes} characters to write exactly"
    )
    value_of_double = {doubles[row]: values[row] for row in rounded}
    if any(value_of_double.get(double, value) != value for double, value in zip(doubles, values, strict=True)):
        raise LimitExceeded(f"{too_long}, and rounding would make some equal; raise PARETOQ_MAX_NUMBER_BYTES")
    return f"{too_long}. They were rounded to 17 digits, which keeps their order"


def operands_of(cells: Sequence[str]) -> Mapping[str, Numbers]:
    return cells.operands if isinstance(cells, ComputedCells) else {}


class TakenCells(KnownCells):
    """Those of another sheet's column at `rows`, where -1 is none. That sheet settles what their text means."""

    def __init__(self, sheet: Sheet, at: int, rows: Ints) -> None:
        self._sheet = sheet
        self._at = at
        self._rows = rows

    def __len__(self) -> int:
        return len(self._rows)

    def text(self, row: int) -> str:
        return "" if self._rows[row] < 0 else self._sheet.columns[self._at][int(self._rows[row])]

    def numbers(self, wanted: Flags, options: ReadOptions) -> Numbers:
        used = np.zeros(len(self._sheet), np.bool_)
        used[self._rows[wanted & (self._rows >= 0)]] = True
        found = read_numbers(self._sheet, self._at, used, options)
        reasons = {-1: "missing", **found.absent}
        gaps = np.flatnonzero(wanted & np.isin(self._rows, list(reasons))).tolist()
        absent = {row: reasons[int(self._rows[row])] for row in gaps}
        return Numbers(found.column.take(self._rows), found.unit, absent, found.notes)
