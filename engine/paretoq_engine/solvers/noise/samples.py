"""One criterion's results, and what is asked of a way to bound them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from paretoq_engine.solvers.context import Doubles, Ints

FEWEST_UNITS = 5


@dataclass(frozen=True, eq=False)
class Sample:
    """A unit is what was drawn independently: a cluster, a case or a row. Candidates may share units.

    The first four have an entry a row, and each candidate's `weights` sum to 1. The next three have one a candidate:
    `lowest` and `highest` are infinite unless the values lie on a known scale.
    """

    values: Doubles
    owners: Ints
    units: Ints
    weights: Doubles
    estimates: Doubles
    lowest: Doubles
    highest: Doubles
    # Whether every value is at an end of the scale, as with pass or fail.
    two_valued: bool = False
    # For a percentile: the share of the values below it.
    share: float | None = None
    # Each row's case, of which a unit may hold several.
    cases: Ints | None = None

    @cached_property
    def rows(self) -> list[Ints]:
        """Each candidate's, by rising value."""
        return np.split(np.lexsort([self.values, self.owners]), np.cumsum(np.bincount(self.owners))[:-1])


class Bounds(Protocol):
    """Each bound fails with a chance of at most `level`. `growth` asks what it would be with so many times the data."""

    def differences(self, level: float, growth: float = 1) -> Doubles:
        """At [i, j], an upper bound on i's true value less j's."""

    def reaches(self, level: float) -> Doubles:
        """At [i, j], how far beyond its estimate that bound lets an unseen result of i lie. Infinite for no limit."""

    def intervals(self, level: float) -> tuple[Doubles, Doubles]:
        """A lower and an upper bound on each candidate's true value."""
