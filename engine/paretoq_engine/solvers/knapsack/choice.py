"""The multiple-choice knapsack: one item of each group. Array operations only, so nothing is compiled.

A pass takes the groups in order, and keeps the undominated (weight, value) states whose linear bound reaches a target
(Dyer, Kayal and Walker, "A branch and bound algorithm for solving the multiple-choice knapsack problem", 1984). Items
that cannot reach the target go first, which for a target near the bound settles most groups. So the target starts
there and falls, as the core grows in Pisinger's "A minimal algorithm for the multiple-choice knapsack problem", 1995.

Of optimal choices the lightest is returned, and of those the first in dictionary order.
Cost: O(items x capacity) at worst, and usually about that of a sort.
"""

from typing import NamedTuple

import numpy as np

from paretoq_engine.solvers.context import Doubles, Ints, SolverContext
from paretoq_engine.solvers.knapsack.groups import Groups
from paretoq_engine.solvers.knapsack.stopping import Unfinished, check_time

_FIRST_WIDTH = 64
_WIDENING = 4
_CANDIDATE_BYTES = 100
_TRAIL_BYTES = 8


class Choice(NamedTuple):
    places: Ints
    weight: int
    value: int


class _Pass(NamedTuple):
    """`missed` is the most that a state could have come to which was dropped for lack of width."""

    found: Choice | None
    missed: int | None


def best_choice(groups: Groups, capacity: int, context: SolverContext) -> Choice:
    """The lightest items must fit together."""
    best = _choice_of(groups, groups.greedy(capacity))
    ceiling = groups.value + int(groups.ceilings(capacity).max(initial=0))
    reach = (ceiling - best.value) // 256
    width = _FIRST_WIDTH
    try:
        while best.value < ceiling:
            target = max(best.value + 1, ceiling - reach)
            found, missed = _search(groups, capacity, target, width, context, by_bound=True)
            if found and missed is None:
                return found
            best = found or best
            still_possible = max(target - 1, best.value)
            if missed is not None:
                still_possible = max(still_possible, missed)
                width *= _WIDENING
            ceiling = min(ceiling, still_possible)
            reach = reach * _WIDENING + 1
        while lighter := _first(groups, best.weight - 1, best.value, context):
            best = lighter
        return _first(groups, best.weight, best.value, context) or best
    except (MemoryError, TimeoutError) as cause:
        raise Unfinished(best.places, ceiling, isinstance(cause, TimeoutError)) from None


def _choice_of(groups: Groups, items: Ints) -> Choice:
    weight = int(groups.weights[items].sum())
    value = int(groups.values[items].sum())
    return Choice(groups.places[items], groups.weight + weight, groups.value + value)


def _first(groups: Groups, capacity: int, target: int, context: SolverContext) -> Choice | None:
    """A choice that reaches the target, if any does. If all those weigh the same, it is the first of them."""
    width = _FIRST_WIDTH
    while True:
        found, missed = _search(groups, capacity, target, width, context, by_bound=False)
        if found or missed is None:
            return found
        width *= _WIDENING


def _search(groups: Groups, capacity: int, target: int, width: int, context: SolverContext, by_bound: bool) -> _Pass:
    """The states stay in dictionary order. Of more than `width`, it keeps those with the best bounds, or the first."""
    useful = groups.ceilings(capacity) >= max(target - groups.value, 0)
    if capacity < groups.weight or not np.logical_or.reduceat(useful, groups.edges[:-1]).all():
        return _Pass(None, None)
    groups = groups.only(useful)
    room = capacity - groups.weight
    lacking = target - groups.value
    if room < 0:
        return _Pass(None, None)
    weights = np.zeros(1, np.int64)
    values = np.zeros(1, np.int64)
    trail = []
    missed = None
    owners = groups.upgrades.groups
    steps = np.array(groups.upgrades[1:3])
    held = 0
    for group, items in groups.choices():
        check_time(context)
        if held + len(weights) * len(items) * _CANDIDATE_BYTES > context.memory_bytes // 2:
            raise MemoryError
        later = owners > group
        owners = owners[later]
        steps = steps.compress(later, axis=1)
        ladder = np.zeros((2, len(owners) + 1), np.int64)
        steps.cumsum(axis=1, out=ladder[:, 1:])
        weights = np.add.outer(weights, groups.weights[items]).ravel()
        values = np.add.outer(values, groups.values[items]).ravel()
        bounds = values + _linear(ladder, room - weights) + groups.slack
        kept = np.flatnonzero((weights <= room) & (bounds >= lacking))
        kept = np.sort(kept[undominated(weights[kept], values[kept])])
        if len(kept) > width:
            order = np.argsort(-np.floor(bounds[kept]), kind="stable") if by_bound else np.arange(len(kept))
            most = groups.value + int(bounds[kept[order[width:]]].max())
            kept = np.sort(kept[order[:width]])
            missed = most if missed is None else max(missed, most)
        if not len(kept):
            return _Pass(None, missed)
        weights = weights[kept]
        values = values[kept]
        held += _TRAIL_BYTES * len(kept)
        trail.append((group, items, kept))
    state = int(values.argmax())
    if values[state] < lacking:
        return _Pass(None, missed)
    chosen = groups.edges[:-1].copy()
    for group, items, kept in reversed(trail):
        state, at = divmod(int(kept[state]), len(items))
        chosen[group] = items[at]
    return _Pass(_choice_of(groups, chosen), missed)


def _linear(ladder: Ints, rooms: Ints) -> Doubles:
    """The value of each room, between running totals. Weights are subtracted before anything is rounded."""
    weights, values = ladder
    rungs = np.maximum(np.searchsorted(weights, rooms, "right") - 1, 0)
    above = np.minimum(rungs + 1, len(weights) - 1)
    rates = (values[above] - values[rungs]) / np.maximum(weights[above] - weights[rungs], 1)
    return np.asarray(values[rungs] + (rooms - weights[rungs]) * rates)


def undominated(weights: Ints, values: Ints) -> Ints:
    """The places of the pairs that no lighter one equals in value, lightest first. Of copies, the first."""
    order = np.argsort(weights, kind="stable")
    order = order[np.diff(np.maximum.accumulate(values[order]), prepend=-1) > 0]
    return np.asarray(order[np.diff(weights[order], append=-1) != 0])
