"""Every candidate of the latest generation with its front and crowding, and the questions asked of that."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from paretoq_engine.frontiers.candidates import StoredCandidate, table_of
from paretoq_engine.frontiers.settings import FrontierSettings
from paretoq_engine.measures.dominance import above_and_below


class Ranked(StoredCandidate):
    rank: int
    crowding: float | str


class Placed(Ranked):
    dominated_by: list[str]
    dominates: list[str]


@dataclass(frozen=True)
class Standing:
    candidates: list[StoredCandidate]
    ranks: list[int]
    crowding: Sequence[float | str]

    @classmethod
    def of(cls, stored: dict[str, Any] | None) -> "Standing":
        return cls(**stored) if stored else cls([], [], [])

    def ranked(self, row: int) -> Ranked:
        return {**self.candidates[row], "rank": self.ranks[row], "crowding": self.crowding[row]}

    def front(self, rank: int) -> list[Ranked]:
        return [self.ranked(row) for row, own in enumerate(self.ranks) if own == rank]

    def sample(self, most: int) -> list[Ranked]:
        """At most `most` candidates: the first front before all others, each group thinned evenly."""
        ranks, rows = np.array(self.ranks), list[int]()
        for group in (np.flatnonzero(ranks == 1), np.flatnonzero(ranks > 1)):
            count = min(len(group), most - len(rows))
            rows += group[np.linspace(0, len(group) - 1, count).round().astype(int)].tolist()
        return [self.ranked(row) for row in rows]

    def detail(self, id: str, settings: FrontierSettings) -> Placed | None:
        row = next((row for row, candidate in enumerate(self.candidates) if candidate["id"] == id), None)
        if row is None:
            return None
        sides = above_and_below(table_of(self.candidates, settings).costs(), row)
        above, below = ([self.candidates[at]["id"] for at in side] for side in sides)
        return {**self.ranked(row), "dominated_by": above, "dominates": below}
