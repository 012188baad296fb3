"""Every candidate of the latest generation with its front and crowding, and the questions asked of that."""

from dataclasses import dataclass

import numpy as np

from paretoq_specs.frontiers.candidates import columns_by_name
from paretoq_specs.frontiers.settings import Document
from paretoq_specs.settings import ACCEPTED
from paretoq_specs.tables import Table, signs_of


def table_of(candidates: list[Document], settings: Document) -> Table:
    names = [criterion["name"] for criterion in settings["criteria"]]
    return Table(columns_by_name(candidates, names, ACCEPTED), signs_of(settings["criteria"]))


@dataclass(frozen=True)
class Standing:
    candidates: list[Document]
    ranks: list[int]
    crowding: list[float | str]

    @classmethod
    def of(cls, stored: Document | None) -> "Standing":
        return cls(**stored) if stored else cls([], [], [])

    def ranked(self, row: int) -> Document:
        return {**self.candidates[row], "rank": self.ranks[row], "crowding": self.crowding[row]}

    def front(self, rank: int) -> list[Document]:
        return [self.ranked(row) for row, own in enumerate(self.ranks) if own == rank]

    def sample(self, most: int) -> list[Document]:
        """At most `most` candidates: the first front before all others, each group thinned evenly."""
        ranks, rows = np.array(self.ranks), list[int]()
        for group in (np.flatnonzero(ranks == 1), np.flatnonzero(ranks > 1)):
            count = min(len(group), most - len(rows))
            rows += group[np.linspace(0, len(group) - 1, count).round().astype(int)].tolist()
        return [self.ranked(row) for row in rows]

    def detail(self, id: str, settings: Document) -> Document | None:
        row = next((row for row, candidate in enumerate(self.candidates) if candidate["id"] == id), None)
        if row is None:
            return None
        costs = np.array(table_of(self.candidates, settings).costs())
        better, worse = (costs < costs[:, [row]]).any(axis=0), (costs > costs[:, [row]]).any(axis=0)
        above, below = (
            [self.candidates[at]["id"] for at in np.flatnonzero(side)] for side in (better & ~worse, worse & ~better)
        )
        return {**self.ranked(row), "dominated_by": above, "dominates": below}
