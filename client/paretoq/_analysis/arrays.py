"""An array of finite doubles, which is read as a table only if its result is asked for more than numbers."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from paretoq._analysis.arguments import PerCriterion
from paretoq._analysis.problems import Problem, criteria_of
from paretoq_engine.exact.columns import Ints
from paretoq_engine.exact.numbers import are_doubles
from paretoq_engine.exact.tables import Block, Table
from paretoq_runtime.settings import process_settings
from paretoq_specs.cells import Cell
from paretoq_tables.options import ReadOptions
from paretoq_tables.shaping.selection import Selection


class ArrayProblem(Problem):
    """`read` makes the ordinary problem of an array. It is given a copy, so the caller may go on to change its own."""

    every_row_counts = True
    _block: Block
    _places: list[int]
    _read: Callable[[Any], Problem]

    def __init__(self, block: Block, places: list[int], signs: list[int], read: Callable[[Any], Problem]) -> None:
        own = {"data": block.doubles.T, "signs": signs, "ordered": len(set(signs)) == 1, "group": None}
        vars(self).update(own, _block=block, _places=places, _read=read)

    @classmethod
    def of(cls, data: Any, more: list[str], less: list[str], read: Callable[[Any], Problem]) -> "ArrayProblem | None":
        """None for all that could be refused, skipped or warned of in reading."""
        if type(data) is not np.ndarray or data.ndim != 2 or data.dtype != np.float64 or not data.size:
            return None
        limits = process_settings()
        width = data.shape[1]
        if len(data) > limits.max_rows or data.size > limits.max_cells or width > limits.max_criteria:
            return None
        places = list(range(width))
        signs = [1] * width
        if more or less:
            names = dict(zip(map(str, places), places, strict=True))
            if len(names.keys() & {*more, *less}) < len(more) + len(less):
                return None
            places = [names[name] for name in more + less]
            signs = [-1] * len(more) + [1] * len(less)
        block = Block.of(data)
        return None if block is None else cls(block, places, signs, read)

    @cached_property
    def _as_table(self) -> Problem:
        return self._read(self.data)

    @property
    def rows(self) -> Selection:
        return self._as_table.rows

    @property
    def how(self) -> ReadOptions:
        return self._as_table.how

    @property
    def warnings(self) -> list[str]:
        return self._as_table.warnings

    @property
    def set_column(self) -> None:
        return None

    @property
    def criteria(self) -> list[dict[str, str]]:
        return _criteria(tuple(self._places), tuple(self.signs))

    @property
    def table(self) -> Table:
        in_order = self._places == list(range(len(self._block)))
        return Table(self._block if in_order else Block(self._block.doubles[self._places]), self.signs)

    def indices_of(self, positions: Sequence[int] | Ints) -> Ints:
        return np.asarray(positions, np.intp)

    def per_criterion(self, values: PerCriterion, argument: str) -> list[Cell] | dict[str, Cell] | None:
        doubles = self.as_doubles(values)
        return list(doubles) if doubles else super().per_criterion(values, argument)

    def as_doubles(self, values: PerCriterion) -> list[float] | None:
        """A double for each criterion, if the values are plainly that."""
        cells: Any = values.tolist() if isinstance(values, np.ndarray) and values.dtype == np.float64 else values
        if type(cells) in (int, float):
            cells = [cells] * len(self.signs)
        return list(cells) if self.ordered and are_doubles(cells, len(self.signs)) else None


@lru_cache(100)
def _criteria(places: tuple[int, ...], signs: tuple[int, ...]) -> list[dict[str, str]]:
    return criteria_of(list(map(str, places)), signs)
