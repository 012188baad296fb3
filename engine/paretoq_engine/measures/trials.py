"""Results with a row for each candidate and case, as exact estimates and as samples."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from paretoq_engine.exact.aggregates import aggregated, paired_codes, repeats_of, share_of
from paretoq_engine.exact.columns import Column, Ints
from paretoq_engine.exact.meanings import Range
from paretoq_engine.exact.numbers import nearest_double
from paretoq_engine.solvers.noise.samples import FEWEST_UNITS, Sample
from paretoq_specs.errors import quote


@dataclass(frozen=True, eq=False)
class Design:
    """For each row, the number of its candidate, of its case and of its unit: its cluster, its case or itself."""

    owners: Ints
    cases: Ints | None
    units: Ints

    def take(self, rows: Ints) -> "Design":
        return Design(self.owners[rows], None if self.cases is None else self.cases[rows], self.units[rows])

    def joined(self, other: "Design") -> "Design":
        cases = None if self.cases is None or other.cases is None else np.concatenate([self.cases, other.cases])
        return Design(np.concatenate([self.owners, other.owners]), cases, np.concatenate([self.units, other.units]))

    def distinct(self, codes: Ints | None) -> Ints:
        """How many of these each candidate has. With none, each row counts."""
        firsts = slice(None) if codes is None else np.unique(paired_codes(self.owners, codes), return_index=True)[1]
        return np.bincount(self.owners[firsts])


def uneven_cases_warnings(design: Design, ids: Sequence[object]) -> list[str]:
    """One, if some candidate did not run every case."""
    if design.cases is None:
        return []
    counts = design.distinct(design.cases)
    total = int(design.cases.max()) + 1
    if counts.min() == total:
        return []
    fewest = quote(ids[int(counts.argmin())])
    return [f"the candidates ran different cases: {fewest} ran {counts.min():,} of {total:,}"]


@dataclass(frozen=True, eq=False)
class Measured:
    """One criterion, in the rows that have a value for it."""

    column: Column
    design: Design
    sign: int
    how: str
    # What a single result can be, also in cases that have not been seen.
    scale: Range | None = None
    # Whether it is constant, if the caller said.
    declared: bool | None = None
    # The results that are missing, where the verdicts must hold whatever those were.
    gaps: Design | None = None

    @cached_property
    def estimates(self) -> list[Fraction]:
        found = aggregated(self.column, self.how, self.design.owners, self.design.cases)
        return [found[at] for at in range(len(found))]

    @cached_property
    def two_valued(self) -> bool:
        return self.scale is not None and bool(np.isin(self.column.doubles, self.scale).all())

    @cached_property
    def constant(self) -> bool:
        """Like a list price: the same in all of a candidate's rows. On a scale, equal results may be luck."""
        if self.declared is not None:
            return self.declared
        owners = self.design.owners
        keys = self.column.keys
        firsts = np.unique(owners, return_index=True)[1]
        enough = self.design.distinct(self.design.cases).min() >= FEWEST_UNITS
        return bool(enough and self.scale is None and (keys == keys[firsts][owners]).all())

    @cached_property
    def unit(self) -> float:
        """What 1 is in the sample: a power of two, signed so that lower is better, that keeps every value within 1."""
        largest = max(float(np.abs(self.column.doubles).max()), *map(abs, self.scale or (0,))) * self._factors.max()
        return math.ldexp(self.sign, math.frexp(largest)[1])

    @cached_property
    def _factors(self) -> Ints:
        """A sum is the mean of the values, each times their number."""
        counts = np.bincount(self.design.owners)
        return counts if self.how == "sum" else np.ones_like(counts)

    def sample(self) -> Sample:
        owners = self.design.owners
        share = share_of(self.how)
        factors = self._factors / self.unit
        weights = 1 / repeats_of(owners, self.design.cases if self.how == "mean" else None)
        lowest, highest = np.sort(np.outer(self.scale or (-np.inf, np.inf), factors), 0)
        return Sample(
            values=self.column.doubles * factors[owners],
            owners=owners,
            units=self.design.units,
            weights=weights / np.bincount(owners, weights)[owners],
            estimates=np.array(list(map(nearest_double, self.estimates))) / self.unit,
            lowest=lowest,
            highest=highest,
            two_valued=self.two_valued,
            cases=np.arange(len(owners)) if self.design.cases is None else self.design.cases,
            share=None if share is None else float(share if self.sign > 0 else 1 - share),
        )
