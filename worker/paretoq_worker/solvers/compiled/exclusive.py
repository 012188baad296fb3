"""The volume that one box covers and no other does. Contributions are that, and hypervolume is a sum of such terms.

A box's neighbours first shrink it from below, which leaves few others that reach into it. What those leave
uncovered is found by splitting around the largest of them, as in Quick Hypervolume II (Jaszkiewicz, "Improved
quick hypervolume algorithm", 2018). Only positive volumes are added, so a small contribution keeps its digits.

Hypervolume takes the points by their last criterion, and adds each one's exclusive volume in the other criteria
against the points before it: the outer level of WFG (While, Bradstreet and Barone, "A fast way of calculating exact
hypervolumes", 2012). The terms are independent, which gives threads, progress and a fixed sum.

Cost: exponential in the number of criteria at worst, as for every exact method.
"""

import math

import numpy as np

from paretoq_worker.solvers.boxtree import LEAF, BoxTree
from paretoq_worker.solvers.compiled import kernel
from paretoq_worker.solvers.effort import Doubles, Effort, Ints, spans


def volume(gains: Doubles, effort: Effort) -> float:
    """`gains` has a row of positive numbers for each criterion."""
    turns = gains.copy()
    turns[-1, np.argsort(gains[-1], kind="stable")] = np.arange(1, gains.shape[1] + 1)
    return math.fsum((_all_shares(BoxTree.of(turns), len(gains) - 1, effort) * gains[-1]).tolist())


def contributions(tops: Doubles, floor: Doubles, effort: Effort) -> Doubles:
    """Each box reaches from `floor` up to a column of `tops`."""
    return _all_shares(BoxTree.of(tops, floor), len(tops), effort)


def share(tree: BoxTree, place: int) -> float:
    """The contribution of the point at `place` in the tree. A point set to the floor counts as removed."""
    return float(_shares(tree.points, tree.corners, tree.floor, len(tree.floor), place, place + 1)[0])


def _all_shares(tree: BoxTree, width: int, effort: Effort) -> Doubles:
    pieces = spans(len(tree.order), 200)
    parts = effort.map(lambda span: _shares(tree.points, tree.corners, tree.floor, width, *span), pieces)
    shares = np.empty(len(tree.order))
    shares[tree.order] = np.concatenate(parts)
    return shares


@kernel
def _shares(points: Doubles, corners: Doubles, floor: Doubles, width: int, first: int, last: int) -> Doubles:
    """In the first `width` dimensions. A further one ranks the points, and only higher ones then count."""
    shares = np.empty(last - first)
    low, others, pending = np.empty(points.shape[1]), np.empty(len(points), np.int64), np.empty(64, np.int64)
    boxes, frames = np.empty((64, 3, width)), np.empty((64, width + 3), np.int64)
    for place in range(first, last):
        for d in range(len(low)):
            low[d] = floor[d] if d < width else points[place, d]
        count = _neighbours(points, corners, width, place, low, others, pending)
        shares[place - first] = 0.0
        while count >= 0:
            for d in range(width):
                boxes[0, 0, d], boxes[0, 1, d] = low[d], points[place, d]
            shares[place - first] = _uncovered(points, others, count, boxes, frames)
            if shares[place - first] >= 0:
                break
            boxes, frames = np.empty((4 * len(boxes), 3, width)), np.empty((4 * len(boxes), width + 3), np.int64)
    return shares


@kernel
def _neighbours(
    points: Doubles, corners: Doubles, width: int, place: int, low: Doubles, others: Ints, pending: Ints
) -> int:
    """Raise `low` as far as others cover whole slabs, and list those that still reach in. -1 if one covers it all."""
    leaves = len(corners) // 2
    node, top, count = leaves + place // LEAF, 0, 0
    pending[0] = node
    while top >= 0 or node > 1:
        if top < 0:  # outward from the point's own leaf, so that the nearest shrink the box first
            pending[0], node, top = node ^ 1, node >> 1, 0
        visit = pending[top]
        top -= 1
        reaches = True
        for d in range(len(low)):
            reaches &= corners[visit, d] > low[d]
        if not reaches:
            continue
        if visit < leaves:
            pending[top + 1], pending[top + 2] = 2 * visit, 2 * visit + 1
            top += 2
            continue
        for other in range((visit - leaves) * LEAF, (visit - leaves + 1) * LEAF):
            reaches = other != place
            for d in range(len(low)):
                reaches &= points[other, d] > low[d]
            if not reaches:
                continue
            short, where = 0, 0
            for d in range(width):
                if points[other, d] < points[place, d]:
                    short, where = short + 1, d
            if short == 0:
                return -1
            if short == 1:
                low[where] = points[other, where]
            else:
                others[count] = other
                count += 1
    kept = 0
    for at in range(count):
        reaches = True
        for d in range(width):
            reaches &= points[others[at], d] > low[d]
        others[kept] = others[at]
        kept += reaches
    return kept


@kernel
def _uncovered(points: Doubles, others: Ints, count: int, boxes: Doubles, frames: Ints) -> float:
    """What `others[:count]` leave of the box `boxes[0]`, or -1 if the stack is too shallow.

    `boxes[depth]` holds the low corner, the high corner and the pivot. `frames[depth]` holds the dimensions in which
    the pivot falls short, then their number, the next to take, and how many of `others` reach into the box.
    """
    width = boxes.shape[2]
    total, depth = 0.0, 0
    while True:
        if count <= 1:
            rest, slab = 0.0 if count else 1.0, 1.0
            for d in range(width):
                low, high = boxes[depth, 0, d], boxes[depth, 1, d]
                edge = min(points[others[0], d], high) if count else high
                rest = rest * (high - low) + slab * (high - edge)
                slab *= edge - low
            total += rest
            depth -= 1
        else:
            if depth + 1 == len(boxes):
                return -1.0
            pivot, largest = 0, -1.0
            for at in range(count):
                size = 1.0
                for d in range(width):
                    size *= min(points[others[at], d], boxes[depth, 1, d]) - boxes[depth, 0, d]
                if size > largest:
                    pivot, largest = at, size
            count -= 1
            others[pivot], others[count] = others[count], others[pivot]
            sides = 0
            for d in range(width):
                edge = points[others[count], d]
                boxes[depth, 2, d] = edge
                if edge < boxes[depth, 1, d]:
                    # The first side taken is the widest box, so it goes to the one that fewest points reach.
                    beyond = 0
                    for at in range(count):
                        beyond += points[others[at], d] > edge
                    key, slot = beyond << 6 | d, sides
                    while slot and frames[depth, slot - 1] > key:
                        frames[depth, slot] = frames[depth, slot - 1]
                        slot -= 1
                    frames[depth, slot] = key
                    sides += 1
            frames[depth, width], frames[depth, width + 1], frames[depth, width + 2] = sides, 0, count

        while depth >= 0 and frames[depth, width + 1] == frames[depth, width]:
            depth -= 1
        if depth < 0:
            return total
        side = frames[depth, frames[depth, width + 1]] & 63
        frames[depth, width + 1] += 1
        edge = boxes[depth, 2, side]
        for d in range(width):
            boxes[depth + 1, 0, d], boxes[depth + 1, 1, d] = boxes[depth, 0, d], boxes[depth, 1, d]
        boxes[depth + 1, 0, side] = boxes[depth, 1, side] = edge
        count = 0
        for at in range(frames[depth, width + 2]):
            other = others[at]
            others[at], others[count] = others[count], other
            count += points[other, side] > edge
        depth += 1
