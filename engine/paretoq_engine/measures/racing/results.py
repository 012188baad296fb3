"""The results that a race has so far, and the order in which it takes the cases."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from paretoq_engine.exact.aggregates import aggregated, repeats_of
from paretoq_engine.exact.columns import Column, Flags, Ints
from paretoq_engine.exact.numbers import nearest_double


def case_order(names: Sequence[str], seed: int) -> list[int]:
    """A shuffle that depends only on the seed and the names: not on how they are listed, nor on a library's version."""

    def digest(at: int) -> bytes:
        return hashlib.sha256(f"{seed}:{names[at]}".encode(errors="surrogatepass")).digest()

    return sorted(range(len(names)), key=digest)


class Results:
    """By criterion, candidate and place in the race's order of cases. A result that is missing, or not run, is NaN."""

    def __init__(self, criteria: int, candidates: int, cases: int) -> None:
        self.values = np.full((criteria, candidates, cases), np.nan)
        self.is_run = np.zeros((candidates, cases), np.bool_)
        # By criterion and candidate, and then by place: the results that no double holds.
        self._exact: dict[tuple[int, int], dict[int, Fraction]] = defaultdict(dict)

    def record(self, candidate: int, place: int, values: Sequence[float]) -> None:
        self.values[:, candidate, place] = values
        self.is_run[candidate, place] = True

    def record_column(self, criterion: int, column: Column, candidates: Ints, places: Ints) -> None:
        """Rows of one candidate and case count as their mean."""
        self.values[criterion, candidates, places] = column.doubles
        is_plain = (repeats_of(candidates, places) == 1) & (column.texts is None)
        others = np.flatnonzero(~is_plain)
        pool_size = self.is_run.shape[1]
        cells = candidates[others] * pool_size + places[others]
        for cell, mean in aggregated(column.take(others), "mean", cells).items():
            candidate, place = divmod(cell, pool_size)
            self.values[criterion, candidate, place] = nearest_double(mean)
            self._exact[criterion, candidate][place] = mean

    def exact_total(self, criterion: int, candidate: int, which: Flags) -> Fraction:
        """`which` says of each place, from the first on, whether it counts."""
        known = self._exact.get((criterion, candidate), {})
        places = np.flatnonzero(which).tolist()
        total = sum((known[place] for place in places if place in known), Fraction(0))
        plain = self.values[criterion, candidate, [place for place in places if place not in known]]
        return total + aggregated(Column(plain), "sum", np.zeros(len(plain), np.int64)).get(0, 0)
