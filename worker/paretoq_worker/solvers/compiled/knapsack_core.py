"""0/1 knapsack by dynamic programming on an expanding core.

Pisinger, "A minimal algorithm for the 0-1 knapsack problem", 1997, with the item-count bound and the pairing of
states with outside items from Martello, Pisinger and Toth, "Dynamic programming and strong bounds for the 0-1
knapsack problem", 1999.

Items are sorted by value per weight, and the greedy set is changed outward from the first that does not fit. The
states are the undominated (weight, value) pairs that could still beat the best set known; when none is left, that
set is optimal. Each state remembers up to 63 decisions and its ancestor, so the set is read back without a second
search. Cost: O(items x capacity) at worst, and usually about that of the sort.
"""

from typing import NamedTuple

import numpy as np

from paretoq_worker.solvers import knapsack_bounds
from paretoq_worker.solvers.compiled import kernel
from paretoq_worker.solvers.effort import Effort, Flags, Ints

_WEIGHT, _VALUE, _FLIPS, _ANCESTOR = range(4)
_COUNT, _LEFT, _RIGHT, _BEST, _BEST_FLIPS, _BEST_ANCESTOR, _SIDE = range(7)
_STEPS = 63
_STATE_BYTES = 2 * 4 * 8


class _Round(NamedTuple):
    items: Ints
    flips: Ints
    ancestors: Ints


