"""0/1 knapsack by dynamic programming on an expanding core.

Pisinger, "A minimal algorithm for the 0-1 knapsack problem", 1997, with the item-count bound and the pairing of
states with outside items from Martello, Pisinger and Toth, "Dynamic programming and strong bounds for the 0-1
knapsack problem", 1999.

Items are sorted by value per weight, and the greedy set is changed outward from the first that does not fit. The
states are the undominated (weight, value) pairs that could still beat the best set known; when none is left, that
set is optimal. Each state remembers up to 63 decisions and its ancestor, so the set is read back without a second
search. Cost: O(items x capacity) at worst, and usually about that of the sort.

A search that proves hard takes turns with ever wider passes of `descent`, and each uses the other's best set. The turns
go by counted work, so the answer is the same on any machine.
"""

import sys
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from paretoq_engine.solvers.context import Flags, Ints, SolverContext
from paretoq_engine.solvers.kernels import kernel
from paretoq_engine.solvers.knapsack import bounds, descent
from paretoq_engine.solvers.knapsack.history import STEPS, History, flipped
from paretoq_engine.solvers.knapsack.stopping import Unfinished, check_time

_WEIGHT, _VALUE, _FLIPS, _ANCESTOR = range(4)
_COUNT, _LEFT, _RIGHT, _BEST, _BEST_FLIPS, _BEST_ANCESTOR, _SIDE = range(7)
_STATE_BYTES = 2 * 4 * 8
_FIRST_WIDTH = 256
_WIDENING = 4
# In states. Most searches end within the head start, and after it the two take about equal time.
_HEAD_START = 4_000_000
_DESCENT_COST = 1


