"""The volume that one box covers and no other does. Contributions are that, and hypervolume is a sum of such terms.

A box's neighbours first shrink it from below, which leaves few others that reach into it. What those leave
uncovered is found by splitting around the largest of them, as in Quick Hypervolume II (Jaszkiewicz, "Improved
quick hypervolume algorithm", 2018). Only positive volumes are added, so a small contribution keeps its digits.

Hypervolume takes the points by their last criterion, and adds each one's exclusive volume in the other criteria
against the points before it: the outer level of WFG (While, Bradstreet and Barone, "A fast way of calculating exact
hypervolumes", 2012). The terms are independent, which gives threads, progress and a fixed sum.

A term that passes a fixed count of steps stops, and what is left of each box on its stack becomes a task of its own.

Cost: exponential in the number of criteria at worst, as for every exact method.
"""

import math

import numpy as np

from paretoq_engine.solvers.context import Doubles, Ints, SolverContext
from paretoq_engine.solvers.kernels import inlined, kernel
from paretoq_engine.solvers.stages import Stage, Task, Terms, range_tasks
from paretoq_engine.solvers.volume.boxtree import LEAF, BoxTree

_LOW, _HIGH, _PIVOT = range(3)
_SIDE_COUNT, _SIDES_TAKEN, _REACHING, _FIRST_SIDE = range(4)
_DIMENSION_BITS = 6
_COVERED = -1
_TOO_DEEP = -1.0
# Steps count a box's points times its dimensions. This many take about a tenth of a second.
_STEPS = 30_000_000
# Taking a box up again goes over its points once more, so a crowded one runs longer between stops.
_STEPS_A_CELL = 200
_PLACES_AT_ONCE = 500
# The guessed part of a task's work that is done when it has to stop.
_DONE_ON_STOPPING = 0.05


def volume(gains: Doubles, context: SolverContext) -> float:
    """`gains` has a row of positive numbers for each criterion."""
    turns = gains.copy()
    turns[-1, np.argsort(gains[-1], kind="stable")] = np.arange(1, gains.shape[1] + 1)
    return math.fsum((_all_shares(BoxTree.of(turns), len(gains) - 1, context) * gains[-1]).tolist())


def contributions(tops: Doubles, floor: Doubles, context: SolverContext) -> Doubles:
    """Each box reaches from `floor` up to a column of `tops`."""
    return _all_shares(BoxTree.of(tops, floor), len(tops), context)


def share(tree: BoxTree, place: int) -> float:
    """The contribution of the point at `place` in the tree. A point set to the floor counts as removed."""
    whole_box = np.zeros(0)
    no_budget = 2**62
    shares, _ = _shares(
        tree.points, tree.corners, tree.floor, len(tree.floor), place, place + 1, whole_box, no_budget, 0
    )
    return float(shares[0])


