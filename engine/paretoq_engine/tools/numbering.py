"""A tool counts the rows that it was given. Here its output is restated in the rows of the caller's own table."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from paretoq_engine.exact.columns import Ints
from paretoq_engine.solvers.effort import spans


class Records:
    """A list of objects of integers, held by field: a million dicts would take most of a job's time and memory."""

    def __init__(self, fields: dict[str, Ints]) -> None:
        self.fields = fields

    def tolist(self) -> list[dict[str, int]]:
        rows = zip(*(values.tolist() for values in self.fields.values()), strict=True)
        return [dict(zip(self.fields, row, strict=True)) for row in rows]

    def as_json(self) -> bytes:
        layout = b"{%b}" % b",".join(b'"%b":%%d' % name.encode() for name in self.fields)
        rows = np.column_stack(list(self.fields.values()))
        pieces = [
            b",".join([layout] * (end - start)) % tuple(rows[start:end].ravel().tolist())
            for start, end in spans(len(rows), 64, 1000)
        ]
        return b"[%b]" % b",".join(pieces)


@dataclass(frozen=True)
class Numbering:
    """The fields of an output, at any depth, that hold row indices; and those at its top with one entry a row."""

    indices: Collection[str] = ()
    per_row: Collection[str] = ()

    def renumbered(self, output: dict[str, Any], positions: Ints) -> dict[str, Any]:
        """`positions` says where each row that the tool was given stands in the caller's table."""
        return {
            name: value if name in self.per_row else self._within(value, name in self.indices, positions)
            for name, value in output.items()
        }

    def spread(self, output: dict[str, Any], positions: Ints, count: int) -> dict[str, Any]:
        """With an entry for each of the caller's `count` rows, which is null for a row that the tool was not given."""
        spread = dict(output)
        for name in output.keys() & self.per_row:
            entries = np.full(count, None, object)
            entries[positions] = plain(output[name])
            spread[name] = entries.tolist()
        return spread

    def _within(self, value: Any, is_index: bool, positions: Ints) -> Any:
        if isinstance(value, Records):
            return Records(self.renumbered(value.fields, positions))
        if isinstance(value, dict):
            return self.renumbered(value, positions)
        if isinstance(value, list) and value and isinstance(value[0], dict | list | np.ndarray):
            return [self._within(each, is_index, positions) for each in value]
        return positions[np.asarray(value, np.intp)] if is_index else value


def plain(value: Any) -> Any:
    """An output with lists in place of arrays and records."""
    if isinstance(value, dict):
        return {name: plain(each) for name, each in value.items()}
    if isinstance(value, list) and value and isinstance(value[0], dict | list | np.ndarray):
        return list(map(plain, value))
    return value.tolist() if hasattr(value, "tolist") else value
