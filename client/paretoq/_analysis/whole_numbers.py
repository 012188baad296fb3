"""The knapsack tools take integers. Decimal weights and values are restated in a unit that divides them all.

Where that would take too many digits, as for 0.30000000000000004, each is set between two points of a fine grid.
"""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from paretoq_engine.exact.columns import Column
from paretoq_specs.catalog import manifest

_LIMITS = manifest("knapsack-01-solve", "2.0.0")["limits"]
# Few enough for the solvers' bounds, which are doubles, to tell one unit from the next.
_GRID_DIGITS = 13


class Grid(NamedTuple):
    """Each number lies between its `low` and its `high`, in `unit`s."""

    low: list[int]
    high: list[int]
    unit: Fraction

    @property
    def rounded(self) -> bool:
        return self.low != self.high


def grid_of(column: Column) -> Grid:
    found = _times_scale(column)
    if found:
        divisor = math.gcd(*found[0]) or 1
        numbers = [number // divisor for number in found[0]]
        sizes = list(map(abs, numbers))
        if max(sizes, default=0) <= _LIMITS["max_abs_number"] and sum(sizes) <= _LIMITS["max_total"]:
            return Grid(numbers, numbers, Fraction(divisor, found[1]))
    exact = [column.exact(row) for row in range(len(column))]
    largest = max(map(abs, exact))
    size = math.log10(largest.numerator) - math.log10(largest.denominator)
    total = size + math.log10(sum(float(abs(each) / largest) for each in exact))
    unit = Fraction(10) ** (math.ceil(total) - _GRID_DIGITS)
    return Grid([each // unit for each in exact], [-(-each // unit) for each in exact], unit)


def _times_scale(column: Column) -> tuple[list[int], int] | None:
    if column.texts is None and (np.abs(column.doubles) < 1e15).all():
        for places in range(16):
            # Two decimals of at most 15 digits never share a double, so equal doubles prove the scaling exact.
            whole = np.rint(column.doubles * 10**places)
            if (np.abs(whole) < 1e15).all() and (whole / 10**places == column.doubles).all():
                return whole.astype(np.int64).tolist(), 10**places
    exact = [column.exact(row) for row in range(len(column))]
    scale = 1
    for denominator in {value.denominator for value in exact}:
        scale = math.lcm(scale, denominator)
        if scale.bit_length() > 20_000:
            return None
    return [int(value * scale) for value in exact], scale
