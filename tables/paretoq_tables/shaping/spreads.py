"""The spread that a summary gives beside a figure, which shows that the figure is not exact."""

import math
import re
from contextlib import suppress
from dataclasses import replace

import numpy as np

from paretoq_specs.errors import InvalidInput
from paretoq_tables.cells.column_units import ColumnUnit, in_unit, split_heading
from paretoq_tables.cells.number_columns import read_numbers
from paretoq_tables.cells.quantities import spread_in
from paretoq_tables.doubts import ReadingAttempt
from paretoq_tables.options import ReadOptions
from paretoq_tables.shaping.selection import Selection
from paretoq_tables.sheet import BRACKETED, Sheet, fold

_SPREADS = ("std", "stddev", "stdev", "sd", "stderr", "sem", "se", "ci", "ci95", "err", "error", "±", "margin")
_INTERVAL_ENDS = ("low", "lo", "lower", "cilow", "cilower", "var", "variance")
# A bare `error` may be a rate of errors.
_BARE_SPREADS = tuple(word for word in _SPREADS if word not in ("err", "error", "margin", "se", "ci"))
_CENTRE = re.compile(r"mean|average|avg|median")
_SAYS_NO_MORE = ("", "score", "value", "result", "time")


def spread_of(rows: Selection, position: int, criterion: int, options: ReadOptions) -> float | None:
    """In the criterion's unit. None if there is none, and infinite if there is one whose size is not given."""
    sheet = rows.sheet
    index = int(rows.indices[position])
    at = sheet.names.index(rows.names[criterion])
    unit = rows.units[criterion]
    written = spread_in(sheet.columns[at][index])
    if written is not None:
        with suppress(InvalidInput):
            return _size_of(written, unit, rows.columns[criterion].doubles[position], options)
        return math.inf
    spread_row = _row_of_spreads(rows, index)
    if spread_row is not None:
        return _number_at(sheet, at, spread_row, unit, options)
    spread_column = _column_beside(sheet, at, _SPREADS, _BARE_SPREADS)
    if spread_column is not None:
        return _number_at(sheet, spread_column, index, unit, options)
    return None if _column_beside(sheet, at, _INTERVAL_ENDS, ("cilow", "cilower")) is None else math.inf


def _size_of(text: str, unit: ColumnUnit | None, value: float, options: ReadOptions) -> float:
    size = in_unit(text, unit, "the spread", options.limits, options.decimal)
    if size is None:
        return math.inf
    if "%" not in text or (unit and unit.sign == "%"):
        return abs(float(size))
    return abs(float(size)) * (100 if unit and unit.per_cent else abs(value))


def _row_of_spreads(rows: Selection, index: int) -> int | None:
    """A paper's row of brackets below, or Google Benchmark's row for the standard deviation."""
    sheet = rows.sheet
    if index + 1 in rows.not_candidates and any(cells[index + 1].startswith("(") for cells in sheet.columns):
        return index + 1
    at = sheet.having("name")
    if at is None or not sheet.columns[at][index].endswith(("_mean", "_median")):
        return None
    name = f"{sheet.columns[at][index].rpartition('_')[0]}_stddev"
    return next((row for row in range(index, len(sheet)) if sheet.columns[at][row] == name), None)


def _column_beside(sheet: Sheet, at: int, words: tuple[str, ...], bare_words: tuple[str, ...]) -> int | None:
    """For `latency` or `mean_latency`, one such as `latency_std`. A bare `std` is that of the column before it."""
    keys = [re.sub(r"[.-]", "", fold(BRACKETED.sub("", split_heading(name)[0]))) for name in sheet.names]
    stem = _CENTRE.sub("", keys[at])
    spellings = {f"{stem}{word}" for word in words} | {f"{word}{stem}" for word in words}
    bare = {*bare_words, "error"} if stem in _SAYS_NO_MORE else set(bare_words)
    for other, key in enumerate(keys):
        is_its_own = other == at + 1 or stem in _SAYS_NO_MORE
        if other != at and (key in spellings or (key in bare and is_its_own)):
            return other
    return None


def _number_at(sheet: Sheet, at: int, row: int, unit: ColumnUnit | None, options: ReadOptions) -> float:
    try:
        numbers = read_numbers(sheet, at, np.arange(len(sheet)) == row, replace(options, doubts=ReadingAttempt()))
    except InvalidInput:
        return math.inf
    if numbers.absent:
        return math.inf
    factor = numbers.unit.unit.factor / unit.unit.factor if numbers.unit and unit and numbers.unit.unit.base else 1
    return abs(float(numbers.column.doubles[row])) * float(factor)
