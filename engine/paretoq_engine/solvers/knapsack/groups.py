"""A multiple-choice knapsack's groups, without the items that no lightest optimum takes, and their linear bound."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from paretoq_engine.solvers.context import Flags, Ints
from paretoq_engine.solvers.dominance.points import dense_ranks
from paretoq_engine.solvers.knapsack.bounds import ROUNDING


class Upgrades(NamedTuple):
    """The edges of each group's upper hull, steepest first. The linear relaxation buys them in this order."""

    groups: Ints
    weights: Ints
    values: Ints
    reached: Ints  # the item at the edge's heavy end


@dataclass(frozen=True)
class Groups:
    """Items by group, and within one by rising weight and value. `places` are the caller's numbers for them.

    Each group's lightest item is counted in `weight` and `value`, and an item's own figures are what it adds to that.
    """

    groups: Ints
    weights: Ints
    values: Ints
    places: Ints
    weight: int
    value: int

    @classmethod
    def of(cls, groups: Ints, weights: Ints, values: Ints) -> "Groups":
        """Groups are numbered from 0, and none is empty. Of equal items the first stays."""
        order = np.lexsort((-values, weights, groups))
        # A later group's keys are all higher, so one running maximum serves every group.
        keys = groups[order].astype(np.int64) * len(order) + dense_ranks(values)[0][order]
        order = order[np.diff(np.maximum.accumulate(keys), prepend=-1) > 0]
        return cls(groups[order], weights[order], values[order], order, 0, 0).only(np.ones(len(order), bool))

    def only(self, kept: Flags) -> "Groups":
        """Each group must keep an item."""
        groups = self.groups[kept]
        weights = self.weights[kept]
        values = self.values[kept]
        firsts = np.flatnonzero(np.diff(groups, prepend=-1))
        base = self.weight + int(weights[firsts].sum()), self.value + int(values[firsts].sum())
        return Groups(
            groups, weights - weights[firsts][groups], values - values[firsts][groups], self.places[kept], *base
        )

    @cached_property
    def edges(self) -> Ints:
        """Where each group starts, and where the last ends."""
        return np.flatnonzero(np.diff(self.groups, prepend=-1, append=-1))

    def choices(self) -> list[tuple[int, Ints]]:
        """Each group that has more than one item, with its items in the caller's order."""
        starts = self.edges[:-1]
        ends = self.edges[1:]
        return [
            (group, starts[group] + np.argsort(self.places[starts[group] : ends[group]]))
            for group in np.flatnonzero(ends - starts > 1).tolist()
        ]

    @cached_property
    def slack(self) -> float:
        """The most that rounding can take from a bound."""
        return 20 * ROUNDING * float(self.values[self.edges[1:] - 1].sum())

    @cached_property
    def upgrades(self) -> Upgrades:
        hull: list[tuple[int, int, int]] = []
        for item, (weight, value) in enumerate(zip(self.weights.tolist(), self.values.tolist(), strict=True)):
            while weight and hull[-1][0]:  # a weight of 0 starts a group
                w0, v0, _ = hull[-2]
                w1, v1, _ = hull[-1]
                if (v1 - v0) * (weight - w1) > (value - v1) * (w1 - w0):
                    break
                hull.pop()
            hull.append((weight, value, item))
        items = np.array([item for _, _, item in hull], np.int64)
        ends = np.flatnonzero(self.weights[items])
        weights, values = (each[items[ends]] - each[items[ends - 1]] for each in (self.weights, self.values))
        order = np.argsort(-(values / weights), kind="stable")
        return Upgrades(self.groups[items[ends]][order], weights[order], values[order], items[ends][order])

    def rate(self, capacity: int) -> float:
        """What a further unit of capacity is worth to the linear relaxation."""
        _, weights, values, _ = self.upgrades
        split = np.searchsorted(np.cumsum(weights), capacity - self.weight, "right")
        return float(values[split] / weights[split]) if split < len(weights) else 0.0

    def ceilings(self, capacity: int) -> Ints:
        """For each item, the most that a choice with it can add to `value`, or -1 if none fits."""
        rate = self.rate(capacity)
        margins = self.values - rate * self.weights
        best = np.maximum.reduceat(margins, self.edges[:-1]) if len(margins) else margins
        bounds = best.sum() + rate * (capacity - self.weight) - (best[self.groups] - margins) + self.slack
        return np.where(self.weights <= capacity - self.weight, np.floor(np.maximum(bounds, -1)), -1).astype(np.int64)

    def greedy(self, capacity: int) -> Ints:
        """An item for each group, which together fit."""
        chosen = self.edges[:-1].tolist()
        room = capacity - self.weight
        weights = self.weights.tolist()
        for group, item in zip(self.upgrades.groups.tolist(), self.upgrades.reached.tolist(), strict=True):
            step = weights[item] - weights[chosen[group]]
            if 0 < step <= room:
                chosen[group] = item
                room -= step
        return np.array(chosen, np.int64)
