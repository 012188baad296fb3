"""Every candidate's result on every case. Rows of one candidate and case count as their mean."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from paretoq_engine.exact.columns import Column, Doubles, Flags, Ints
from paretoq_engine.solvers.combining.goals import Numbers
from paretoq_engine.solvers.noise.samples import FEWEST_UNITS

# A column is exact unless its common denominator has more digits than this, beside its largest value.
_MOST_DIGITS = 40
# Chances of escalating are multiples of 1 over this at the finest, which is exact for up to ten repeats.
_FINEST_CHANCE = 2520


@dataclass(frozen=True, eq=False)
class Runs:
    """The rows of a table, with the number of each one's candidate and case."""

    columns: Sequence[Column]
    owners: Ints
    cases: Ints
    escalates: Flags


@dataclass(frozen=True, eq=False)
class Outcomes:
    """`whole` is by criterion, candidate and case, and holds integers: a result times its criterion's denominator.

    `whole_kept` is what a cascade keeps of it when another step could follow. `values` and `kept` are the same results
    as doubles. `escalating` is by candidate and case, and is a chance out of `certain`.
    """

    whole: Numbers
    whole_kept: Numbers
    denominators: Sequence[int]
    values: Doubles
    kept: Doubles
    escalating: Ints
    certain: int
    # By case: its group, and the unit that it was drawn in, which is its cluster or else itself.
    groups: Ints
    units: Ints

    @property
    def size(self) -> int:
        return len(self.escalating)

    @property
    def count(self) -> int:
        return len(self.groups)

    @cached_property
    def is_constant(self) -> Flags:
        """By criterion: whether each candidate has one result on all the cases, and those are not just a few."""
        return np.asarray((np.ptp(self.values, axis=2) == 0).all(axis=1) & (self.count >= FEWEST_UNITS))

    def on(self, cases: Flags) -> "Outcomes":
        by_case = ("whole", "whole_kept", "values", "kept", "escalating", "groups", "units")
        return replace(self, **{name: getattr(self, name).compress(cases, axis=-1) for name in by_case})


def outcomes_of(runs: Runs, size: int, groups: Ints, units: Ints, adds_up: Sequence[bool]) -> Outcomes:
    shape = size, len(groups)
    cells = runs.owners * len(groups) + runs.cases
    repeats = np.bincount(cells, minlength=size * len(groups))
    common = math.lcm(*np.unique(repeats[cells]).tolist())
    weights = common // repeats[cells].astype(object)

    whole: Numbers = np.zeros((len(runs.columns), len(repeats)), object)
    whole_kept = whole.copy()
    denominators = []
    for at, column in enumerate(runs.columns):
        numerators, denominator = _over_one_denominator(column)
        numerators = numerators * weights
        is_kept = adds_up[at] | ~runs.escalates
        np.add.at(whole[at], cells, numerators)
        np.add.at(whole_kept[at], cells[is_kept], numerators[is_kept])
        denominators.append(denominator * common)
    whole = whole.reshape(len(whole), *shape)
    whole_kept = whole_kept.reshape(whole.shape)

    certain = min(common, _FINEST_CHANCE)
    chances = np.bincount(cells, runs.escalates, len(repeats)) / np.maximum(repeats, 1)
    return Outcomes(
        whole=whole,
        whole_kept=whole_kept,
        denominators=denominators,
        values=_as_doubles(whole, denominators),
        kept=_as_doubles(whole_kept, denominators),
        escalating=np.rint(chances * certain).astype(np.int64).reshape(shape),
        certain=certain,
        groups=groups,
        units=units,
    )


def _as_doubles(whole: Numbers, denominators: Sequence[int]) -> Doubles:
    return np.asarray(whole / np.array(denominators, object)[:, None, None], np.float64)


def _over_one_denominator(column: Column) -> tuple[Numbers, int]:
    _, firsts, copies = np.unique(column.keys, return_index=True, return_inverse=True)
    values = list(map(column.exact, firsts.tolist()))
    largest = max(map(abs, values[:1] + values[-1:]), default=0) or Fraction(1)
    finest = 10**_MOST_DIGITS * math.ceil(1 / largest)
    denominator = 1
    for each in {value.denominator for value in values}:
        denominator = math.lcm(denominator, each)
        if denominator > finest:
            denominator = finest
            break
    numerators = [value.numerator * denominator // value.denominator for value in values]
    return np.array(numerators, object)[copies], denominator
