"""For each point, the highest label among the points that dominate it.

With fixed labels that gives fronts and witnesses. With label = 1 + the answer it gives front ranks.

The points are cut into k-d tiles of 512 (Bentley, "Multidimensional binary search trees", 1975). On a grid where
dominance is strict in every dimension, tile order never puts a point before its dominator. Bounding boxes settle
most pairs of tiles at once. For the rest, one point meets 512 in an AND of one bit set a dimension (Tan, Eng and
Ooi, "Efficient progressive skyline computation", 2001). Sources are taken highest label first, and dropped as soon
as their label can raise nothing.

Cost: O(m n log n) to prepare and O(m n^2 / 64) word operations at worst. Memory is O(m n).
"""

from dataclasses import dataclass

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from paretoq_worker.solvers.compiled import kernel
from paretoq_worker.solvers.effort import Effort, Ints, spans
from paretoq_worker.solvers.points import tiled_order

_BITS = 9
_TILE = 1 << _BITS
_WORDS = _TILE // 64
_BUCKETS = 2048


def best_dominator(grid: Ints, labels: Ints, effort: Effort) -> Ints:
    """Labels are 0 or more. A point that nothing dominates gets -1."""
    tiles = _Tiles.of(grid)
    entries = np.full(len(tiles.best), -1, np.int64)
    entries[: len(tiles.order)] = labels[tiles.order]
    entries = (entries.reshape(-1, _TILE) << _BITS) | np.arange(_TILE)
    entries.sort(axis=1)
    tops = entries[:, -1] >> _BITS
    effort.map(lambda span: tiles.settle(entries, tops, span, chained=False), spans(len(entries), 64))
    return tiles.answers()


def chain_lengths(grid: Ints, effort: Effort) -> Ints:
    """The length of the longest chain of dominance that ends in each point."""
    tiles = _Tiles.of(grid)
    entries, tops = np.zeros((len(tiles.lows), _TILE), np.int64), np.zeros(len(tiles.lows), np.int64)
    in_turn = Effort(1, effort.report)  # a tile's labels come from the tiles before it
    in_turn.map(lambda span: tiles.settle(entries, tops, span, chained=True), spans(len(entries), 64))
    return tiles.answers() + 2


@dataclass(frozen=True)
class _Tiles:
    order: Ints
    points: Ints  # (point, dimension), in tile order and by the first dimension within a tile
    ladders: Ints  # (dimension, tile, step): coordinate << _BITS | place in the tile, ascending
    lows: Ints
    highs: Ints
    best: Ints

    @classmethod
    def of(cls, grid: Ints) -> "_Tiles":
        width, count = grid.shape
        order = tiled_order(grid, _TILE)
        padded = count + -count % _TILE
        # The last tile is filled with points beyond all others, which dominate nothing real.
        keyed = np.arange(padded, dtype=np.int64) << 32
        keyed[:count] = grid[0][order].astype(np.int64) << 32 | order
        keyed.reshape(-1, _TILE).sort(axis=1)
        order = keyed[:count].astype(np.int32)
        points = np.empty((padded, width), np.int32)
        points[:count], points[count:] = (
            np.ascontiguousarray(grid.T).take(order, axis=0),
            np.arange(count, padded)[:, None],
        )
        ladders = np.array(points.T, np.int64, order="C").reshape(width, -1, _TILE)
        ladders <<= _BITS
        ladders |= np.arange(_TILE)
        ladders.sort(axis=2)
        lows, highs = (np.ascontiguousarray(ladders[:, :, end].T >> _BITS) for end in (0, -1))
        return cls(order, points, ladders, lows, highs, np.empty(padded, np.int32))

    def settle(self, entries: Ints, tops: Ints, span: tuple[int, int], chained: bool) -> None:
        """`entries` holds each tile's label << _BITS | place, ascending, and `tops` its highest label."""
        width = self.points.shape[1]
        _settle(
            self.points, self.ladders, self.lows, self.highs, entries, tops, self.best, *span, chained,
            np.empty((width, _TILE + 1, _WORDS), np.int64), np.empty((width, _TILE + 2), np.int64),
            np.empty((width, _BUCKETS + 1), np.int16), np.empty(len(entries) + width + 2 * _WORDS + _TILE, np.int64),
        )  # fmt: skip

    def answers(self) -> Ints:
        answers = np.empty(len(self.order), np.int32)
        answers[self.order] = self.best[: len(self.order)]
        return answers


