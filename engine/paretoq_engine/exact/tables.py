"""Tables of exact numbers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from paretoq_engine.exact.columns import Column, Doubles, Ints

Bounds = list[tuple[Fraction, Fraction]]


@dataclass(frozen=True, eq=False)
class Table:
    """Columns with a direction each: sign 1 is minimised, sign -1 maximised."""

    columns: Sequence[Column]
    signs: Sequence[int]

    def __len__(self) -> int:
        return len(self.columns[0])

    def take(self, rows: Ints) -> "Table":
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


class Outline:
    """A table's size and bounds. A data set's are known without fetching it, so its columns come only on demand."""

    def __init__(
        self, rows: int, width: int, fetch: Callable[[], Sequence[Column]], bounds: Bounds | None = None
    ) -> None:
        self.rows, self.width, self._fetch, self._bounds = rows, width, fetch, bounds

    @cached_property
    def columns(self) -> Sequence[Column]:
        return self._fetch()

    @cached_property
    def bounds(self) -> Bounds:
        return bounds_of(self.columns) if self._bounds is None else self._bounds


def outline_of(columns: Sequence[Column]) -> Outline:
    return Outline(len(columns[0]), len(columns), lambda: columns)


def bounds_of(columns: Sequence[Column]) -> Bounds:
    return [column.bounds() for column in columns if len(column)]
