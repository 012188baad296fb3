"""For each point, the highest label among the points that dominate it.

With fixed labels that gives fronts and witnesses. With label = 1 + the answer it gives front ranks.

The points are cut into k-d tiles of 512 (Bentley, "Multidimensional binary search trees", 1975). On a grid where
dominance is strict in every dimension, tile order never puts a point before its dominator. Bounding boxes settle
most pairs of tiles at once. For the rest, one point meets 512 in an AND of one bit set a dimension (Tan, Eng and
Ooi, "Efficient progressive skyline computation", 2001). Sources are taken highest label first, and dropped as soon
as their label can raise nothing.

Cost: O(m n log n) to prepare and O(m n^2 / 64) word operations at worst. Memory is O(m n).
"""

import threading
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from paretoq_engine.solvers.context import Ints, SolverContext, spans
from paretoq_engine.solvers.dominance.points import tiled_order
from paretoq_engine.solvers.kernels import inlined, kernel
from paretoq_engine.solvers.stages import Terms, stage_of_range

_BITS = 9
_TILE = 1 << _BITS
_WORDS = _TILE // 64
_BUCKETS = 2048
_TILES_AT_ONCE = 16
_WORTH_THREADS = 32
_UNDOMINATED = -1
_ABOVE_ALL_LABELS = 1 << 40


