"""A long list of small objects in a tool's output."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_AT_ONCE = 10_000


class Records:
    """A list of objects of two integers, held by field: a million dicts would take most of a job's time and memory."""

    def __init__(self, fields: dict[str, NDArray[np.integer[Any]]]) -> None:
        self.fields = fields

    def tolist(self) -> list[dict[str, int]]:
        (first, ones), (second, others) = self.fields.items()
        return [{first: one, second: other} for one, other in zip(ones.tolist(), others.tolist(), strict=True)]

    def as_json(self) -> bytes:
        layout = b"{%b}" % b",".join(b'"%b":%%d' % name.encode() for name in self.fields)
        rows = np.column_stack(list(self.fields.values()))
        parts = (rows[start : start + _AT_ONCE] for start in range(0, len(rows), _AT_ONCE))
        return b"[%b]" % b",".join(b",".join([layout] * len(part)) % tuple(part.ravel().tolist()) for part in parts)
