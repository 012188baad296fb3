"""Arrow's texts as exact numbers, where each is a plain decimal or a gap."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np
import orjson
import pyarrow
from pyarrow import compute

from paretoq_engine.exact.columns import SMALLEST_PRECISE, SURVIVING_DIGITS, BadCell, Column, Doubles, Ints, column_of
from paretoq_engine.exact.numbers import exact
from paretoq_specs.limits import ACCEPTED, Limits
from paretoq_tables.cells.arrow_arrays import Chunk, Chunked, TextBytes, as_arrow, as_numpy, by_chunk
from paretoq_tables.cells.numerals import PLAIN, lack_of_number


@dataclass(frozen=True)
class _ParsedChunk:
    """A gap has the text "0", and its reason in `absent`."""

    texts: Chunk
    doubles: Doubles
    absent: dict[int, str]


@dataclass(frozen=True)
class ParsedCells:
    texts: Chunked
    doubles: Doubles
    absent: dict[int, str]
    longest: int

    @classmethod
    def of(cls, texts: Chunked) -> "ParsedCells | None":
        chunks = []
        absent = {}
        start = 0
        for chunk in by_chunk(_parsed, texts):
            if chunk is None:
                return None
            chunks.append(chunk)
            absent.update({start + row: why for row, why in chunk.absent.items()})
            start += len(chunk.doubles)
        doubles = np.concatenate([chunk.doubles for chunk in chunks])
        longest = max(int(TextBytes.of(chunk.texts).lengths.max()) for chunk in chunks)
        return cls(pyarrow.chunked_array([chunk.texts for chunk in chunks]), doubles, absent, longest)

    def numbers(self, limits: Limits) -> tuple[Column, dict[int, str]] | None:
        if self.longest > limits.max_number_bytes:
            return None
        is_short = self.longest <= SURVIVING_DIGITS
        column = Column(self.doubles) if is_short else LongNumbers(self.doubles, self.texts)
        return column, self.absent


def _parsed(texts: Chunk) -> _ParsedChunk | None:
    doubles = _doubles_of(texts)
    if doubles is not None:
        return _ParsedChunk(texts, doubles, {})
    is_plain = compute.match_substring_regex(texts, pattern=f"^(?:{PLAIN.pattern})$")
    odd_rows = np.flatnonzero(~as_numpy(is_plain))
    odd_cells = texts.take(as_arrow(odd_rows)).to_pylist()
    reasons = {}
    for cell in set(odd_cells):
        reasons[cell] = lack_of_number(cell) or ""
        if not reasons[cell]:
            return None
    zero = TextBytes(np.frombuffer(b"0", np.uint8), np.arange(2)).as_chunk()[0]
    filled = compute.if_else(is_plain, texts, zero)
    doubles = _doubles_of(filled)
    absent = dict(zip(odd_rows.tolist(), map(reasons.__getitem__, odd_cells), strict=True))
    return None if doubles is None else _ParsedChunk(filled, doubles, absent)


def _doubles_of(texts: Chunk) -> Doubles | None:
    """Arrow reads just the plain decimals, and the words for what is not finite."""
    try:
        doubles = as_numpy(texts.cast(pyarrow.float64()))
    except pyarrow.ArrowInvalid:
        return None
    if not np.isfinite(doubles).all():
        return None
    has_exponents = TextBytes.of(texts).data.max() > ord("9")
    if has_exponents and not _fit_doubles(texts, np.flatnonzero(np.abs(doubles) < SMALLEST_PRECISE)):
        return None
    return doubles


def _fit_doubles(texts: Chunk, rows: Ints) -> bool:
    """Whether the cells of these rows mean just what their doubles do."""
    with suppress(BadCell):
        return column_of(texts.take(as_arrow(rows)).unique().to_pylist(), ACCEPTED).texts is None
    return False


class LongNumbers(Column):
    """Cells that may have more digits than doubles hold. Finding out costs more than a front, so it waits for need."""

    _written: Chunked

    def __init__(self, doubles: Doubles, written: Chunked) -> None:
        vars(self).update(doubles=doubles, _written=written)

    @cached_property
    def texts(self) -> Sequence[str] | None:
        is_lossless = all(by_chunk(_is_lossless, self._written))
        return None if is_lossless else list(self._written.to_pylist())

    def exact(self, row: int | np.integer) -> Fraction:
        return exact(self._written[int(row)].as_py())

    def take(self, rows: Ints) -> Column:
        if "texts" in vars(self):
            return super().take(rows)
        return LongNumbers(self.doubles[rows], self._written.take(as_arrow(rows % len(self))))

    @cached_property
    def keys(self) -> Doubles:
        ordered = np.sort(self.doubles)
        has_ties = (ordered[1:] == ordered[:-1]).any()
        return Column(self.doubles, self.texts).keys if has_ties else self.doubles


def _is_lossless(texts: Chunk) -> bool:
    """Most long cells were printed from doubles, and printing those again gives the same text."""
    doubles = np.array(as_numpy(texts.cast(pyarrow.float64())))
    as_json = orjson.dumps(doubles, option=orjson.OPT_SERIALIZE_NUMPY)
    commas = np.flatnonzero(np.frombuffer(as_json, np.uint8) == ord(","))
    digits = np.frombuffer(as_json.translate(None, b"[,]"), np.uint8)
    inner_edges = commas - np.arange(1, len(commas) + 1)
    printed = TextBytes(digits, np.concatenate([[0], inner_edges, [len(digits)]])).as_chunk()
    is_long = TextBytes.of(texts).lengths > SURVIVING_DIGITS
    return _fit_doubles(texts, np.flatnonzero(is_long & as_numpy(compute.not_equal(texts, printed))))
