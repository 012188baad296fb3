"""Bounds that hold whatever the missing results were, so that lacking a result can never help a candidate."""

from dataclasses import dataclass, replace

import numpy as np

from paretoq_engine.exact.aggregates import distinct_codes, paired_codes
from paretoq_engine.exact.columns import Column, Doubles, Ints
from paretoq_engine.measures.trials import Design, Measured
from paretoq_engine.solvers.noise.samples import Bounds


def missing_results(design: Design, present: Ints, applicable: Ints) -> Design:
    """The rows with no value, and a row for each case that a candidate lacks altogether.

    Candidates that have no case in common are independent samples, and lack nothing.
    """
    empty = design.take(np.setdiff1d(applicable, present))
    due = design.take(applicable)
    if due.cases is None or not has_shared_cases(due):
        return empty
    cases, firsts, places = np.unique(due.cases, return_index=True, return_inverse=True)
    has_case = np.zeros((int(design.owners.max()) + 1, len(cases)), np.bool_)
    has_case[due.owners, places] = True
    owners, lacking = np.nonzero(~has_case)
    return empty.joined(replace(due.take(firsts[lacking]), owners=owners))


def has_shared_cases(design: Design) -> bool:
    if design.cases is None:
        return False
    return len(distinct_codes(paired_codes(design.owners, design.cases))) > len(np.unique(design.cases))


@dataclass(frozen=True, eq=False)
class Extremes:
    """Each candidate twice: with its missing results at the worst end of the scale, and at the best.

    `worst` and `best` give each one's two places among the candidates of `measured`. With no gap they are one place.
    """

    measured: Measured
    worst: Ints
    best: Ints

    @classmethod
    def of(cls, criterion: Measured, gaps: Design) -> "Extremes":
        values = criterion.column.doubles
        design = criterion.design
        low, high = criterion.scale or (min(0.0, float(values.min())), float(values.max()))
        worst_value, best_value = (high, low) if criterion.sign > 0 else (low, high)
        worst = np.arange(int(design.owners.max()) + 1)
        gappy = np.unique(gaps.owners)
        best = worst.copy()
        best[gappy] = len(worst) + np.arange(len(gappy))
        copied_rows = np.flatnonzero(np.isin(design.owners, gappy))
        copies = design.take(copied_rows).joined(gaps)
        filled = [
            values,
            np.full(len(gaps.owners), worst_value),
            values[copied_rows],
            np.full(len(gaps.owners), best_value),
        ]
        doubled = design.joined(gaps).joined(replace(copies, owners=best[copies.owners]))
        return cls(replace(criterion, column=Column(np.concatenate(filled)), design=doubled, gaps=None), worst, best)


@dataclass(frozen=True, eq=False)
class WhateverIsMissing:
    """Sets each candidate at its worst against the others at their best. `factor` converts from the inner unit."""

    inner: Bounds
    extremes: Extremes
    factor: float

    def differences(self, level: float, growth: float = 1) -> Doubles:
        return self._across(self.inner.differences(level, growth))

    def reaches(self, level: float) -> Doubles:
        return self._across(self.inner.reaches(level))

    def intervals(self, level: float) -> tuple[Doubles, Doubles]:
        low, high = self.inner.intervals(level)
        return low[self.extremes.best] * self.factor, high[self.extremes.worst] * self.factor

    def _across(self, by_pair: Doubles) -> Doubles:
        return np.asarray(by_pair[np.ix_(self.extremes.worst, self.extremes.best)] * self.factor)
