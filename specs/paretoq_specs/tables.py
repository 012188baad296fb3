"""Tables of exact numbers: building them from rows or arrays, their limits, and their stored form."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from paretoq_specs.columns import BadCell, Column, Doubles, Indices, column_of
from paretoq_specs.errors import InvalidInput, LimitExceeded, quote
from paretoq_specs.settings import Limits

Bounds = list[tuple[Fraction, Fraction]]


@dataclass(frozen=True, eq=False)
class Table:
    """Columns with a direction each: sign 1 is minimised, sign -1 maximised."""

    columns: Sequence[Column]
    signs: Sequence[int]

    def __len__(self) -> int:
        return len(self.columns[0])

    def take(self, rows: Indices) -> "Table":
        return Table([column.take(rows) for column in self.columns], self.signs)

    def costs(self) -> list[Doubles]:
        """One array a criterion in which lower is better, ordered and tied exactly as the cells are."""
        return [
            column.keys if sign > 0 else -column.keys for column, sign in zip(self.columns, self.signs, strict=True)
        ]

    def row(self, index: int | np.integer[Any]) -> list[Fraction]:
        return [column.exact(index) for column in self.columns]

    def bounds(self) -> Bounds:
        return bounds_of(self.columns)


@dataclass(frozen=True)
class Outline:
    """What a check needs to know of a table, which for a data set is known without fetching it."""

    rows: int
    width: int
    bounds: Callable[[], Bounds]
    columns: Callable[[], Sequence[Column]]


def outline_of(columns: Sequence[Column]) -> Outline:
    return Outline(len(columns[0]), len(columns), lambda: bounds_of(columns), lambda: columns)


def bounds_of(columns: Sequence[Column]) -> Bounds:
    return [column.bounds() for column in columns if len(column)]


def signs_of(criteria: Sequence[dict[str, Any]]) -> list[int]:
    return [1 if criterion["direction"] == "minimize" else -1 for criterion in criteria]


def check_size(rows: int, width: int, limits: Limits, pointer: str = "") -> None:
    for count, limit, what in (
        (width, limits.max_criteria, "criteria"),
        (rows, limits.max_rows, "rows"),
        (rows * width, limits.max_cells, "cells"),
    ):
        if count > limit:
            raise LimitExceeded.at(pointer, f"the table has {count:,} {what}; the limit is {limit:,}")


def columns_of(rows: Any, width: int, limits: Limits, pointer: str = "/rows") -> list[Column]:
    """The columns of a list of rows or of a NumPy array."""
    if isinstance(rows, np.ndarray):
        return _columns_of_array(rows, width, limits, pointer)
    check_size(len(rows), width, limits, pointer)
    if not set(map(type, rows)) <= {list, tuple} or not set(map(len, rows)) <= {width}:
        at, row = next((at, row) for at, row in enumerate(rows) if type(row) not in (list, tuple) or len(row) != width)
        raise InvalidInput.at(
            f"{pointer}/{at}", f"row {at} is {quote(row)}; give a list of {width}, one cell a criterion"
        )
    return [_column(list(map(itemgetter(at), rows)), at, limits, pointer) for at in range(width)]


def _column(cells: Sequence[Any], at: int, limits: Limits, pointer: str) -> Column:
    try:
        return column_of(cells, limits)
    except BadCell as bad:
        message = f"row {bad.row}, column {at}: {bad.error.detail}"
        raise type(bad.error).at(f"{pointer}/{bad.row}/{at}", message) from None


def _columns_of_array(array: NDArray[Any], width: int, limits: Limits, pointer: str) -> list[Column]:
    if array.ndim != 2 or array.shape[1] != width or not width:
        raise InvalidInput.at(pointer, f"the array has shape {array.shape}; give rows of one cell a criterion")
    check_size(len(array), width, limits, pointer)
    if array.dtype.kind not in "fiu" or array.dtype.itemsize > 8:
        return columns_of(array.tolist(), width, limits, pointer)
    columns = []
    for at in range(width):
        doubles = np.ascontiguousarray(array[:, at], np.float64)
        lossless = (np.abs(doubles) < (np.inf if array.dtype.kind == "f" else 2.0**53)).all()
        columns.append(Column(doubles) if lossless else _column(array[:, at].tolist(), at, limits, pointer))
    return columns


def pack_columns(columns: Sequence[Column]) -> bytes:
    """A line of JSON padded to 8 bytes, then each column's doubles, then the texts of the columns that have any."""
    texts = [None if column.texts is None else "\n".join(column.texts).encode() for column in columns]
    header = json.dumps({"rows": len(columns[0]), "text_bytes": [None if t is None else len(t) for t in texts]})
    padded = (header + " " * (-(len(header) + 1) % 8) + "\n").encode()
    return b"".join([padded, *(column.doubles.astype("<f8").tobytes() for column in columns), *filter(None, texts)])


def unpack_columns(packed: bytes) -> list[Column]:
    start = packed.index(b"\n") + 1
    header = json.loads(packed[:start])
    rows, sizes = header["rows"], header["text_bytes"]
    doubles = np.frombuffer(packed, "<f8", rows * len(sizes), start).reshape(len(sizes), rows)
    start += doubles.nbytes
    columns = []
    for values, size in zip(doubles, sizes, strict=True):
        columns.append(Column(values, packed[start : start + size].decode().split("\n") if size else None))
        start += size or 0
    return columns