def best_set(
    weights: Ints, values: Ints, capacity: int, context: SolverContext, wanted: int | None = None
) -> Flags | None:
    """An optimal set of items with positive weights and values, none heavier than the capacity.

    With `wanted`, a value that no set passes: any set that reaches it, or None.
    """
    if weights.sum() <= capacity:
        return np.ones(len(weights), bool) if wanted is None or values.sum() >= wanted else None
    weight_unit = int(np.gcd.reduce(weights))
    value_unit = int(np.gcd.reduce(values))
    order = np.argsort(-(values / weights), kind="stable")
    goal = None if wanted is None else -(-wanted // value_unit)
    sorted_items = weights[order] // weight_unit, values[order] // value_unit
    search = _Search(*sorted_items, capacity // weight_unit, goal, context)
    try:
        found = search.run()
    except (MemoryError, TimeoutError) as cause:
        best = order[np.flatnonzero(search.best_set())]
        raise Unfinished(best, search.ceiling * value_unit, isinstance(cause, TimeoutError)) from None
    if found is None:
        return None
    taken = np.empty(len(order), bool)
    taken[order] = found
    return taken


class _Greedy(NamedTuple):
    """The sorted items, and the set of those before `split`, the first that does not fit."""

    weights: Ints
    values: Ints
    capacity: int
    split: int
    weight: int
    value: int
    slack: float  # the most that rounding can take from a bound


class _Search:
    """Throughout, `changes` turns the greedy set into the best one known, and no set is worth more than `ceiling`."""

    def __init__(self, weights: Ints, values: Ints, capacity: int, wanted: int | None, context: SolverContext) -> None:
        split = int(np.searchsorted(np.cumsum(weights), capacity, "right"))
        weight = int(weights[:split].sum())
        value = int(values[:split].sum())
        self.greedy = _Greedy(weights, values, capacity, split, weight, value, bounds.ROUNDING * float(values.sum()))
        linear_bound = value + int((capacity - weight) * (values[split] / weights[split]) + self.greedy.slack)
        self.ceiling = linear_bound if wanted is None else wanted
        self.tightened = wanted is not None
        self.changes: Ints | None = np.zeros(0, np.int64) if wanted is None or value >= wanted else None
        self.context = context
        self.history = History(context.memory_bytes)
        # Two lists of states by rising weight. Each step merges the live one, `_SIDE`, into the other.
        self.states = np.empty((2, 1024, 4), np.int64)
        self.states[0, 0] = weight, value, 0, 0
        # What the kernel carries from round to round. The core is the items between `_LEFT` and `_RIGHT`.
        self.cursor = np.zeros(7, np.int64)
        self.cursor[[_COUNT, _LEFT, _RIGHT, _BEST]] = 1, split - 1, split, max(value, (wanted or 0) - 1)
        self.width = _FIRST_WIDTH
        self.descent_work = len(weights) * (_FIRST_WIDTH + len(weights) // 8)

    def run(self) -> Flags | None:
        try:
            self._search_core()
        except MemoryError:
            del self.states, self.history
            while self.cursor[_BEST] < self.ceiling:
                self._descend(self.context)
        return None if self.changes is None else self.best_set()

    def best_set(self) -> Flags:
        taken = np.arange(len(self.greedy.weights)) < self.greedy.split
        taken[[] if self.changes is None else self.changes] ^= True
        return taken

    def _search_core(self) -> None:
        cursor = self.cursor
        count = len(self.greedy.weights)
        states_since_pairing = 0
        work = 0
        beside = replace(self.context, memory_bytes=self.context.memory_bytes // 4)
        while cursor[_COUNT] and cursor[_BEST] < self.ceiling:
            check_time(self.context)
            before = cursor[_RIGHT] - cursor[_LEFT]
            live = self._round()
            states_since_pairing += len(live)
            work += len(live) * min(STEPS, int(cursor[_RIGHT] - cursor[_LEFT] - before))
            if len(live) and states_since_pairing * 8 > count:  # worth a pass over all the items
                states_since_pairing = 0
                self._pair_with_outside_items(live)
                self._tighten_ceiling(live)
            while work > _HEAD_START + _DESCENT_COST * self.descent_work and cursor[_BEST] < self.ceiling and len(live):
                try:
                    self._descend(beside)
                except MemoryError:  # it goes on once the core has given up its memory
                    self.descent_work = sys.maxsize
            if cursor[_BEST] < self.ceiling:
                self._make_room(live)
            self.context.report((cursor[_RIGHT] - cursor[_LEFT] - 1) / count)

    def _descend(self, context: SolverContext) -> None:
        """One pass, over the items that a better set could treat otherwise than the greedy one does."""
        weights, values, capacity, split, weight, value, slack = self.greedy
        best = int(self.cursor[_BEST])
        rate = values[split] / weights[split]
        free = np.abs(values - rate * weights) <= value - best - 1 + (capacity - weight) * rate + 20 * slack
        kept = ~free & (np.arange(len(weights)) < split)
        room = capacity - int(weights[kept].sum())
        worth = int(values[kept].sum())
        if self.width * descent.STATE_BYTES > context.memory_bytes or np.count_nonzero(free) > descent.MOST_ITEMS:
            raise MemoryError
        found = descent.descend(weights[free], values[free], room, best - worth, self.width, context)
        if found.taken is not None:
            kept[free] = found.taken
            self.changes = np.flatnonzero(kept != (np.arange(len(weights)) < split))
            self.cursor[_BEST] = values[kept].sum()
        self.ceiling = min(self.ceiling, max(found.ceiling + worth, int(self.cursor[_BEST])))
        self.width *= _WIDENING
        self.descent_work = max(found.work, self.descent_work // 2) * _WIDENING

    def _round(self) -> Ints:
        """Widen the core, and return the states that are left. Their flips move into the history."""
        cursor = self.cursor
        items = np.empty(STEPS, np.int64)
        best = self.cursor[_BEST]
        _expand(*self.greedy, self.ceiling, self.states, cursor, items)
        if cursor[_BEST] > best:
            earlier = self.history.flipped_by(cursor[_BEST_ANCESTOR])
            self.changes = np.append(earlier, flipped(items, cursor[_BEST_FLIPS]))
        live: Ints = self.states[cursor[_SIDE], : cursor[_COUNT]]
        self.history.add(items, live[:, _FLIPS], live[:, _ANCESTOR])
        live[:, _FLIPS] = 0
        live[:, _ANCESTOR] = np.arange(len(live))
        return live

    def _pair_with_outside_items(self, live: Ints) -> None:
        """Look for a better set among those that one change outside the core makes of a state."""
        weights = self.greedy.weights
        values = self.greedy.values
        cursor = self.cursor
        signs = np.zeros(len(weights), np.int64)
        signs[: cursor[_LEFT] + 1] = -1
        signs[cursor[_RIGHT] :] = 1
        fits = np.searchsorted(live[:, _WEIGHT], self.greedy.capacity - signs * weights, "right") - 1
        totals = np.where((fits >= 0) & (signs != 0), live[fits, _VALUE] + signs * values, -1)
        item = int(totals.argmax())
        if totals[item] > cursor[_BEST]:
            cursor[_BEST] = totals[item]
            self.changes = np.append(self.history.flipped_by(fits[item]), item)

    def _tighten_ceiling(self, live: Ints) -> None:
        """Once, and only in a search that is proving hard, since the bound costs dozens of sorts."""
        if not self.tightened and len(live) > 500 and self.cursor[_BEST] < self.ceiling:
            weights, values, capacity, split, *_ = self.greedy
            self.ceiling = min(self.ceiling, bounds.by_item_count(weights, values, capacity, split))
            self.tightened = True

    def _make_room(self, live: Ints) -> None:
        """A step can double the states."""
        if 2 * len(live) > self.states.shape[1]:
            if 4 * len(live) * _STATE_BYTES > self.context.memory_bytes // 2:
                raise MemoryError
            self.states = np.empty((2, 4 * len(live), 4), np.int64)
            self.states[self.cursor[_SIDE], : len(live)] = live


@kernel
def _expand(
    weights: Ints, values: Ints, capacity: int, split: int, greedy_weight: int, greedy_value: int, slack: float,
    ceiling: int, states: Ints, cursor: Ints, items: Ints,
) -> None:  # fmt: skip
    """Take items into the core until 63 are in, the states outgrow their room, or the search is over."""
    count = cursor[_COUNT]
    left = cursor[_LEFT]
    right = cursor[_RIGHT]
    best = cursor[_BEST]
    side = cursor[_SIDE]
    split_rate = values[split] / weights[split]
    step = 0
    while step < STEPS and 0 < 2 * count <= states.shape[1] and best < ceiling:
        if right < len(weights) and (left < 0 or right - split <= split - 1 - left):
            item = right
            sign = 1
            right += 1
        elif left >= 0:
            item = left
            sign = -1
            left -= 1
        else:
            count = 0
            break
        weight = sign * weights[item]
        value = sign * values[item]
        if greedy_value + value - best - 1 + (capacity - greedy_weight - weight) * split_rate < -slack:
            continue
        items[step] = item
        gain = values[right] / weights[right] if right < len(weights) else 0.0
        loss = values[left] / weights[left] if left >= 0 else np.inf
        old = states[side]
        new = states[1 - side]
        kept = changed = made = 0
        highest = -1
        while kept < count or changed < count:
            flip = kept == count or (changed < count and old[changed, _WEIGHT] + weight < old[kept, _WEIGHT])
            source = changed if flip else kept
            changed += flip
            kept = kept + 1 - flip
            state_weight = old[source, _WEIGHT] + flip * weight
            state_value = old[source, _VALUE] + flip * value
            if state_value <= highest:
                continue
            highest = state_value
            flips = old[source, _FLIPS] | np.int64(flip) << step
            room = capacity - state_weight
            if room >= 0 and state_value > best:
                best = state_value
                cursor[_BEST_FLIPS] = flips
                cursor[_BEST_ANCESTOR] = old[source, _ANCESTOR]
            if state_value - best - 1 + room * (gain if room >= 0 else loss) < -slack:
                continue
            if made and new[made - 1, _WEIGHT] == state_weight:
                made -= 1
            new[made, _WEIGHT] = state_weight
            new[made, _VALUE] = state_value
            new[made, _FLIPS] = flips
            new[made, _ANCESTOR] = old[source, _ANCESTOR]
            made += 1
        count = made
        side = 1 - side
        step += 1
    cursor[_COUNT] = count
    cursor[_LEFT] = left
    cursor[_RIGHT] = right
    cursor[_BEST] = best
    cursor[_SIDE] = side