def best_dominator(grid: Ints, labels: Ints | None, context: SolverContext) -> Ints:
    """Labels are 0 or more, and without any all are 0. A point that nothing dominates gets -1."""
    tiles = _Tiles.of(grid, alike=labels is None)
    labels = np.zeros(grid.shape[1], np.int32) if labels is None else labels
    entries = np.full(len(tiles.best), -1, np.int64)
    entries[: len(tiles.order)] = labels[tiles.order]
    entries = (entries.reshape(-1, _TILE) << _BITS) | np.arange(_TILE)
    entries.sort(axis=1)
    known = _Labels(entries, entries[:, -1] >> _BITS)

    def run(own: range) -> Terms:
        tiles.settle(known, (own.start, own.stop), chained=False)
        return Terms(own.start * _TILE, tiles.best[own.start * _TILE : own.stop * _TILE].astype(np.float64))

    if len(entries) <= _TILES_AT_ONCE:
        tiles.settle(known, (0, len(entries)), chained=False)
        return tiles.answers()
    at_once = min(max(len(entries) // 64, 4), _TILES_AT_ONCE)
    tiles.best[:] = context.sums(
        stage_of_range("front", [grid, labels], len(tiles.best), range(len(entries)), at_once, run)
    )
    return tiles.answers()


def chain_lengths(grid: Ints, context: SolverContext) -> Ints:
    """The length of the longest chain of dominance that ends in each point."""
    tiles = _Tiles.of(grid)
    labels = _Labels(np.zeros((len(tiles.lows), _TILE), np.int64), np.zeros(len(tiles.lows), np.int64))
    count = len(labels.tops)
    levels = _levels(tiles.lows, tiles.highs)
    if context.threads == 1 or count < _WORTH_THREADS:
        SolverContext(1, context.report).map(
            lambda span: tiles.settle(labels, span, chained=True), spans(count, 64, 16)
        )
        return tiles.answers() + 2
    # A tile's labels come from the earlier tiles that reach below it. Taken by level, it seldom has to wait for one.
    waiting = np.argsort(-levels, kind="stable").tolist()
    at_work: set[int] = set()
    changed = threading.Condition()

    def is_free(tile: int) -> bool:
        return not any(other < tile and (tiles.lows[other] < tiles.highs[tile]).all() for other in at_work)

    def settle_next(_: int) -> None:
        with changed:
            changed.wait_for(lambda: is_free(waiting[-1]))
            tile = waiting.pop()
            at_work.add(tile)
        try:
            tiles.settle(labels, (tile, tile + 1), chained=True)
        finally:
            with changed:
                at_work.remove(tile)
                changed.notify_all()

    context.map(settle_next, range(count))
    return tiles.answers() + 2


class _Labels(NamedTuple):
    entries: Ints  # (tile, step): label << _BITS | place in the tile, ascending
    tops: Ints  # each tile's highest label


class _Index(NamedTuple):
    """Finds the points of one tile that lie above a coordinate. Each array has a row a dimension."""

    above: Ints  # the bit set of the points from each step of the ladder up
    steps: Ints  # the coordinate at each step
    jumps: Ints  # by (coordinate - the tile's lowest + 1) >> shift: a step at or just before the one sought
    shifts: Ints


class _Scratch(NamedTuple):
    sources: Ints  # the tiles that may hold a dominator, highest label first, as -(label << 32 | tile)
    unsettled: Ints  # the bit set of the target's points that the source at hand could still raise
    hits: Ints  # those of them that the point at hand dominates


class _Tiles(NamedTuple):
    order: Ints
    points: Ints  # (point, dimension), in tile order and by the first dimension within a tile
    ladders: Ints  # (dimension, tile, step): coordinate << _BITS | place in the tile, ascending
    lows: Ints  # (tile, dimension): the bounding boxes
    highs: Ints
    best: Ints  # for each point, the highest label among its dominators
    alike: bool  # with all labels alike, a point that is known to be dominated adds nothing to its dominator

    @classmethod
    def of(cls, grid: Ints, alike: bool = False) -> "_Tiles":
        width, count = grid.shape
        order = tiled_order(grid, _TILE)
        padded = count + -count % _TILE
        # The last tile is filled with points beyond all others, which dominate nothing real.
        keyed = np.arange(padded, dtype=np.int64) << 32
        keyed[:count] = grid[0][order].astype(np.int64) << 32 | order
        keyed.reshape(-1, _TILE).sort(axis=1)
        order = keyed[:count].astype(np.int32)
        points = np.empty((padded, width), np.int32)
        points[:count] = np.ascontiguousarray(grid.T).take(order, axis=0)
        points[count:] = np.arange(count, padded)[:, None]
        ladders = np.array(points.T, np.int64, order="C").reshape(width, -1, _TILE)
        ladders <<= _BITS
        ladders |= np.arange(_TILE)
        ladders.sort(axis=2)
        lows, highs = (np.ascontiguousarray(ladders[:, :, end].T >> _BITS) for end in (0, -1))
        return cls(order, points, ladders, lows, highs, np.full(padded, _UNDOMINATED, np.int32), alike)

    def settle(self, labels: _Labels, span: tuple[int, int], chained: bool) -> None:
        """Fill in `best` for a run of tiles. If `chained`, each tile's labels then follow from its answers."""
        width = self.points.shape[1]
        index = _Index(
            np.empty((width, _TILE + 1, _WORDS), np.int64),
            np.empty((width, _TILE + 2), np.int64),
            np.empty((width, _BUCKETS + 1), np.int16),
            np.empty(width, np.int64),
        )
        scratch = _Scratch(*(np.empty(size, np.int64) for size in (len(self.lows), _WORDS, _WORDS)))
        _settle(self, labels, index, scratch, *span, chained)

    def answers(self) -> Ints:
        answers = np.empty(len(self.order), np.int32)
        answers[self.order] = self.best[: len(self.order)]
        return answers


@kernel
def _levels(lows: Ints, highs: Ints) -> Ints:
    """For each tile, the longest chain of earlier tiles that may hold a dominator of the next."""
    levels = np.zeros(len(lows), np.int64)
    for tile in range(len(lows)):
        for source in range(tile):
            some = True
            for d in range(lows.shape[1]):
                some &= lows[source, d] < highs[tile, d]
            levels[tile] = max(levels[tile], some * (levels[source] + 1))
    return levels


@inlined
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


@inlined
def _index_dimension(ladder: Ints, above: Ints, steps: Ints, jumps: Ints) -> int:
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
    tiles: _Tiles, labels: _Labels, index: _Index, scratch: _Scratch, first: int, last: int, chained: bool
) -> None:
    """Each tile in turn is the target. `floor` is never above any of its answers, so lower labels are passed over."""
    for tile in range(first, last):
        floor, count = _find_sources(tiles, labels.tops, tile, scratch.sources)
        answers = tiles.best[tile * _TILE : (tile + 1) * _TILE]
        for place in range(_TILE):
            answers[place] = floor
        for d in range(len(index.shifts)):
            index.shifts[d] = _index_dimension(tiles.ladders[d, tile], index.above[d], index.steps[d], index.jumps[d])
        for turn in range(count + (not chained)):  # with fixed labels, the target is its own last source
            source = -scratch.sources[turn] & 0xFFFFFFFF if turn < count else tile
            floor = _apply_source(tiles, labels.entries, index, scratch, source, tile, floor, answers)
        if chained:
            _chain_within(tiles, index, scratch.hits, tile, answers)
            _label_from_answers(labels, tile, answers)


@inlined
def _find_sources(tiles: _Tiles, tops: Ints, tile: int, sources: Ints) -> tuple[int, int]:
    """The highest label of the tiles wholly below this one, and how many others were listed in `sources`."""
    lows = tiles.lows
    highs = tiles.highs
    floor = _UNDOMINATED
    count = 0
    for source in range(tile - 1, -1, -1):
        if tops[source] > floor:
            some = every = True
            for d in range(lows.shape[1]):
                some &= lows[source, d] < highs[tile, d]
                every &= highs[source, d] < lows[tile, d]
            if every:
                floor = tops[source]
            elif some:
                sources[count] = -(tops[source] << 32 | source)
                count += 1
    _shell_sort(sources[:count])
    return floor, count


@inlined
def _apply_source(
    tiles: _Tiles, entries: Ints, index: _Index, scratch: _Scratch, source: int, tile: int, floor: int, answers: Ints
) -> int:
    """Raise the target's answers by the points of one source, and return the new floor.

    The points come highest label first, so a target that one of them dominates is settled for this source.
    """
    points = tiles.points
    highs = tiles.highs
    unsettled = scratch.unsettled
    hits = scratch.hits
    started = False
    for step in range(_TILE - 1, -1, -1):
        entry = entries[np.uint64(source), np.uint64(step)]
        label = entry >> _BITS
        point = source * _TILE + (entry & (_TILE - 1))
        if label <= floor:
            break
        if tiles.alike and tiles.best[point] != _UNDOMINATED:
            continue
        inside = True
        for d in range(points.shape[1]):
            inside &= points[np.uint64(point), d] < highs[np.uint64(tile), d]
        if not inside:
            continue
        if not started:  # most sources never get this far
            started = True
            floor = _mark_below(answers, label, unsettled)
        if _keep_dominated(tiles, index, point, tile, unsettled, hits):
            for word in range(_WORDS):
                unsettled[word] &= ~hits[word]
            _raise_to(label, hits, answers)
    return floor


@inlined
def _chain_within(tiles: _Tiles, index: _Index, hits: Ints, tile: int, answers: Ints) -> None:
    """The target against itself. No point comes before its dominator, so each answer is final by its turn."""
    for place in range(_TILE):
        if _keep_dominated(tiles, index, tile * _TILE + place, tile, index.above[0, 0], hits):
            _raise_to(answers[place] + 1, hits, answers)


@inlined
def _label_from_answers(labels: _Labels, tile: int, answers: Ints) -> None:
    for place in range(_TILE):
        labels.entries[tile, place] = (answers[place] + 1) << _BITS | place
    _shell_sort(labels.entries[tile])
    labels.tops[tile] = labels.entries[tile, _TILE - 1] >> _BITS


@inlined
def _mark_below(answers: Ints, label: int, marks: Ints) -> int:
    """Make `marks` the bit set of the answers below `label`, and return the least answer."""
    least = _ABOVE_ALL_LABELS
    for word in range(_WORDS):
        bits = np.int64(0)
        for bit in range(64):
            bits |= np.int64(answers[word * 64 + bit] < label) << bit
            least = min(least, answers[word * 64 + bit])
        marks[word] = bits
    return least


@intrinsic  # type: ignore[untyped-decorator]
def _and_words(_: Any, result: Any, first: Any, second: Any, start: Any) -> Any:
    """Make `result` the AND of `first` and a tile's words of `second` from `start` on, and say if any bit is left.

    A loop over arrays that might overlap is not compiled to vector instructions.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        words = ir.VectorType(ir.IntType(64), _WORDS)
        zero = ir.IntType(64)(0)
        target, *sources = (
            builder.bitcast(
                builder.gep(context.make_array(kind)(context, builder, array).data, [at]), words.as_pointer()
            )
            for kind, array, at in zip(signature.args, arguments, (zero, zero, arguments[3]), strict=False)
        )
        both = builder.and_(*(builder.load(each, align=8) for each in sources))
        builder.store(both, target, align=8)
        flags = builder.bitcast(builder.icmp_unsigned("!=", both, words(None)), ir.IntType(_WORDS))
        return builder.icmp_unsigned("!=", flags, flags.type(0))

    return types.boolean(result, first, second, types.int64), generate


@inlined
def _keep_dominated(tiles: _Tiles, index: _Index, point: int, tile: int, among: Ints, hits: Ints) -> bool:
    """Make `hits` those `among` the tile's points that `point`, which is not beyond its box, dominates. Are any?"""
    above, steps, jumps, shifts = index
    own = tiles.points[np.uint64(point)]
    low = tiles.lows[np.uint64(tile)]
    left = False
    for d in range(len(shifts)):
        value = max(own[d], low[d] - 1)
        rung = np.uint64(jumps[d, np.uint64((value - low[d] + 1) >> shifts[d])])
        rung += np.uint64(steps[d, rung] <= value)  # one step is the usual case, and is taken without a branch
        while steps[d, rung] <= value:
            rung += np.uint64(1)
        left = _and_words(hits, hits if d else among, above, (d * (_TILE + 1) + np.int64(rung)) * _WORDS)
    return left


@inlined
def _raise_to(label: int, hits: Ints, answers: Ints) -> None:
    for word in range(_WORDS):
        bits = hits[word]
        while bits:
            place = np.uint64(word * 64 + trailing_zeros(bits))
            answers[place] = max(answers[place], label)
            bits &= bits - 1
