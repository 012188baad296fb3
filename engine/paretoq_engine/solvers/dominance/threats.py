"""Epsilon thinning of a large front, with a k-d tree in place of comparing all pairs.

Each undecided point watches one undecided point that epsilon-dominates it, and looks for another only when that one is
decided. A point that is kept strikes out all that it beats. Cost: O(m f log f), and a search of the tree for each
point and each time that the one it watches goes.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from paretoq_engine.solvers.context import Flags, Ints
from paretoq_engine.solvers.dominance.points import tiled_order
from paretoq_engine.solvers.dominance.thinning import Tolerances
from paretoq_engine.solvers.kernels import inlined, kernel

_LEAF = 16
_NOBODY = 2**31 - 1


class _Tree(NamedTuple):
    """A heap, whose node 1 is the root and whose second half are leaves. The points are in tree order, a row each."""

    ranks: Ints
    within: Ints
    clear: Ints
    lows: Ints  # by node: the least ranks, and then the greatest `within` and `clear`
    widest: Ints
    clearest: Ints
    labels: Ints  # by point: its number for the caller, or _NOBODY once it is decided
    firsts: Ints  # by node: the least label


def _tree_of(rows: Tolerances) -> _Tree:
    order = tiled_order(rows.ranks, _LEAF)
    leaves = 1 << (-(-len(order) // _LEAF) - 1).bit_length()

    def padded(values: Ints, filler: int) -> Ints:
        points = np.full((leaves * _LEAF, len(values)), filler, np.int32)
        points[: len(order)] = values.T[order]
        return points

    def by_node(points: Ints, pick: np.ufunc) -> Ints:
        levels = [pick.reduce(points.reshape(leaves, _LEAF, -1), axis=1)]
        while len(levels[-1]) > 1:
            levels.append(pick(levels[-1][::2], levels[-1][1::2]))
        return np.concatenate([levels[-1], *reversed(levels)])

    ranks = padded(rows.ranks, _NOBODY)
    within = padded(rows.within, 0)
    clear = padded(rows.clear, 0)
    labels = padded(np.arange(len(order))[None], _NOBODY)
    corners = by_node(ranks, np.minimum), by_node(within, np.maximum), by_node(clear, np.maximum)
    return _Tree(ranks, within, clear, *corners, labels.ravel(), by_node(labels, np.minimum).ravel())


def thin(front: Tolerances, by_fitness: Callable[[], Ints]) -> Flags:
    """Which of the distinct points stay. They are put in order of fitness only if there is a cycle."""
    kept = np.zeros(front.ranks.shape[1], np.bool_)
    if not _thin(_tree_of(front), np.zeros(0, np.int64), kept):
        _thin(_tree_of(front), by_fitness().astype(np.int64), kept)
    return kept


def first_beating(kept: Tolerances, others: Tolerances) -> Ints:
    """For each of `others`, the first of `kept` that dominates or epsilon-dominates it."""
    rows = (np.ascontiguousarray(each.T, np.int32) for each in (others.ranks, others.within, others.clear))
    return _first_beating(_tree_of(kept), *rows)


@inlined
def _beats(ranks: Ints, at: int, own: Ints, within: Ints, clear: Ints, row: int, plainly: bool) -> bool:
    """With `plainly`, it is enough to be nowhere worse."""
    near = True
    clearly = False
    for d in range(ranks.shape[1]):
        near &= ranks[at, d] < within[row, d]
        clearly |= ranks[at, d] < clear[row, d]
        plainly &= ranks[at, d] <= own[row, d]
    return near & (clearly | plainly)


@inlined
def _threat(tree: _Tree, own: Ints, within: Ints, clear: Ints, row: int, first: bool, pending: Ints) -> int:
    """The place of any undecided point that beats a row, or -1. With `first`, the least, and plain dominance counts."""
    found = -1
    least = _NOBODY
    top = 0
    leaves = len(tree.firsts) // 2
    pending[0] = 1
    while top >= 0:
        node = pending[top]
        top -= 1
        if tree.firsts[node] >= least or not _beats(tree.lows, node, own, within, clear, row, first):
            continue
        if node < leaves:
            sooner = 2 * node + (tree.firsts[2 * node + 1] < tree.firsts[2 * node])
            pending[top + 1] = sooner ^ 1
            pending[top + 2] = sooner
            top += 2
            continue
        for at in range((node - leaves) * _LEAF, (node - leaves + 1) * _LEAF):
            if tree.labels[at] < least and _beats(tree.ranks, at, own, within, clear, row, first):
                if not first:
                    return at
                found = at
                least = tree.labels[at]
    return found


@kernel
def _first_beating(tree: _Tree, own: Ints, within: Ints, clear: Ints) -> Ints:
    found = np.empty(len(own), np.int64)
    pending = np.empty(64, np.int64)
    for row in range(len(own)):
        found[row] = tree.labels[_threat(tree, own, within, clear, row, True, pending)]
    return found


@inlined
def _decide(tree: _Tree, place: int) -> None:
    tree.labels[place] = least = _NOBODY
    for at in range(place // _LEAF * _LEAF, (place // _LEAF + 1) * _LEAF):
        least = min(least, tree.labels[at])
    node = len(tree.firsts) // 2 + place // _LEAF
    while node:
        tree.firsts[node] = least
        least = min(least, tree.firsts[node ^ 1])
        node >>= 1


@inlined
def _strike_out(tree: _Tree, keeper: int, decided: Ints, count: int, pending: Ints) -> int:
    """Add all that a point beats to the first `count` of `decided`, and return the new count."""
    top = 0
    leaves = len(tree.firsts) // 2
    pending[0] = 1
    while top >= 0:
        node = pending[top]
        top -= 1
        if tree.firsts[node] == _NOBODY or not _beats(
            tree.ranks, keeper, tree.lows, tree.widest, tree.clearest, node, False
        ):
            continue
        if node < leaves:
            pending[top + 1] = 2 * node
            pending[top + 2] = 2 * node + 1
            top += 2
            continue
        for at in range((node - leaves) * _LEAF, (node - leaves + 1) * _LEAF):
            if tree.labels[at] != _NOBODY and _beats(
                tree.ranks, keeper, tree.ranks, tree.within, tree.clear, at, False
            ):
                _decide(tree, at)
                decided[count] = at
                count += 1
    return count


@kernel
def _thin(tree: _Tree, by_fitness: Ints, kept: Flags) -> bool:
    """False at a cycle, if `by_fitness` is empty. The watchers of each point are a linked list."""
    size = len(kept)
    pending = np.empty(64, np.int64)
    places = np.empty(len(kept), np.int64)
    watcher = np.full(size + 1, -1)
    following = np.empty(size, np.int64)
    decided = np.empty(size + 1, np.int64)
    for place in range(size):  # at first, all watch a point that is no more
        places[tree.labels[place]] = place
        following[place] = watcher[size]
        watcher[size] = place
    decided[0] = size
    count = 1
    heard = 0
    turn = 0
    while count <= size:
        if heard == count:
            if not len(by_fitness):
                return False
            while tree.labels[places[by_fitness[turn]]] == _NOBODY:
                turn += 1
            place = places[by_fitness[turn]]
            forced = True
        else:
            place = watcher[decided[heard]]
            forced = False
            if place < 0:
                heard += 1
                continue
            watcher[decided[heard]] = following[place]
            if tree.labels[place] == _NOBODY:
                continue
        threat = -1 if forced else _threat(tree, tree.ranks, tree.within, tree.clear, place, False, pending)
        if threat >= 0:
            following[place] = watcher[threat]
            watcher[threat] = place
            continue
        kept[tree.labels[place]] = True
        decided[count] = place
        _decide(tree, place)
        count = _strike_out(tree, place, decided, count + 1, pending)
    return True