def _all_shares(tree: BoxTree, width: int, context: SolverContext) -> Doubles:
    """A task is a run of places. With no end it is one box of its place, and the box's two corners follow."""
    count = len(tree.order)

    def step(task: Task) -> tuple[Terms, list[Task]]:
        first = int(task[1])
        end = int(task[2])
        box = task[3:] if not task[2] else task[:0]
        last = min(end or first + 1, first + _PLACES_AT_ONCE)
        found, boxes = _shares(tree.points, tree.corners, tree.floor, width, first, last, box, _STEPS, _STEPS_A_CELL)
        reached = first + len(found)
        left = []
        if reached < end:
            left += range_tasks(range(reached, end), 2, count, 2 * width)
        if len(boxes):
            sizes = boxes[:, 0] ** 3
            own = (1 / count if end else task[0]) * (1 - _DONE_ON_STOPPING)
            boxes[:, 0] = own * sizes / sizes.sum()
            boxes[:, 1] = reached - 1
            boxes[:, 2] = 0
            left += list(boxes)
        return Terms(first, found), left

    # A task costs tens of microseconds, and a place about three times more with each further criterion.
    pieces = min(200, count * 3 ** min(width, 20) // 20_000 + 1)
    tasks = range_tasks(range(count), pieces, count, 2 * width)
    shares = np.empty(count)
    shares[tree.order] = context.sums(
        Stage("exclusive", [tree.points, tree.floor, width, _STEPS, _STEPS_A_CELL], count, tasks, step)
    )
    return shares


@kernel
def _shares(
    points: Doubles,
    corners: Doubles,
    floor: Doubles,
    width: int,
    first: int,
    last: int,
    box: Doubles,
    budget: int,
    allowance: int,
) -> tuple[Doubles, Doubles]:
    """In the first `width` dimensions. A further one ranks the points, and only higher ones then count.

    With `box`, only that part of the first place is measured. Once the budget is spent, the shares so far are returned,
    with what is left of the last of them.
    """
    shares = np.zeros(last - first)
    spent = 0
    low = np.empty(points.shape[1])
    others = np.empty(len(points), np.int64)
    pending = np.empty(64, np.int64)
    boxes = np.empty((64, 3, width))
    frames = np.empty((64, _FIRST_SIDE + width), np.int64)
    for place in range(first, last):
        for d in range(len(low)):
            if d >= width:
                low[d] = points[place, d]
            else:
                low[d] = box[d] if len(box) else floor[d]
        count = _neighbours(points, corners, width, place, low, others, pending)
        depth = -1
        while count != _COVERED:
            for d in range(width):
                boxes[0, _LOW, d] = low[d]
                boxes[0, _HIGH, d] = box[width + d] if len(box) else points[place, d]
            shares[place - first], depth, steps = _uncovered(
                points, others, count, boxes, frames, budget + allowance * count * width
            )
            spent += steps
            if shares[place - first] != _TOO_DEEP:
                break
            boxes = np.empty((4 * len(boxes), 3, width))
            frames = np.empty((len(boxes), _FIRST_SIDE + width), np.int64)
        if depth >= 0 or spent > budget:
            return shares[: place + 1 - first], _left_on_stack(boxes, frames, depth)
    return shares, _left_on_stack(boxes, frames, -1)


@kernel
def _left_on_stack(boxes: Doubles, frames: Ints, depth: int) -> Doubles:
    """A row for each box that has sides to go: how many points reach into it, two free places, and its corners."""
    width = boxes.shape[2]
    count = 0
    left = np.empty((depth + 1, 3 + 2 * width))
    for level in range(depth + 1):
        if frames[level, _SIDES_TAKEN] < frames[level, _SIDE_COUNT]:
            left[count, 0] = frames[level, _REACHING] + 1
            for d in range(width):
                left[count, 3 + d] = boxes[level, _LOW, d]
                left[count, 3 + width + d] = boxes[level, _HIGH, d]
            count += 1
    return left[:count]


@kernel
def _neighbours(
    points: Doubles, corners: Doubles, width: int, place: int, low: Doubles, others: Ints, pending: Ints
) -> int:
    """Raise `low` as far as others cover whole slabs, and list those that still reach in: so many, or _COVERED."""
    leaves = len(corners) // 2
    node = leaves + place // LEAF
    top = 0
    count = 0
    pending[0] = node
    while top >= 0 or node > 1:
        if top < 0:  # outward from the point's own leaf, so that the nearest shrink the box first
            pending[0] = node ^ 1
            node = node >> 1
            top = 0
        visit = pending[top]
        top -= 1
        reaches = True
        for d in range(len(low)):
            reaches &= corners[visit, d] > low[d]
        if not reaches:
            continue
        if visit < leaves:
            pending[top + 1] = 2 * visit
            pending[top + 2] = 2 * visit + 1
            top += 2
            continue
        for other in range((visit - leaves) * LEAF, (visit - leaves + 1) * LEAF):
            reaches = other != place
            for d in range(len(low)):
                reaches &= points[other, d] > low[d]
            if not reaches:
                continue
            short = 0
            where = 0
            for d in range(width):
                if points[other, d] < points[place, d]:
                    short += 1
                    where = d
            if short == 0:
                return _COVERED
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
def _uncovered(
    points: Doubles, others: Ints, count: int, boxes: Doubles, frames: Ints, budget: int
) -> tuple[float, int, int]:
    """What `others[:count]` leave of the box `boxes[0]`, or _TOO_DEEP if the stacks are too short. Then the depth at
    which the budget stopped it, or -1 if it came to the end, and the steps taken.

    A recursion on two stacks. `boxes[depth]` is a box and its pivot. `frames[depth]` lists the sides on which the box
    goes beyond its pivot; each is cut off in turn as the next box. The first `count` of `others` reach into the box at
    hand, and deeper levels only reorder them.
    """
    total = 0.0
    depth = 0
    steps = 0
    while True:
        steps += (count + 1) * boxes.shape[2]
        if count <= 1:
            total += _left_by_one(points, others[0], count == 1, boxes, depth)
            depth -= 1
        elif depth + 1 == len(boxes):
            return _TOO_DEEP, -1, steps
        else:
            _take_pivot(points, others, count, boxes, depth)
            _order_sides(points, others, count - 1, boxes, frames, depth)
        while depth >= 0 and frames[depth, _SIDES_TAKEN] == frames[depth, _SIDE_COUNT]:
            depth -= 1
        if depth < 0 or (steps > budget and count <= 1):
            return total, depth, steps
        count = _cut_off_next_side(points, others, boxes, frames, depth)
        depth += 1


@inlined
def _left_by_one(points: Doubles, other: int, is_there: bool, boxes: Doubles, depth: int) -> float:
    """What one point, or none, leaves of a box, as a sum of slabs."""
    rest = 0.0 if is_there else 1.0
    slab = 1.0
    for d in range(boxes.shape[2]):
        low = boxes[depth, _LOW, d]
        high = boxes[depth, _HIGH, d]
        edge = min(points[other, d], high) if is_there else high
        rest = rest * (high - low) + slab * (high - edge)
        slab *= edge - low
    return rest


@inlined
def _take_pivot(points: Doubles, others: Ints, count: int, boxes: Doubles, depth: int) -> None:
    """The point that covers most of the box becomes its pivot, and goes to the end of `others[:count]`."""
    pivot = 0
    largest = -1.0
    for at in range(count):
        size = 1.0
        for d in range(boxes.shape[2]):
            size *= min(points[others[at], d], boxes[depth, _HIGH, d]) - boxes[depth, _LOW, d]
        if size > largest:
            pivot = at
            largest = size
    others[pivot], others[count - 1] = others[count - 1], others[pivot]


@inlined
def _order_sides(points: Doubles, others: Ints, count: int, boxes: Doubles, frames: Ints, depth: int) -> None:
    """The first side cut off makes the widest box, so the sides go by how few points reach beyond the pivot there."""
    sides = 0
    for d in range(boxes.shape[2]):
        edge = boxes[depth, _PIVOT, d] = points[others[count], d]
        if edge < boxes[depth, _HIGH, d]:
            beyond = 0
            for at in range(count):
                beyond += points[others[at], d] > edge
            key = beyond << _DIMENSION_BITS | d
            slot = _FIRST_SIDE + sides
            while slot > _FIRST_SIDE and frames[depth, slot - 1] > key:
                frames[depth, slot] = frames[depth, slot - 1]
                slot -= 1
            frames[depth, slot] = key
            sides += 1
    frames[depth, _SIDE_COUNT] = sides
    frames[depth, _SIDES_TAKEN] = 0
    frames[depth, _REACHING] = count


@inlined
def _cut_off_next_side(points: Doubles, others: Ints, boxes: Doubles, frames: Ints, depth: int) -> int:
    """Make that side the box one level down. The points that reach into it go first, and their count is returned."""
    side = frames[depth, _FIRST_SIDE + frames[depth, _SIDES_TAKEN]] & ((1 << _DIMENSION_BITS) - 1)
    frames[depth, _SIDES_TAKEN] += 1
    edge = boxes[depth, _PIVOT, side]
    for d in range(boxes.shape[2]):
        boxes[depth + 1, _LOW, d] = boxes[depth, _LOW, d]
        boxes[depth + 1, _HIGH, d] = boxes[depth, _HIGH, d]
    boxes[depth + 1, _LOW, side] = boxes[depth, _HIGH, side] = edge
    count = 0
    for at in range(frames[depth, _REACHING]):
        other = others[at]
        others[at] = others[count]
        others[count] = other
        count += points[other, side] > edge
    return count
