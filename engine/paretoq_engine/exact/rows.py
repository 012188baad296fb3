"""From rows as callers give them to exact columns."""

from collections.abc import Iterable, Sequence
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from paretoq_engine.exact.columns import BadCell, Column, column_of, joined, widened
from paretoq_engine.exact.inline_doubles import array_of, is_inline
from paretoq_engine.exact.tables import Block, Table
from paretoq_specs.errors import InvalidInput, LimitExceeded, quote
from paretoq_specs.large_json.lazy import elements, is_lazy_list, slices
from paretoq_specs.limits import Limits


def check_size(rows: int, width: int, limits: Limits, pointer: str = "") -> None:
    if width <= limits.max_criteria and rows <= limits.max_rows and rows * width <= limits.max_cells:
        return
    for count, limit, what in (
        (width, limits.max_criteria, "criteria"),
        (rows, limits.max_rows, "rows"),
        (rows * width, limits.max_cells, "cells"),
    ):
        if count > limit:
            raise LimitExceeded.at(pointer, f"the table has {count:,} {what}; the limit is {limit:,}")


def columns_of(rows: Any, width: int, limits: Limits, pointer: str = "/rows") -> Sequence[Column]:
    """The columns of a list of rows, of a NumPy array, or of a table that has been read already."""
    if isinstance(rows, Table):
        check_size(len(rows), width, limits, pointer)
        return rows.columns
    if is_inline(rows):
        rows = array_of(rows, width, pointer)
    if isinstance(rows, np.ndarray):
        return _columns_of_array(rows, width, limits, pointer)
    check_size(len(rows), width, limits, pointer)
    return columns_of_slices(slices(rows), width, limits, pointer)


def columns_of_slices(
    parts: Iterable[tuple[int, Any]], width: int, limits: Limits, pointer: str = "/rows"
) -> list[Column]:
    """Each part is a list of rows, with the number of rows before it."""
    read = [_columns_of_list(rows, first, width, limits, pointer) for first, rows in parts]
    return read[0] if len(read) == 1 else list(map(joined, zip(*read, strict=True)))


def _columns_of_list(rows: Any, first: int, width: int, limits: Limits, pointer: str) -> list[Column]:
    are_plain = set(map(type, rows)) <= {list, tuple} and set(map(len, rows)) <= {width}
    if not are_plain:
        rows = [_checked_row(row, at, width, pointer) for at, row in enumerate(rows, first)]
    return [_column(list(map(itemgetter(at), rows)), at, limits, pointer, first) for at in range(width)]


def _checked_row(row: Any, at: int, width: int, pointer: str) -> list[Any]:
    if is_lazy_list(row) and len(row) == width:
        row = list(elements(row))
    elif isinstance(row, tuple) or getattr(row, "ndim", 0) == 1:
        row = list(row)
    if type(row) is not list or len(row) != width:
        message = f"row {at} is {quote(row)}; give a list of {width}, one cell a criterion"
        raise InvalidInput.at(f"{pointer}/{at}", message)
    return row


def _column(cells: Sequence[Any], at: int, limits: Limits, pointer: str, first: int = 0) -> Column:
    try:
        return column_of(cells, limits)
    except BadCell as bad:
        message = f"row {first + bad.row}, column {at}: {bad.error.detail}"
        raise type(bad.error).at(f"{pointer}/{first + bad.row}/{at}", message) from None


def _columns_of_array(array: NDArray[Any], width: int, limits: Limits, pointer: str) -> Sequence[Column]:
    if array.ndim != 2 or array.shape[1] != width or not width:
        raise InvalidInput.at(pointer, f"the array has shape {array.shape}; give rows of one cell a criterion")
    check_size(len(array), width, limits, pointer)
    if type(array) is np.ndarray and array.dtype == np.float64:
        block = Block.of(array)
        if block is not None:
            return block
    if array.dtype.kind not in "fiu" or array.dtype.itemsize > 8 or np.any(getattr(array, "mask", False)):
        return columns_of(array.tolist(), width, limits, pointer)
    array = np.asarray(array)
    columns = []
    for at in range(width):
        doubles = widened(array[:, at])
        lossless = (np.abs(doubles) < (np.inf if array.dtype.kind == "f" else 2.0**53)).all()
        columns.append(Column(doubles) if lossless else _column(array[:, at].tolist(), at, limits, pointer))
    return columns
