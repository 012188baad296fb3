"""A tool counts the rows that it was given. Here its output is restated in the rows of the caller's own table."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from paretoq_engine.exact.columns import Ints
from paretoq_engine.solvers.dominance.points import stable_order
from paretoq_specs import jsontext
from paretoq_specs.records import Records


class RowsByRank:
    """A list of the rows of rank 1, then one of those of rank 2, and so on. They are sorted out only if asked for."""

    def __init__(self, ranks: Ints, rows: Ints | None = None) -> None:
        self.ranks = ranks
        self.rows = rows

    def _sorted(self) -> tuple[Ints, list[int]]:
        ends = np.bincount(self.ranks).cumsum().tolist()
        # NumPy sorts small integers by radix.
        order: Ints
        if len(ends) <= 256:
            order = self.ranks.astype(np.uint8).argsort(kind="stable")
        elif len(ends) <= 65_536 and len(self.ranks) < 100_000:
            order = self.ranks.astype(np.uint16).argsort(kind="stable")
        else:
            order = stable_order(self.ranks)
        return order if self.rows is None else self.rows[order], ends

    def __len__(self) -> int:
        return int(self.ranks.max(initial=0))

    def __iter__(self) -> Iterator[Ints]:
        order, ends = self._sorted()
        return (order[start:end] for start, end in pairwise(ends))

    def tolist(self) -> list[list[int]]:
        order, ends = self._sorted()
        rows = order.tolist()
        return [rows] if len(ends) == 2 else list(map(rows.__getitem__, map(slice, ends, ends[1:])))

    def as_json(self) -> bytes:
        return jsontext.dumps(list(self))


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
        if isinstance(value, RowsByRank):
            return RowsByRank(value.ranks, positions)
        if isinstance(value, dict):
            return self.renumbered(value, positions)
        if isinstance(value, list) and value and isinstance(value[0], dict | list | np.ndarray):
            return [self._within(each, is_index, positions) for each in value]
        return positions[np.asarray(value, np.intp)] if is_index else value


def plain(value: Any) -> Any:
    """An output with lists in place of arrays and records."""
    kind = type(value)
    if kind is np.ndarray:
        return value.tolist()
    if kind is float or kind is int:
        return value
    if isinstance(value, dict):
        return {name: plain(each) for name, each in value.items()}
    if isinstance(value, list) and value and isinstance(value[0], dict | list | np.ndarray):
        return list(map(plain, value))
    return value.tolist() if hasattr(value, "tolist") else value
