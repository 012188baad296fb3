"""Cells that are numbers already."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from paretoq_tables.sheet import Numeral


class ArrayCells(Sequence[str]):
    """A column that is numbers already. Its text is made only for the cells that someone looks at."""

    def __init__(self, array: NDArray[Any], whole: bool = False) -> None:
        """With `whole`, the doubles stand for integers with gaps."""
        self._array = array
        self._whole = whole
        self.doubles = np.asarray(array, np.float64)

    def __len__(self) -> int:
        return len(self._array)

    def __iter__(self) -> Iterator[str]:
        return iter(self[:])

    @overload
    def __getitem__(self, row: int) -> str: ...
    @overload
    def __getitem__(self, row: slice) -> list[str]: ...
    def __getitem__(self, row: int | slice) -> str | list[str]:
        found = self._array[row].tolist()
        return list(map(self._text, found)) if isinstance(row, slice) else self._text(found)

    def _text(self, value: float) -> str:
        if not self._whole:
            return Numeral(value)
        return "" if math.isnan(value) else Numeral(int(value))