def best_set(weights: Ints, values: Ints, capacity: int, effort: Effort, wanted: int | None = None) -> Flags | None:
    """An optimal set of items with positive weights and values, none heavier than the capacity.

    With `wanted`, a value that no set passes: any set that reaches it, or None.
    """
    if weights.sum() <= capacity:
        return np.ones(len(weights), bool) if wanted is None or values.sum() >= wanted else None
    weight_unit, value_unit = int(np.gcd.reduce(weights)), int(np.gcd.reduce(values))
    order = np.argsort(-(values / weights), kind="stable")
    goal = None if wanted is None else -(-wanted // value_unit)
    found = _search(weights[order] // weight_unit, values[order] // value_unit, capacity // weight_unit, goal, effort)
    if found is None:
        return None
    taken = np.empty(len(order), bool)
    taken[order] = found
    return taken


def _search(weights: Ints, values: Ints, capacity: int, wanted: int | None, effort: Effort) -> Flags | None:
    split = int(np.searchsorted(np.cumsum(weights), capacity, "right"))
    weight, value = int(weights[:split].sum()), int(values[:split].sum())
    slack = knapsack_bounds.ROUNDING * float(values.sum())
    ceiling = value + int((capacity - weight) * (values[split] / weights[split]) + slack) if wanted is None else wanted
    changes: Ints | None = np.zeros(0, np.int64) if wanted is None or value >= wanted else None
    cursor = np.array([1, split - 1, split, max(value, (wanted or 0) - 1), 0, 0, 0], np.int64)
    states = np.empty((2, 1024, 4), np.int64)
    states[0, 0] = weight, value, 0, 0
    history: list[_Round] = []
    remembered, effort_spent, bounded = 0, 0, wanted is not None
    while cursor[_COUNT] and cursor[_BEST] < ceiling:
        items, best = np.empty(_STEPS, np.int64), cursor[_BEST]
        _expand(weights, values, capacity, split, weight, value, slack, ceiling, states, cursor, items)
        if cursor[_BEST] > best:
            changes = _read_back(history, items, int(cursor[_BEST_FLIPS]), int(cursor[_BEST_ANCESTOR]))
        live = states[cursor[_SIDE], : cursor[_COUNT]]
        history.append(_Round(items, live[:, _FLIPS].copy(), live[:, _ANCESTOR].astype(np.int32)))
        live[:, _FLIPS], live[:, _ANCESTOR] = 0, np.arange(len(live))
        remembered, effort_spent = remembered + 12 * len(live), effort_spent + len(live)
        if len(live) and effort_spent * 8 > len(weights):  # worth a pass over all the items
            effort_spent = 0
            paired, state, item = _pair(weights, values, capacity, live, cursor)
            if paired > cursor[_BEST]:
                cursor[_BEST], changes = paired, np.append(_read_back(history, items, 0, state), item)
            if not bounded and len(live) > 500 and cursor[_BEST] < ceiling:
                ceiling, bounded = min(ceiling, knapsack_bounds.by_item_count(weights, values, capacity, split)), True
        if remembered > effort.memory_bytes // 6:
            remembered = _forget_dead_ends(history)
            if remembered > effort.memory_bytes // 8:
                raise MemoryError("the knapsack's search needs more memory than the limit allows")
        if 2 * len(live) > states.shape[1]:
            if 4 * len(live) * _STATE_BYTES > effort.memory_bytes // 2:
                raise MemoryError(f"the knapsack's search holds {len(live):,} states, too many for the memory limit")
            states = np.empty((2, 4 * len(live), 4), np.int64)
            states[cursor[_SIDE], : len(live)] = live
        effort.report((cursor[_RIGHT] - cursor[_LEFT] - 1) / len(weights))
    if changes is None:
        return None
    taken = np.arange(len(weights)) < split
    taken[changes] ^= True
    return taken


def _read_back(history: list[_Round], items: Ints, flips: int, ancestor: int) -> Ints:
    changed = [items[flips >> np.arange(_STEPS) & 1 == 1]]
    for earlier in reversed(history):
        changed.append(earlier.items[earlier.flips[ancestor] >> np.arange(_STEPS) & 1 == 1])
        ancestor = earlier.ancestors[ancestor]
    return np.concatenate(changed)


def _forget_dead_ends(history: list[_Round]) -> int:
    for at in range(len(history) - 1, 0, -1):
        needed, renumbered = np.unique(history[at].ancestors, return_inverse=True)
        history[at].ancestors[:] = renumbered
        items, flips, ancestors = history[at - 1]
        history[at - 1] = _Round(items, flips[needed], ancestors[needed])
    return sum(12 * len(past.flips) for past in history)


def _pair(weights: Ints, values: Ints, capacity: int, live: Ints, cursor: Ints) -> tuple[int, int, int]:
    """The best value from one state and one change outside the core, with that state and item."""
    signs = np.zeros(len(weights), np.int64)
    signs[: cursor[_LEFT] + 1], signs[cursor[_RIGHT] :] = -1, 1
    fits = np.searchsorted(live[:, _WEIGHT], capacity - signs * weights, "right") - 1
    totals = np.where((fits >= 0) & (signs != 0), live[fits, _VALUE] + signs * values, -1)
    item = int(totals.argmax())
    return int(totals[item]), int(fits[item]), item


@kernel
def _expand(
    weights: Ints, values: Ints, capacity: int, split: int, greedy_weight: int, greedy_value: int, slack: float,
    ceiling: int, states: Ints, cursor: Ints, items: Ints,
) -> None:  # fmt: skip
    """Take items into the core until 63 are in, the states outgrow their room, or the search is over."""
    count, left, right, best, side = cursor[_COUNT], cursor[_LEFT], cursor[_RIGHT], cursor[_BEST], cursor[_SIDE]
    split_rate = values[split] / weights[split]
    step = 0
    while step < _STEPS and 0 < 2 * count <= states.shape[1] and best < ceiling:
        if right < len(weights) and (left < 0 or right - split <= split - 1 - left):
            item, sign, right = right, 1, right + 1
        elif left >= 0:
            item, sign, left = left, -1, left - 1
        else:
            count = 0
            break
        weight, value = sign * weights[item], sign * values[item]
        if greedy_value + value - best - 1 + (capacity - greedy_weight - weight) * split_rate < -slack:
            continue
        items[step] = item
        gain = values[right] / weights[right] if right < len(weights) else 0.0
        loss = values[left] / weights[left] if left >= 0 else np.inf
        old, new = states[side], states[1 - side]
        kept = changed = made = 0
        highest = -1
        while kept < count or changed < count:
            flip = kept == count or (changed < count and old[changed, _WEIGHT] + weight < old[kept, _WEIGHT])
            source = changed if flip else kept
            changed, kept = changed + flip, kept + 1 - flip
            state_weight, state_value = old[source, _WEIGHT] + flip * weight, old[source, _VALUE] + flip * value
            if state_value <= highest:
                continue
            highest = state_value
            flips, room = old[source, _FLIPS] | np.int64(flip) << step, capacity - state_weight
            if room >= 0 and state_value > best:
                best, cursor[_BEST_FLIPS], cursor[_BEST_ANCESTOR] = state_value, flips, old[source, _ANCESTOR]
            if state_value - best - 1 + room * (gain if room >= 0 else loss) < -slack:
                continue
            if made and new[made - 1, _WEIGHT] == state_weight:
                made -= 1
            new[made, _WEIGHT], new[made, _VALUE] = state_weight, state_value
            new[made, _FLIPS], new[made, _ANCESTOR] = flips, old[source, _ANCESTOR]
            made += 1
        count, side, step = made, 1 - side, step + 1
    cursor[_COUNT], cursor[_LEFT], cursor[_RIGHT], cursor[_BEST], cursor[_SIDE] = count, left, right, best, side
