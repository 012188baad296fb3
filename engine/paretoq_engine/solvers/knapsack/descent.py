"""0/1 knapsack by dynamic programming from the heaviest item down, for instances whose linear bound says little.

Such instances have heavy items that cannot fill the capacity evenly. So a pass from the lightest item up first lists
the ranges of weight that each tail of the items can have, with the most value in each range. A state's room then
shrinks to what its tail can use, which both tightens its bound and lets more states dominate each other.

An item is only taken if there is also room for all that dominate it. That, and the use of divisibility, follow RECORD
(da Silva, de Queiroz and Schouery, 2026). A pass keeps at most `width` states, those with the highest bounds, so it
gives a set and a proven ceiling.
Cost: O(items x (items + width)).
"""

from typing import NamedTuple

import numpy as np

from paretoq_engine.solvers.context import Doubles, Flags, Ints, SolverContext
from paretoq_engine.solvers.kernels import inlined, kernel
from paretoq_engine.solvers.knapsack.bounds import ROUNDING
from paretoq_engine.solvers.knapsack.history import STEPS, History
from paretoq_engine.solvers.knapsack.stopping import check_time

_ROOM, _VALUE, _FLIPS, _ANCESTOR = range(4)
_LOW, _HIGH, _MOST = range(3)
_RANGE_BYTES = 24
# A pass holds a state in the list that it reads, twice in the list that it writes, and in its history.
STATE_BYTES = 400
MOST_ITEMS = 50_000


class Descent(NamedTuple):
    """A set worth more than was asked, if one was found. No set passes both it and `ceiling`."""

    taken: Flags | None
    ceiling: int
    work: int


class _Items(NamedTuple):
    """Heaviest first. An item `needs` room for itself and its dominators."""

    weights: Ints
    values: Ints
    needs: Ints
    by_rate: Ints
    slack: float


