"""The stored form of a table."""

import json
from collections.abc import Sequence

import numpy as np

from paretoq_engine.exact.columns import Column


def pack_columns(columns: Sequence[Column]) -> bytes:
    """A line of JSON padded to 8 bytes, then each column's doubles, then the texts of the columns that have any."""
    texts = [None if column.texts is None else "\n".join(column.texts).encode() for column in columns]
    text_bytes = [None if text is None else len(text) for text in texts]
    header = json.dumps({"rows": len(columns[0]), "text_bytes": text_bytes}).encode()
    padding = b" " * (-(len(header) + 1) % 8)
    doubles = [np.ascontiguousarray(column.doubles, "<f8").data for column in columns]
    return b"".join([header, padding, b"\n", *doubles, *filter(None, texts)])


def unpack_columns(packed: bytes) -> list[Column]:
    start = packed.index(b"\n") + 1
    header = json.loads(packed[:start])
    rows = header["rows"]
    sizes = header["text_bytes"]
    doubles = np.frombuffer(packed, "<f8", rows * len(sizes), start).reshape(len(sizes), rows)
    start += doubles.nbytes
    columns = []
    for values, size in zip(doubles, sizes, strict=True):
        columns.append(Column(values, packed[start : start + size].decode().split("\n") if size else None))
        start += size or 0
    return columns