@kernel
def _shell_sort(values: Ints) -> None:
    gap = 1
    while gap * 9 < len(values):
        gap = gap * 3 + 1
    while gap:
        for at in range(gap, len(values)):
            value = values[at]
            while at >= gap and values[at - gap] > value:
                values[at] = values[at - gap]
                at -= gap
            values[at] = value
        gap //= 3


@kernel
def _index(ladder: Ints, above: Ints, steps: Ints, jumps: Ints) -> int:
    """Index one dimension of a tile. `above[k]` is the set of its points from step k up, `jumps` finds k nearly."""
    low = (ladder[0] >> _BITS) - 1
    shift = 0
    while ((ladder[_TILE - 1] >> _BITS) - low) >> shift >= _BUCKETS:
        shift += 1
    for word in range(_WORDS):
        above[_TILE, word] = 0
    for bucket in range(_BUCKETS + 1):
        jumps[bucket] = 0
    for step in range(_TILE - 1, -1, -1):
        for word in range(_WORDS):
            above[step, word] = above[step + 1, word]
        place = ladder[step] & (_TILE - 1)
        above[step, place >> 6] |= 1 << (place & 63)
        steps[step] = ladder[step] >> _BITS
        jumps[((steps[step] - low) >> shift) + 1] += 1
    for bucket in range(_BUCKETS):
        jumps[bucket + 1] += jumps[bucket]
    steps[_TILE] = 1 << 62
    return shift


@kernel
def _settle(
    points: Ints, ladders: Ints, lows: Ints, highs: Ints, entries: Ints, tops: Ints, best: Ints,
    first: int, last: int, chained: bool, above: Ints, steps: Ints, jumps: Ints, scratch: Ints,
) -> None:  # fmt: skip
    width = points.shape[1]
    shifts, unsettled, hits = scratch[:width], scratch[width : width + _WORDS], scratch[width + _WORDS :][:_WORDS]
    sources = scratch[width + 2 * _WORDS :]
    for tile in range(first, last):
        floor, count = -1, 0
        for source in range(tile - 1, -1, -1):
            if tops[source] > floor:
                some = every = True
                for d in range(width):
                    some &= lows[source, d] < highs[tile, d]
                    every &= highs[source, d] < lows[tile, d]
                if every:
                    floor = tops[source]
                elif some:
                    sources[count] = -(tops[source] << 32 | source)
                    count += 1
        _shell_sort(sources[:count])
        mine = best[tile * _TILE : (tile + 1) * _TILE]
        for place in range(_TILE):
            mine[place] = floor
        for d in range(width):
            shifts[d] = _index(ladders[d, tile], above[d], steps[d], jumps[d])

        for turn in range(count + 1):  # the last turn is the tile against itself
            source = tile if turn == count else -sources[turn] & 0xFFFFFFFF
            growing = chained and source == tile
            level = -2
            for step in range(_TILE):
                entry = (mine[step] + 1) << _BITS | step if growing else entries[source, _TILE - 1 - step]
                label, point = entry >> _BITS, source * _TILE + (entry & (_TILE - 1))
                if label <= floor:
                    break
                inside = True
                for d in range(width):
                    inside &= points[point, d] < highs[tile, d]
                if not inside:
                    continue
                if level == -2:  # the first point that matters: find the targets that this source could raise
                    level = 1 << 40 if growing else label
                    least = 1 << 40
                    for word in range(_WORDS):
                        bits = np.int64(0)
                        for bit in range(64):
                            bits |= np.int64(mine[word * 64 + bit] < level) << bit
                            least = min(least, mine[word * 64 + bit])
                        unsettled[word] = bits
                    floor = least
                for word in range(_WORDS):
                    hits[word] = unsettled[word]
                for d in range(width):
                    value = max(points[point, d], lows[tile, d] - 1)
                    rung = np.int64(jumps[d, (value - lows[tile, d] + 1) >> shifts[d]])
                    rung += steps[d, rung] <= value
                    while steps[d, rung] <= value:
                        rung += 1
                    for word in range(_WORDS):
                        hits[word] &= above[d, rung, word]
                for word in range(_WORDS):
                    bits = hits[word]
                    if not growing:  # labels only fall from here, so a target is done with this source
                        unsettled[word] &= ~bits
                    while bits:
                        place = word * 64 + trailing_zeros(bits)
                        mine[place] = max(mine[place], label)
                        bits &= bits - 1
        if chained:
            for place in range(_TILE):
                entries[tile, place] = (mine[place] + 1) << _BITS | place
            _shell_sort(entries[tile])
            tops[tile] = entries[tile, _TILE - 1] >> _BITS
