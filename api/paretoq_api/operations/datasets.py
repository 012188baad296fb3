"""From an uploaded .npy or CSV file to a stored data set."""

import csv
import io
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib import format as npy

from paretoq_api.operations import Desk
from paretoq_specs.columns import Column
from paretoq_specs.errors import InvalidInput, MalformedRequest, quote
from paretoq_specs.settings import Limits
from paretoq_specs.tables import check_size, columns_of

NPY, CSV = "application/x-npy", "text/csv"


def store_dataset(desk: Desk, owner: str, body: bytes, media_type: str) -> dict[str, Any]:
    is_npy = media_type == NPY or (not media_type and body.startswith(npy.MAGIC_PREFIX))
    columns = (_from_npy if is_npy else _from_csv)(body, desk.settings)
    return {"id": desk.ledger.datasets.put(owner, columns), "rows": len(columns[0]), "columns": len(columns)}


def _from_npy(body: bytes, limits: Limits) -> Sequence[Column]:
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


def _from_csv(body: bytes, limits: Limits) -> Sequence[Column]:
    """Commas and plain numbers, under a header if the first row holds no number. The client reads looser files."""
    rows: list[list[str]] = []
    try:
        for row in filter(None, csv.reader(io.StringIO(body.decode("utf-8-sig"), newline=""), skipinitialspace=True)):
            rows.append(row)
            if len(rows) % 4096 == 0:
                check_size(len(rows) - 1, len(rows[0]), limits)
    except (UnicodeError, csv.Error) as error:
        raise MalformedRequest(f"the body is not CSV in UTF-8: {str(error)[:100]}") from None
    if not rows:
        raise InvalidInput.at("", "the CSV is empty; send a row of numbers a line")
    has_header = not any(map(_is_numeric, rows[0]))
    if has_header and len(rows) == 1:
        raise InvalidInput.at("", f"the only row, {quote(','.join(rows[0]))}, holds no number; part cells with commas")
    return columns_of(rows[has_header:], len(rows[0]), limits)


def _is_numeric(cell: str) -> bool:
    try:
        float(cell.partition("/")[0])
    except ValueError:
        return False
    return True
