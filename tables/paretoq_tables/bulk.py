"""Questions about all the cells of a column. A large file's column answers them without making a string of each."""

from abc import abstractmethod
from collections.abc import Collection, Sequence

import numpy as np

from paretoq_engine.exact.aggregates import codes_of
from paretoq_engine.exact.columns import Column, Ints
from paretoq_specs.limits import Limits

# Under this, reading a file cell by cell takes less time than importing Arrow.
LEAST_BYTES = 2 << 20


class BulkCells(Sequence[str]):
    """`cells/arrow.py` implements this. It is apart so that a small file does not import Arrow."""

    @abstractmethod
    def coded(self) -> tuple[Ints, list[str]]:
        """As `codes_of`."""

    @abstractmethod
    def are_distinct(self) -> bool: ...

    @abstractmethod
    def holds(self, sign: str) -> bool:
        """Whether any cell has this ASCII character in it."""

    @abstractmethod
    def plain_numbers(self, limits: Limits) -> tuple[Column, dict[int, str]] | None:
        """The numbers, and why each row that has none lacks it. None unless every cell is a plain decimal or a gap."""


def coded(cells: Sequence[str]) -> tuple[Ints, list[str]]:
    return cells.coded() if isinstance(cells, BulkCells) else codes_of(cells[:])


def distinct(cells: Sequence[str]) -> Collection[str]:
    return cells.coded()[1] if isinstance(cells, BulkCells) else set(cells)


def are_distinct(cells: Sequence[str]) -> bool:
    if isinstance(cells, BulkCells):
        return cells.are_distinct()
    hashes = np.sort(np.fromiter(map(hash, cells), np.int64, len(cells)))
    return bool(np.diff(hashes).all()) or len(set(cells)) == len(cells)  # the hashes are far quicker


def holds(cells: Sequence[str], sign: str) -> bool:
    return cells.holds(sign) if isinstance(cells, BulkCells) else sign in "".join(cells)
