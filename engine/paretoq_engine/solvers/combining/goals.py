"""What makes one policy better than another, and the best of a list of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

# Doubles, or exact numbers as objects.
Numbers = NDArray[Any]


class Limit(NamedTuple):
    criterion: int
    value: Fraction
    side: int  # 1 for an upper limit, -1 for a lower one

    @property
    def size(self) -> Fraction:
        """What a miss is measured against, so that misses of several limits can be added."""
        return abs(self.value) or Fraction(1)


@dataclass(frozen=True)
class Goal:
    """The best policy misses the limits by least. Of those, it is best on the first criterion of `order`, and so on.

    Sign 1 is minimised, and -1 maximised.
    """

    signs: Sequence[int]
    order: Sequence[int]
    limits: Sequence[Limit]


class Best(NamedTuple):
    place: int
    is_within_limits: bool


def best_of(totals: Numbers, divisors: Sequence[int], goal: Goal) -> Best:
    """`totals` is by criterion and policy, and a mean is a total over its criterion's divisor. Of equals, the first."""
    number = Fraction if totals.dtype == object else float
    ends = [number(limit.value * divisors[limit.criterion]) for limit in goal.limits]
    is_within = np.ones(totals.shape[1], np.bool_)
    for (criterion, _, side), end in zip(goal.limits, ends, strict=True):
        is_within &= totals[criterion] <= end if side > 0 else totals[criterion] >= end
    running = np.flatnonzero(is_within)
    if not len(running):
        misses = np.zeros(totals.shape[1], totals.dtype)
        for limit, end in zip(goal.limits, ends, strict=True):
            excess = np.maximum(limit.side * (totals[limit.criterion] - end), 0)
            misses += excess / number(limit.size * divisors[limit.criterion])
        running = np.flatnonzero(misses == misses.min())
    for criterion in goal.order:
        values = goal.signs[criterion] * totals[criterion, running]
        running = running[values == values.min()]
    return Best(int(running[0]), bool(is_within.any()))
