"""The stored form of JSON: as it is when short, otherwise a Zstandard frame. No JSON starts with the frame's magic."""

import math
import sys
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import accumulate

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

CHUNK_BYTES = 1 << 20
_WORTH_PACKING = 1024
_FRAME_MAGIC = b"\x28\xb5\x2f\xfd"


def compress(data: bytes) -> bytes:
    return zstd.compress(data, level=1)


def pack(text: bytes) -> bytes:
    return text if len(text) < _WORTH_PACKING else compress(text)


def unpack(stored: bytes) -> bytes:
    return zstd.decompress(stored) if stored.startswith(_FRAME_MAGIC) else stored


def pack_chunks(text: bytes) -> list[bytes]:
    """Pieces that unpack one by one, so that a large result can be streamed.

    A later piece is always compressed, since it may start with any bytes.
    """
    first, *later = chunks(text)
    return [pack(first), *map(compress, later)]


def chunks(data: bytes, size: int = CHUNK_BYTES) -> list[bytes]:
    return [data[start : start + size] for start in range(0, len(data), size)]


def even_slices(sizes: Iterable[int], most: int) -> Iterator[tuple[int, int]]:
    """The starts and stops of the fewest slices of about equal size. Each has about `most` or less, or one item."""
    sums = [0, *accumulate(sizes)]
    count = len(sums) - 1
    if not count:
        return
    size = sums[-1] / math.ceil(sums[-1] / most)
    start = 0
    while start < count:
        stop = min(bisect_left(sums, sums[start] + size, start + 1), count)
        yield start, stop
        start = stop
