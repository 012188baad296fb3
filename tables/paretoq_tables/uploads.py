"""The two strict forms in which a program uploads a table: .npy, and CSV of plain numbers."""

import io
import math
from collections.abc import Iterator, Sequence
from itertools import chain, islice

import numpy as np
from numpy.lib import format as npy

from paretoq_engine.exact.columns import Column
from paretoq_engine.exact.rows import check_size, columns_of, columns_of_slices
from paretoq_specs.errors import InvalidInput, MalformedRequest, quote
from paretoq_specs.limits import Limits
from paretoq_tables.formats.delimited import delimited_rows

_SLICE_CELLS = 50_000


def columns_of_npy(body: bytes, limits: Limits) -> Sequence[Column]:
    """The header is checked against the bytes that came with it before any array is made."""
    stream = io.BytesIO(body)
    try:
        read_header = npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
        shape, by_columns, kind = read_header(stream)
    except Exception:  # NumPy lets through whatever its header parser raises
        raise MalformedRequest("the body is not a .npy file; write it with numpy.save") from None
    if kind.kind not in "fiu" or kind.itemsize > 8:
        raise InvalidInput.at("", f"the array holds {quote(str(kind))}; send integers or floats of up to 64 bits")
    if len(shape) != 2 or shape[0] < 0 or shape[1] < 1:
        raise InvalidInput.at("", f"the array has {len(shape)} dimensions or no columns; send rows by criteria")
    check_size(shape[0], shape[1], limits)
    if math.prod(shape) * kind.itemsize != len(body) - stream.tell():
        raise MalformedRequest("the .npy file is not as long as its header says; send it whole")
    array = np.frombuffer(memoryview(body)[stream.tell() :], kind).reshape(shape, order="F" if by_columns else "C")
    return columns_of(array, shape[1], limits)


def columns_of_csv(body: bytes, limits: Limits) -> Sequence[Column]:
    """Commas and plain numbers, under a header if the first row holds no number. The client reads looser files."""
    rows = _csv_rows(body)
    top = next(rows, None)
    if top is None:
        raise InvalidInput.at("", "the CSV is empty; send a row of numbers a line")
    check_size(0, len(top), limits)
    first = top if any(map(_is_numeric, top)) else next(rows, None)
    if first is None:
        raise InvalidInput.at("", f"the only row, {quote(','.join(top))}, holds no number; part cells with commas")

    def parts() -> Iterator[tuple[int, list[Sequence[str]]]]:
        before = 0
        left = chain([first], rows)
        while part := list(islice(left, _SLICE_CELLS // len(top))):
            check_size(before + len(part), len(top), limits)
            yield before, part
            before += len(part)

    return columns_of_slices(parts(), len(top), limits)


def _csv_rows(body: bytes) -> Iterator[Sequence[str]]:
    try:
        text = io.TextIOWrapper(io.BytesIO(body), "utf-8-sig").read()
        for block, _ in delimited_rows("the body", text, ","):
            yield from (row for row in block if row not in ([], [""]))
    except (UnicodeError, InvalidInput) as error:
        raise MalformedRequest(f"the body is not CSV in UTF-8: {str(error)[:100]}") from None


def _is_numeric(cell: str) -> bool:
    try:
        float(cell.partition("/")[0])
    except ValueError:
        return False
    return True
