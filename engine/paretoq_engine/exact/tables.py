"""Tables of exact numbers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, cast

import numpy as np

from paretoq_engine.exact.columns import Column, Doubles, Ints, joined

Bounds = list[tuple[Fraction, Fraction]]

_FEW_ROWS = 5000


class Block(Sequence[Column]):
    """Columns of finite doubles that lie in one array, a row each, so that all can be worked on at once."""

    def __init__(self, doubles: Doubles) -> None:
        self.doubles = doubles

    @classmethod
    def of(cls, array: Doubles) -> "Block | None":
        """A copy of an array with a row for each candidate. Only a large one gains from lying column by column."""
        doubles = array.T.copy("C" if len(array) > _FEW_ROWS else "F")
        return cls(doubles) if np.count_nonzero(np.isfinite(doubles)) == doubles.size else None

    @cached_property
    def _columns(self) -> list[Column]:
        return list(map(Column, np.ascontiguousarray(self.doubles)))

    def __len__(self) -> int:
        return len(self.doubles)

    def __getitem__(self, at: Any) -> Any:
        return self._columns[at]


@dataclass(eq=False, slots=True)
class Table:
    """Columns with a direction each: sign 1 is minimised, sign -1 maximised."""

    columns: Sequence[Column]
    signs: Sequence[int]

    def __len__(self) -> int:
        return rows_in(self.columns)

    def take(self, rows: Ints) -> "Table":
        return Table([column.take(rows) for column in self.columns], self.signs)

    def costs(self) -> Sequence[Doubles]:
        """One array a criterion in which lower is better, ordered and tied exactly as the cells are."""
        if type(self.columns) is Block:
            doubles = self.columns.doubles
            if -1 in self.signs:
                doubles = doubles * np.array(self.signs)[:, None]
            return cast(Sequence[Doubles], doubles)
        return [
            column.keys if sign > 0 else -column.keys for column, sign in zip(self.columns, self.signs, strict=True)
        ]

    def row(self, index: int | np.integer[Any]) -> list[Fraction]:
        return [column.exact(index) for column in self.columns]

    def bounds(self) -> Bounds:
        return bounds_of(self.columns)


class TableSummary:
    """A table's size and bounds. A data set's are known without fetching it, so its columns come only on demand."""

    def __init__(
        self, rows: int, width: int, fetch: Callable[[], Sequence[Column]], bounds: Bounds | None = None
    ) -> None:
        self.rows = rows
        self.width = width
        self._fetch = fetch
        self._bounds = bounds

    @cached_property
    def columns(self) -> Sequence[Column]:
        return self._fetch()

    @cached_property
    def bounds(self) -> Bounds:
        return bounds_of(self.columns) if self._bounds is None else self._bounds


def summary_of(columns: Sequence[Column]) -> TableSummary:
    summary = TableSummary(rows_in(columns), len(columns), lambda: columns)
    summary.columns = columns
    return summary


def rows_in(columns: Sequence[Column]) -> int:
    return int(columns.doubles.shape[1]) if type(columns) is Block else len(columns[0])


def bounds_of(columns: Sequence[Column]) -> Bounds:
    return [column.bounds() for column in columns if len(column)]


def stacked(tables: Sequence[Table]) -> Table:
    """The rows of each table after those of the one before."""
    by_criterion = zip(*(table.columns for table in tables), strict=True)
    return Table([joined(columns) for columns in by_criterion], tables[0].signs)
