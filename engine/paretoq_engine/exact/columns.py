"""A column of exact numbers, held as doubles wherever doubles lose nothing."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal

import numpy as np
import orjson
from numpy.typing import NDArray

from paretoq_engine.exact.numbers import exact, nearest_double, plain_number
from paretoq_specs.cells import check_cell
from paretoq_specs.errors import InvalidInput
from paretoq_specs.limits import Limits

Doubles = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

# A difference this small beside its operands has lost too many digits in doubles, and is redone exactly.
CANCELLATION = 1e-4
# Any decimal of this many digits survives the trip through a double.
SURVIVING_DIGITS = 15
# Nearer to 0 than this, arithmetic on doubles may lose digits.
SMALLEST_PRECISE = 1e-290
_LONG_EXPONENT = re.compile(rb"e[+-]?[0-9]{3}")


class BadCell(Exception):
    """Cell number `row` is no number. The caller knows which column that is."""

    def __init__(self, row: int, error: InvalidInput) -> None:
        self.row = row
        self.error = error


@dataclass(frozen=True, eq=False)
class Column:
    """`doubles` holds each cell's nearest double. Without `texts`, a cell means that double's shortest decimal.

    Rounding never reverses an order, so doubles decide every comparison except between cells that round alike.
    """

    doubles: Doubles
    texts: Sequence[str] | None = None

    def __len__(self) -> int:
        return len(self.doubles)

    def exact(self, row: int | np.integer[Any]) -> Fraction:
        return exact(float(self.doubles[row]) if self.texts is None else self.texts[int(row)])

    def take(self, rows: Ints) -> "Column":
        texts = self.texts
        return Column(self.doubles[rows], None if texts is None else [texts[row] for row in rows.tolist()])

    @cached_property
    def keys(self) -> Doubles:
        """Doubles that order and tie exactly as the cells do."""
        if self.texts is None:
            return self.doubles
        order = np.argsort(self.doubles)
        ordered = self.doubles[order]
        edges = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1], [True]]))
        sizes = np.diff(edges)
        places = np.repeat(edges[:-1], sizes).astype(np.float64)
        for start, size in zip(edges[:-1][sizes > 1].tolist(), sizes[sizes > 1].tolist(), strict=True):
            tied = [self.texts[row] for row in order[start : start + size].tolist()]
            spellings = set(tied)
            if len(spellings) > 1:
                values = {text: exact(text) for text in spellings}
                place = {value: start + offset for offset, value in enumerate(sorted(set(values.values())))}
                places[start : start + size] = [place[values[text]] for text in tied]
        keys = np.empty(len(self))
        keys[order] = places
        return keys

    def bounds(self) -> tuple[Fraction, Fraction]:
        """The lowest and highest value of a column that is not empty."""
        return self.exact(self.keys.argmin()), self.exact(self.keys.argmax())

    def compare(self, value: Fraction) -> NDArray[np.int8]:
        """-1, 0 or 1 for each cell below, at or above `value`."""
        double = nearest_double(value)
        signs = (self.doubles > double).astype(np.int8) - (self.doubles < double)
        close = np.flatnonzero(signs == 0)
        _, firsts, copies = np.unique(self.keys[close], return_index=True, return_inverse=True)
        gaps = [self.exact(row) - value for row in close[firsts]]
        signs[close] = np.array([(gap > 0) - (gap < 0) for gap in gaps], np.int8)[copies]
        return signs

    def scaled(self, origin: Fraction, unit: Fraction) -> Doubles:
        """(cell - origin) / unit for each cell, with a relative error under 1e-11."""
        start = nearest_double(origin)
        step = nearest_double(unit)
        with np.errstate(all="ignore"):
            differences = self.doubles - start
            gaps = np.abs(differences)
            result: Doubles = differences / step
            precise = (gaps > max(CANCELLATION * abs(start), SMALLEST_PRECISE)) & (gaps < math.inf)
        redo = np.flatnonzero(~precise) if SMALLEST_PRECISE < abs(step) < math.inf else np.arange(len(self))
        _, firsts, copies = np.unique(self.keys[redo], return_index=True, return_inverse=True)
        result[redo] = np.array([nearest_double((self.exact(row) - origin) / unit) for row in redo[firsts]])[copies]
        return result

    def places(self, shift: Fraction, side: Literal["left", "right"], share: Fraction = Fraction(0)) -> Ints:
        """For each cell, how many distinct values lie below (left) or not above (right) it, once it is moved.

        It moves by `shift`, and by `share` of its own size.
        """
        _, firsts, copies = np.unique(self.keys, return_index=True, return_inverse=True)
        if shift == 0 and share == 0:
            return copies + (side == "right")
        values = self.doubles[firsts]
        with np.errstate(all="ignore"):
            step = nearest_double(shift) + nearest_double(share) * np.abs(values)
            targets = values + step
            doubt = 1e-15 * (np.abs(values) + np.abs(step)) + SMALLEST_PRECISE
            sure = np.isfinite(targets + doubt) & np.isfinite(targets - doubt)
            lows = np.where(sure, np.searchsorted(values, targets - doubt, "left"), 0)
            highs = np.where(sure, np.searchsorted(values, targets + doubt, "right"), len(values))
        bisect = bisect_left if side == "left" else bisect_right
        rows = firsts.tolist()
        for at in np.flatnonzero(lows < highs).tolist():
            value = self.exact(rows[at])
            lows[at] = bisect(rows, value + shift + share * abs(value), int(lows[at]), int(highs[at]), key=self.exact)
        return lows[copies]


def column_of(cells: Sequence[Any], limits: Limits) -> Column:
    """Read cells as a whole where they are of one ordinary kind, and one by one otherwise."""
    kinds = set(map(type, cells))
    column = None
    if kinds <= {int, float}:
        column = _of_numbers(cells, kinds)
    elif kinds == {str}:
        column = _of_decimals(cells, limits)
    if column is not None:
        return column
    if not kinds <= {int, float, str}:
        cells = list(map(plain_number, cells))
        if set(map(type, cells)) <= {int, float, str}:
            return column_of(cells, limits)
    for row, cell in enumerate(cells):
        try:
            check_cell(cell, limits)
        except InvalidInput as error:
            raise BadCell(row, error) from None
    texts = [cell if isinstance(cell, str) else str(cell) for cell in cells]
    doubles = [nearest_double(exact(text)) if "/" in text else float(text) for text in texts]
    return Column(np.array(doubles, np.float64), texts)


def _of_numbers(cells: Sequence[float], kinds: set[type]) -> Column | None:
    try:
        doubles = np.array(cells, np.float64)
    except OverflowError:
        return None
    exact_below = 2.0**53 if int in kinds else math.inf
    return Column(doubles) if (np.abs(doubles) < exact_below).all() else None


def _of_decimals(texts: Sequence[str], limits: Limits) -> Column | None:
    joined = "".join(texts).encode(errors="replace").lower()
    longest = max(map(len, texts))
    # Within these characters, float() accepts exactly the decimals.
    if longest > limits.max_number_bytes or joined.translate(None, b"0123456789+-.e"):
        return None
    if b"e" in joined and _LONG_EXPONENT.search(" ".join(texts).encode().lower()):
        return None
    try:
        doubles = np.fromiter(map(float, texts), np.float64, len(texts))
    except ValueError:
        return None
    if longest <= SURVIVING_DIGITS:
        return Column(doubles)
    if not np.isfinite(doubles).all():
        return Column(doubles, texts)
    pairs = zip(texts, shortest_decimals(doubles), strict=True)
    lossless = all(
        text == shortest or len(text) <= SURVIVING_DIGITS or Decimal(text) == Decimal(shortest)
        for text, shortest in pairs
    )
    return Column(doubles, None if lossless else texts)


def shortest_decimals(doubles: Doubles) -> list[str]:
    """What `repr` gives for each finite double, but several times faster."""
    as_json = orjson.dumps(doubles, option=orjson.OPT_SERIALIZE_NUMPY).decode()
    return as_json[1:-1].split(",")


def widened(array: NDArray[Any]) -> Doubles:
    """An array of numbers as doubles. A narrow float means its own shortest decimal: 0.1, not 0.10000000149."""
    if array.dtype.kind != "f" or array.dtype.itemsize >= 8:
        return np.ascontiguousarray(array, np.float64)
    if array.dtype.itemsize < 4:
        return array.astype(str).astype(np.float64)
    printed = orjson.dumps(np.ascontiguousarray(array, np.float32), option=orjson.OPT_SERIALIZE_NUMPY)
    return np.where(np.isfinite(array), np.array(orjson.loads(printed), np.float64), array)


def joined(columns: Sequence[Column]) -> Column:
    """Several columns, end to end."""
    doubles = np.concatenate([column.doubles for column in columns])
    if all(column.texts is None for column in columns):
        return Column(doubles)
    return Column(doubles, [text for column in columns for text in column.texts or map(repr, column.doubles.tolist())])
