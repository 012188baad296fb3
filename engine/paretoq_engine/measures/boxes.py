"""The boxes between a table's rows and a reference point, and their volumes."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np

from paretoq_engine.exact.tables import Table
from paretoq_engine.measures import sizes
from paretoq_engine.measures.reference import reach
from paretoq_engine.solvers.context import Doubles, Ints, SolverContext
from paretoq_engine.solvers.dominance import fronts
from paretoq_engine.solvers.volume import doubles, rational
from paretoq_engine.solvers.volume.rational import Corner

_LONGEST_SCALE_BITS = 14_000
_THINNEST = 1e-200
_ROUNDING = 1e-9
_MOST_CANCELLED = 1000


class Boxes:
    def __init__(self, table: Table, reference: Sequence[Fraction]) -> None:
        inside = np.ones(len(table), bool)
        for column, sign, point in zip(table.columns, table.signs, reference, strict=True):
            inside &= column.compare(point) == -sign
        self.inside = np.flatnonzero(inside)
        self.outside = np.flatnonzero(~inside)
        self._rows = len(table)
        self._reference = reference
        self._table = table.take(self.inside) if len(self.outside) else table
        self._size = len(self.inside), len(table.columns)

    @cached_property
    def exact_corners(self) -> tuple[list[Corner], Fraction]:
        """Each inside row's distances to the reference, as integers where that is cheap, and their unit of volume."""
        sides = []
        unit = Fraction(1)
        for column, sign, point in zip(self._table.columns, self._table.signs, self._reference, strict=True):
            gaps = [sign * (point - column.exact(row)) for row in range(len(column))]
            scale = 1
            for gap in gaps:
                scale = math.lcm(scale, gap.denominator)
                if scale.bit_length() > _LONGEST_SCALE_BITS:
                    sides.append(list[Fraction | int](gaps))
                    break
            else:
                sides.append([gap.numerator * (scale // gap.denominator) for gap in gaps])
                unit /= scale
        return list(zip(*sides, strict=True)), unit

    @cached_property
    def gains(self) -> tuple[Doubles, float]:
        """The same distances in doubles, a row a criterion, scaled to at most 1 so that no product overflows."""
        table = self._table
        units = reach(self._reference, table.signs, table.bounds())
        gains = np.empty(self._size[::-1])
        for at, column in enumerate(table.columns):
            gains[at] = column.scaled(self._reference[at], -table.signs[at] * units[at])
        return gains, float(math.prod(units))

    def around(self, leaders: Ints) -> tuple[Doubles, Doubles, float]:
        """The boxes' tops, their floor and the unit of volume, measured from among the `leaders` of the inside rows.

        Contributions are made of the gaps between leaders, which distances from a far reference would round away.
        """
        table = self._table
        units = reach(self._reference, table.signs, table.bounds())
        tops = np.empty(self._size[::-1])
        floor = np.empty(len(units))
        for at, (column, costs, point) in enumerate(zip(table.columns, table.costs(), self._reference, strict=True)):
            order = leaders[np.argsort(costs[leaders])]
            unit = -table.signs[at] * units[at]
            middle = column.exact(order[len(order) // 2])
            worst = column.exact(order[-1])
            # From the middle, unless that would round away the gap between the worst leader and the reference.
            origin = middle if abs(point - middle) <= _MOST_CANCELLED * abs(point - worst) else worst
            floor[at] = (point - origin) / unit
            tops[at] = np.maximum(column.scaled(origin, unit), floor[at])
        return tops, floor, float(math.prod(units))

    def _needs_rationals(self) -> bool:
        """Whether every box is so thin beside their envelope that doubles could lose the whole volume."""
        gains, _ = self.gains
        return bool(gains[:, 0].prod() < _THINNEST and gains.prod(axis=0).max() < _THINNEST)

    def exact_volume(self) -> Fraction:
        corners, unit = self.exact_corners
        return rational.volume(corners) * unit

    def volume(self, context: SolverContext) -> float:
        if sizes.fits_rational(*self._size) or self._needs_rationals():
            return float(self.exact_volume())
        gains, unit = self.gains
        return doubles.volume(-gains, context, sizes.fits_moocore) * unit

    def estimate(self, seed: int, relative_error: float, context: SolverContext) -> list[float]:
        """The estimate, then the ends of its interval."""
        if not len(self.inside) or self._needs_rationals():  # no sample would ever hit
            found = low = high = float(self.exact_volume())
        else:
            from paretoq_engine.solvers.volume import sampling

            gains, unit = self.gains
            found, low, high = (value * unit for value in sampling.estimate(gains, seed, relative_error, context))
        # When every sample hits, the volume is the interval's very end, and rounding must not put it outside.
        return [found, low * (1 - _ROUNDING), high * (1 + _ROUNDING)]

    def contributions(self, context: SolverContext) -> Doubles:
        shares = np.zeros(self._rows)
        if sizes.fits_rational(*self._size) or self._needs_rationals():
            corners, unit = self.exact_corners
            shares[self.inside] = [float(share * unit) for share in rational.contributions(corners)]
            return shares
        from paretoq_engine.solvers.volume import exclusive

        # Rounding could leave a dominated row a sliver, so the exact front decides who has a share at all.
        front = fronts.on_front(self._table.costs(), context.part(0, 0.1))
        tops, floor, size = self.around(np.flatnonzero(front))
        shares[self.inside] = exclusive.contributions(tops, floor, context.part(0.1, 1)) * size * front
        return shares
