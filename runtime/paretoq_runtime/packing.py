"""The stored form of JSON: as it is when short, otherwise a Zstandard frame. No JSON starts with the frame's magic."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import accumulate

import zstandard

CHUNK_BYTES = 1 << 20
_WORTH_PACKING = 1024


def pack(text: bytes) -> bytes:
    return text if len(text) < _WORTH_PACKING else zstandard.compress(text, 1)


def unpack(stored: bytes) -> bytes:
    return zstandard.decompress(stored) if stored.startswith(zstandard.FRAME_HEADER) else stored


def pack_chunks(text: bytes) -> list[bytes]:
    """Pieces that unpack one by one, so that a large result can be streamed."""
    return [pack(piece) if at == 0 else zstandard.compress(piece, 1) for at, piece in enumerate(chunks(text))]


def chunks(data: bytes, size: int = CHUNK_BYTES) -> list[bytes]:
    return [data[start : start + size] for start in range(0, len(data), size)]


def runs(sizes: Iterable[int], most: int) -> Iterator[tuple[int, int]]:
    """The starts and ends of the fewest runs of about equal size, each of about `most` or less, or of one item."""
    ends = list(accumulate(sizes))
    start = 0
    size = ends[-1] / math.ceil(ends[-1] / most) if ends else 0
    while start < len(ends):
        end = min(bisect_left(ends, (ends[start - 1] if start else 0) + size, start) + 1, len(ends))
        yield start, end
        start = end
