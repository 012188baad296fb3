"""Every candidate of a generation with its front and crowding, and the questions asked of that."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from paretoq_engine.exact.columns import Doubles, Ints
from paretoq_engine.frontiers.candidates import Candidates
from paretoq_engine.measures.dominance import above_and_below


@dataclass(frozen=True)
class Ranking:
    """The candidates are in order of id."""

    candidates: Candidates
    ranks: Ints
    crowding: Sequence[float | str]

    @classmethod
    def in_order(cls, candidates: Candidates, ranks: Ints, crowding: Sequence[float | str]) -> "Ranking":
        """From candidates in any order."""
        rows = candidates.rows_by_id()
        return cls(candidates.take(rows), ranks[rows], [crowding[row] for row in rows])

    def leaders_of(self, row: int) -> list[int]:
        """The rows that dominate this one, by front."""
        above = above_and_below(self.candidates.table.costs(), row)[0]
        return list(above[np.argsort(self.ranks[above], kind="stable")].tolist())


def sample(ranks: Ints, most: int) -> list[Ints]:
    """At most `most` rows: some of the first front, and then some of all others, each group thinned evenly."""
    groups: list[Ints] = []
    for group in (np.flatnonzero(ranks == 1), np.flatnonzero(ranks > 1)):
        count = min(len(group), most - sum(map(len, groups)))
        groups.append(group[np.linspace(0, len(group) - 1, count).round().astype(int)])
    return groups


def sides(costs: Sequence[Doubles], row: int) -> dict[str, Ints]:
    return dict(zip(("dominated_by", "dominates"), above_and_below(costs, row), strict=True))
