"""Results with a row for each candidate and case, as exact estimates and as samples."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from paretoq_engine.exact.aggregates import aggregated, paired_codes, repeats_of, share_of
from paretoq_engine.exact.columns import Column, Ints
from paretoq_engine.exact.numbers import nearest_double
from paretoq_engine.solvers.noise.samples import Sample

_FULL_MARKS = (1, 5, 10, 100)
_FEWEST_FOR_CONSTANT = 10


@dataclass(frozen=True, eq=False)
class Design:
    """For each row, the number of its candidate, of its case and of its unit: its cluster, its case or itself."""

    owners: Ints
    cases: Ints | None
    units: Ints

    def take(self, rows: Ints) -> "Design":
        return Design(self.owners[rows], None if self.cases is None else self.cases[rows], self.units[rows])

    def distinct(self, codes: Ints | None) -> Ints:
        """How many of these each candidate has. With none, each row counts."""
        firsts = slice(None) if codes is None else np.unique(paired_codes(self.owners, codes), return_index=True)[1]
        return np.bincount(self.owners[firsts])


@dataclass(frozen=True, eq=False)
class Measured:
    """One criterion, in the rows that have a value for it.

    `declared` says whether it is constant, if the caller did.
    """

    column: Column
    design: Design
    sign: int
    how: str
    declared: bool | None = None

    @cached_property
    def estimates(self) -> list[Fraction]:
        found = aggregated(self.column, self.how, self.design.owners, self.design.cases)
        return [found[at] for at in range(len(found))]

    @cached_property
    def full_marks(self) -> int | None:
        """The top of its scale, if it looks like a score: 0 or 1 throughout, or maximised and reaching a usual top."""
        values = self.column.doubles
        if np.isin(values, (0, 1)).all():
            return 1
        return int(values.max()) if self.sign < 0 and values.min() >= 0 and values.max() in _FULL_MARKS else None

    @cached_property
    def two_valued(self) -> bool:
        return self.full_marks is not None and bool(np.isin(self.column.doubles, (0, self.full_marks)).all())

    @cached_property
    def constant(self) -> bool:
        """Like a list price: the same in all of a candidate's rows. Full marks throughout may be luck."""
        if self.declared is not None:
            return self.declared
        owners, keys = self.design.owners, self.column.keys
        firsts = np.unique(owners, return_index=True)[1]
        enough = self.design.distinct(self.design.units).min() >= _FEWEST_FOR_CONSTANT
        return bool(enough and not self.two_valued and (keys == keys[firsts][owners]).all())

    @cached_property
    def unit(self) -> float:
        """What 1 is in the sample: a power of two, signed so that lower is better, that keeps every value within 1."""
        largest = max(float(np.abs(self.column.doubles).max()), self.full_marks or 0) * self._factors.max()
        return math.ldexp(self.sign, math.frexp(largest)[1])

    @cached_property
    def _factors(self) -> Ints:
        """A sum is the mean of the values, each times their number."""
        counts = np.bincount(self.design.owners)
        return counts if self.how == "sum" else np.ones_like(counts)

    def sample(self) -> Sample:
        owners, share, factors = self.design.owners, share_of(self.how), self._factors / self.unit
        weights = 1 / repeats_of(owners, self.design.cases if self.how == "mean" else None)
        lowest, highest = np.sort(np.outer((0, self.full_marks) if self.full_marks else (-np.inf, np.inf), factors), 0)
        return Sample(
            values=self.column.doubles * factors[owners],
            owners=owners,
            units=self.design.units,
            weights=weights / np.bincount(owners, weights)[owners],
            estimates=np.array(list(map(nearest_double, self.estimates))) / self.unit,
            lowest=lowest,
            highest=highest,
            two_valued=self.two_valued,
            share=None if share is None else float(share if self.sign > 0 else 1 - share),
        )
