"""Between Arrow's arrays and NumPy's, by their buffers. Arrow's own conversions import pandas, which is slow."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pyarrow
from numpy.typing import NDArray

from paretoq_engine.exact.columns import Ints

Result = TypeVar("Result")
# An array of Arrow's that is in one piece, and a column of such pieces.
Chunk = Any
Chunked = Any


class TextBytes(NamedTuple):
    """Texts end to end in UTF-8. Text number n is `data[edges[n]:edges[n + 1]]`."""

    data: NDArray[np.uint8]
    edges: Ints

    @classmethod
    def of(cls, chunk: Chunk) -> "TextBytes":
        _, offsets, data = chunk.buffers()
        edges = np.frombuffer(offsets, np.int32)[chunk.offset : chunk.offset + len(chunk) + 1]
        return cls(np.frombuffer(data or b"", np.uint8)[edges[0] : edges[-1]], edges - edges[0])

    @property
    def lengths(self) -> Ints:
        return np.diff(self.edges)

    def first_bytes(self) -> NDArray[np.uint8]:
        """An empty text has 0."""
        if not len(self.data):
            return np.zeros(len(self.edges) - 1, np.uint8)
        firsts: NDArray[np.uint8] = self.data.take(self.edges[:-1], mode="clip") * (self.lengths > 0)
        return firsts

    def endings(self) -> NDArray[np.uint64]:
        """Each text's last eight bytes, or all that it has, as one number."""
        padded = np.concatenate([np.zeros(8, np.uint8), self.data])
        word_ending_at = np.ndarray(len(self.data) + 1, "<u8", padded, strides=(1,))
        bits_of_earlier_texts = 8 * np.maximum(8 - self.lengths, 0)
        words: NDArray[np.uint64] = word_ending_at[self.edges[1:]] >> bits_of_earlier_texts.astype(np.uint64)
        return words

    def as_chunk(self) -> Chunk:
        edges = pyarrow.py_buffer(self.edges.astype(np.int32))
        return pyarrow.StringArray.from_buffers(len(self.edges) - 1, edges, pyarrow.py_buffer(self.data))


def as_numpy(chunk: Chunk) -> NDArray[Any]:
    """For numbers or truths, with none missing."""
    if pyarrow.types.is_boolean(chunk.type):
        return np.from_dlpack(chunk.cast(pyarrow.uint8())).view(np.bool_)
    return np.from_dlpack(chunk)


def as_arrow(rows: Ints) -> Chunk:
    buffer = pyarrow.py_buffer(np.ascontiguousarray(rows, np.int64))
    return pyarrow.Array.from_buffers(pyarrow.int64(), len(rows), [None, buffer])


def by_chunk(work: Callable[[Chunk], Result], column: Chunked) -> list[Result]:
    """On all cores, since Arrow and NumPy let go of the GIL."""
    with ThreadPoolExecutor(pyarrow.cpu_count()) as threads:
        return list(threads.map(work, [chunk for chunk in column.chunks if len(chunk)]))
