"""A large file's column of text, as Arrow holds it."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import chain
from typing import overload

import numpy as np
import pyarrow
from pyarrow import compute

from paretoq_engine.exact.columns import Column, Ints
from paretoq_specs.limits import Limits
from paretoq_tables.bulk import BulkCells
from paretoq_tables.cells.arrow_arrays import Chunked, TextBytes, as_arrow, as_numpy, by_chunk
from paretoq_tables.cells.arrow_numbers import ParsedCells

_PAGE_ROWS = 64


class ArrowCells(BulkCells):
    """It has at least one row, and no nulls. Strings are made a page at a time, for the cells that are looked at.

    `as_cell` marks a text that its format says more about, as JSON does of a number.
    """

    def __init__(self, texts: Chunked, as_cell: Callable[[str], str] | None = None) -> None:
        self._texts = texts
        self._as_cell = as_cell
        self._rows = range(len(texts))
        self._pages: dict[int, list[str]] = {}

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(self._page(row // _PAGE_ROWS) for row in self._rows[::_PAGE_ROWS])

    @overload
    def __getitem__(self, row: int) -> str: ...
    @overload
    def __getitem__(self, row: slice) -> list[str]: ...
    def __getitem__(self, row: int | slice) -> str | list[str]:
        if isinstance(row, slice):
            rows = self._rows[row]
            return list(self) if rows == self._rows else list(map(self.__getitem__, rows))
        number, place = divmod(self._rows[row], _PAGE_ROWS)
        return self._page(number)[place]

    def _page(self, number: int) -> list[str]:
        if number not in self._pages:
            self._pages[number] = self._cells_of(self._texts.slice(number * _PAGE_ROWS, _PAGE_ROWS))
        return self._pages[number]

    def _cells_of(self, texts: Chunked) -> list[str]:
        cells: list[str] = texts.to_pylist()
        return list(map(self._as_cell, cells)) if self._as_cell else cells

    def coded(self) -> tuple[Ints, list[str]]:
        return self._coded

    @cached_property
    def _coded(self) -> tuple[Ints, list[str]]:
        chunks = self._texts.dictionary_encode().chunks  # which share one dictionary
        codes = np.concatenate([as_numpy(chunk.indices) for chunk in chunks], dtype=np.int64)
        codes.flags.writeable = False  # every caller gets this same array
        return codes, self._cells_of(chunks[-1].dictionary)

    def are_distinct(self) -> bool:
        """Names mostly differ at their ends, and sorting those is several times quicker than hashing the names."""
        endings = np.concatenate(by_chunk(lambda chunk: TextBytes.of(chunk).endings(), self._texts))
        endings.sort()
        return bool((endings[1:] != endings[:-1]).all()) or len(self._texts.unique()) == len(self)

    def holds(self, sign: str) -> bool:
        return any((TextBytes.of(chunk).data == ord(sign)).any() for chunk in self._texts.chunks)

    def starting_with(self, first_bytes: bytes) -> Chunked:
        """Those of its texts that start with one of these. The byte 0 stands for an empty text too."""
        is_wanted = np.zeros(256, np.bool_)
        is_wanted[list(first_bytes)] = True
        rows = (np.flatnonzero(is_wanted[TextBytes.of(chunk).first_bytes()]) for chunk in self._texts.chunks)
        return pyarrow.chunked_array(map(compute.take, self._texts.chunks, map(as_arrow, rows)), pyarrow.string())

    def plain_numbers(self, limits: Limits) -> tuple[Column, dict[int, str]] | None:
        return None if self.parsed is None else self.parsed.numbers(limits)

    @cached_property
    def parsed(self) -> ParsedCells | None:
        return ParsedCells.of(self._texts)