def descend(weights: Ints, values: Ints, capacity: int, best: int, width: int, context: SolverContext) -> Descent:
    """Look for a set worth more than `best`."""
    order = np.lexsort((values, -weights))
    needs = _needs(weights[order], values[order])
    order = order[needs <= capacity]
    needs = needs[needs <= capacity]
    own = weights[order], values[order]
    items = _Items(*own, needs, np.argsort(-(own[1] / own[0])), ROUNDING * float(values.sum()))
    most_ranges = max(1, min(width, context.memory_bytes // 8 // _RANGE_BYTES // max(len(order), 1)))
    tails = _tails(items, capacity, best, most_ranges)
    states: Ints = np.array([[capacity, 0, 0, 0]], np.int64)
    history = History(context.memory_bytes)
    ceiling = best
    work = sum(map(len, tails))
    for item in range(len(order)):
        states, bounds = _step(items, item, item % STEPS, states, tails.pop(), best)
        work += len(states) + len(order) // 8
        check_time(context)
        if len(states) > width:
            ranked = np.argpartition(-bounds, width)
            ceiling = max(ceiling, int(bounds[ranked[width]] + items.slack))
            states = states[np.sort(ranked[:width])]
        if not len(states):
            return Descent(None, ceiling, work)
        if (item + 1) % STEPS == 0 or item + 1 == len(order):
            history.add(item - item % STEPS + np.arange(STEPS), states[:, _FLIPS], states[:, _ANCESTOR])
            states[:, _FLIPS] = 0
            states[:, _ANCESTOR] = np.arange(len(states))
    if states[-1, _VALUE] <= best:
        return Descent(None, ceiling, work)
    taken = np.zeros(len(weights), bool)
    taken[order[history.flipped_by(len(states) - 1)]] = True
    return Descent(taken, ceiling, work)


def _tails(items: _Items, capacity: int, best: int, most: int) -> list[Ints]:
    """The ranges of the items after each item, the first item's last. Near ranges merge until `most` are left."""
    tails: list[Ints] = [np.zeros((1, 3), np.int64)]
    for item in range(len(items.weights) - 1, 0, -1):
        ranges = _widened(items, item, tails[-1], capacity, best)
        if len(ranges) > most:
            gaps = ranges[1:, _LOW] - ranges[:-1, _HIGH]
            cuts = np.sort(np.argpartition(-gaps, most // 2)[: most // 2])
            lows = ranges[np.append(0, cuts + 1), _LOW]
            ranges = ranges[np.append(cuts, len(ranges) - 1)]
            ranges[:, _LOW] = lows
        tails.append(ranges.copy())
    return tails


@kernel
def _needs(weights: Ints, values: Ints) -> Ints:
    needs = weights.copy()
    for item in range(len(weights)):
        for later in range(item + 1, len(weights)):
            needs[item] += weights[later] * (values[later] >= values[item])
    return needs


@inlined
def _linear_ladder(items: _Items, first: int, end: int, weights: Ints, values: Ints, rates: Doubles) -> int:
    """The running totals of the items from `first` to `end`, best rate first, with the rate that follows each."""
    rung = weights[0] = values[0] = 0
    for item in items.by_rate:
        if first <= item < end:
            rates[rung] = items.values[item] / items.weights[item]
            weights[rung + 1] = weights[rung] + items.weights[item]
            values[rung + 1] = values[rung] + items.values[item]
            rung += 1
    rates[rung] = 0.0
    return rung


@kernel
def _widened(items: _Items, item: int, ranges: Ints, capacity: int, best: int) -> Ints:
    """With and without one more item. A range goes if a lighter one has its value, or if no head could make it win."""
    size = len(items.weights) + 1
    count = len(ranges)
    weights = np.empty(size, np.int64)
    values = np.empty(size, np.int64)
    rates = np.empty(size)
    rung = _linear_ladder(items, 0, item, weights, values, rates)
    weight = items.weights[item]
    value = items.values[item]
    new = np.empty((2 * count, 3), np.int64)
    left = taken = made = 0
    while left < count or taken < count:
        take = left == count or (taken < count and ranges[taken, _LOW] + weight < ranges[left, _LOW])
        source = taken if take else left
        taken += take
        left = left + 1 - take
        low = ranges[source, _LOW] + take * weight
        high = ranges[source, _HIGH] + take * weight
        most = ranges[source, _MOST] + take * value
        if low > capacity:
            break
        if take and high < items.needs[item]:
            continue
        while weights[rung] > capacity - low:
            rung -= 1
        if most + values[rung] - best - 1 + (capacity - low - weights[rung]) * rates[rung] < -items.slack:
            continue
        if made and low <= new[made - 1, _HIGH]:
            new[made - 1, _HIGH] = max(new[made - 1, _HIGH], high)
            new[made - 1, _MOST] = max(new[made - 1, _MOST], most)
        elif not made or most > new[made - 1, _MOST]:
            new[made, _LOW] = low
            new[made, _HIGH] = high
            new[made, _MOST] = most
            made += 1
    return new[:made]


@kernel
def _step(items: _Items, item: int, bit: int, states: Ints, tail: Ints, best: int) -> tuple[Ints, Doubles]:
    """The states with and without one more item, by falling room, and the most that each could come to."""
    size = len(items.weights) + 1
    count = len(states)
    weights = np.empty(size, np.int64)
    values = np.empty(size, np.int64)
    rates = np.empty(size)
    rung = _linear_ladder(items, item + 1, size, weights, values, rates)
    span = len(tail) - 1
    weight = items.weights[item]
    value = items.values[item]
    new = np.empty((2 * count, 4), np.int64)
    bounds = np.empty(2 * count)
    takers = count
    while takers and states[takers - 1, _ROOM] < items.needs[item]:
        takers -= 1
    left = taken = made = 0
    highest = -1
    while left < count or taken < takers:
        take = left == count or (taken < takers and states[taken, _ROOM] - weight > states[left, _ROOM])
        source = taken if take else left
        taken += take
        left = left + 1 - take
        room = states[source, _ROOM] - take * weight
        worth = states[source, _VALUE] + take * value
        if worth <= highest:
            continue
        highest = worth
        while span >= 0 and tail[span, _LOW] > room:
            span -= 1
        if span < 0:
            break
        room = min(room, tail[span, _HIGH])
        while weights[rung] > room:
            rung -= 1
        spare = (room - weights[rung]) * rates[rung]
        if worth + tail[span, _MOST] <= best or worth + values[rung] - best - 1 + spare < -items.slack:
            continue
        made -= made > 0 and new[made - 1, _ROOM] == room
        new[made, _ROOM] = room
        new[made, _VALUE] = worth
        new[made, _FLIPS] = states[source, _FLIPS] | np.int64(take) << bit
        new[made, _ANCESTOR] = states[source, _ANCESTOR]
        bounds[made] = worth + min(tail[span, _MOST], values[rung] + spare)
        made += 1
    return new[:made], bounds[:made]
