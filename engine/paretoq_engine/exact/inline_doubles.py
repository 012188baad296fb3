"""A table's `rows` as paretoq's own client sends them: `{"doubles": TEXT}`, column after column in Base64."""

import binascii
from collections.abc import Sequence
from typing import Any

import numpy as np

from paretoq_engine.exact.columns import Column, Doubles
from paretoq_specs.errors import InvalidInput

_KEY = "doubles"
_START = b'"rows":{"doubles":"'


def inline(columns: Sequence[Column]) -> dict[str, str]:
    """For columns that have no texts."""
    doubles = np.array([column.doubles for column in columns], "<f8")
    return {_KEY: binascii.b2a_base64(doubles.data, newline=False).decode()}


def is_inline(rows: Any) -> bool:
    return type(rows) is dict and len(rows) == 1 and isinstance(rows.get(_KEY), str)


def array_of(rows: dict[str, str], width: int, pointer: str) -> Doubles:
    """With a row for each candidate."""
    try:
        return np.frombuffer(binascii.a2b_base64(rows[_KEY], strict_mode=True), "<f8").reshape(width, -1).T
    except ValueError:
        raise InvalidInput.at(pointer, f"these are not {width} columns of doubles; give a list of rows") from None


def inline_bytes(body: bytes) -> int:
    """How much of a request's JSON is such a table, which takes next to no time to check."""
    start = body.find(_START)
    return 0 if start < 0 else max(0, body.find(b'"', start + len(_START)) - start)
