"""Why each solution entered or left.

A candidate's own change is the reason, unless it made no difference: with its old values it would have crossed all the
same, and with its new values among the old candidates it would not.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from paretoq_engine.exact.columns import Ints, joined
from paretoq_engine.exact.tables import Table
from paretoq_engine.frontiers.candidates import Candidates, table_of_values
from paretoq_engine.frontiers.settings import FrontierSettings
from paretoq_engine.frontiers.standing import Standing
from paretoq_engine.measures.dominance import compared
from paretoq_specs.cells import Cell

Values = dict[str, Cell]


@dataclass(frozen=True)
class Before:
    """The generation before. `near` is its first two fronts, from the first: without any one candidate, they still
    hold every leader. `values_of` looks up any of its candidates."""

    solutions: Mapping[str, Values]
    near: Candidates
    values_of: Callable[[Sequence[str]], Mapping[str, Values]]


def changes_between(
    before: Before,
    standing: Standing,
    solutions: Collection[str],
    aged_out: Collection[str],
    settings: FrontierSettings,
) -> list[dict[str, Any]]:
    """Those that entered and then those that left, each in order of id."""
    entered = sorted(set(solutions) - before.solutions.keys())
    left = sorted(before.solutions.keys() - set(solutions))
    old = {**before.values_of(entered), **before.solutions}
    now = standing.candidates
    rows = {id: row for id in entered + left if (row := now.row_of(id)) is not None}
    new = {id: now[row]["values"] for id, row in rows.items()}
    # Values from before a change of criteria cannot be compared.
    both = {id: (old[id], new[id]) for id in new if id in old and old[id].keys() == new[id].keys()}
    scene = _Scene(before.near, now.take(near_rows(standing.ranks).tolist()), both, settings) if both else None

    def was_on_front(id: str) -> bool:
        return scene is not None and id in both and scene.leader(id, _OLD, _OLD) is None

    def why_entered(id: str) -> tuple[str, str | None]:
        if not scene or id not in both:
            return "new", None
        leader = scene.leader(id, _OLD, _OLD)
        if leader is None:  # it was on the front, and trimmed
            return "improved" if scene.is_better(id, _NEW) else "uncovered", None
        no_difference = scene.leader(id, _OLD, _NEW) is None and scene.leader(id, _NEW, _OLD) is not None
        return ("improved", None) if scene.is_better(id, _NEW) and not no_difference else ("uncovered", leader)

    def why_left(id: str) -> tuple[str, str | None]:
        if id not in rows:
            return "aged_out" if id in aged_out else "removed", None
        if standing.ranks[rows[id]] == 1:
            return "trimmed", None
        if not scene or id not in both:
            return "beaten", now.ids[standing.leaders_of(rows[id])[0]]
        no_difference = scene.leader(id, _OLD, _NEW) is not None and scene.leader(id, _NEW, _OLD) is None
        return "worsened" if scene.is_better(id, _OLD) and not no_difference else "beaten", scene.leader(id, _NEW, _NEW)

    return [
        {
            "id": id,
            "change": change,
            "reason": reason,
            **({"by": by} if by else {}),
            **({"was_trimmed": True} if change == "entered" and was_on_front(id) else {}),
            "old": old.get(id),
            "new": new.get(id),
        }
        for change, ids, why in (("entered", entered, why_entered), ("left", left, why_left))
        for id in ids
        for reason, by in [why(id)]
    ]


def near_rows(ranks: Ints) -> Ints:
    return np.concatenate([np.flatnonzero(ranks == 1), np.flatnonzero(ranks == 2)])


_OLD = 0
_NEW = 1


class _Scene:
    """The old and new leaders, and the old and new values of those that crossed, in one exact order."""

    def __init__(
        self, old: Candidates, new: Candidates, crossed: Mapping[str, tuple[Values, Values]], settings: FrontierSettings
    ) -> None:
        own = table_of_values([values for pair in crossed.values() for values in pair], settings)
        columns = zip(old.table.columns, new.table.columns, own.columns, strict=True)
        self._costs = Table(list(map(joined, columns)), own.signs).costs()
        self._ids = old.ids + new.ids
        self._others = slice(0, len(old)), slice(len(old), len(self._ids))
        self._rows = {id: len(self._ids) + 2 * at for at, id in enumerate(crossed)}

    def leader(self, id: str, values: int, among: int) -> str | None:
        """The first of the old or new others that dominates its old or new values."""
        better, worse = compared(self._costs, others := self._others[among], self._rows[id] + values)
        found = (self._ids[others.start + row] for row in np.flatnonzero(better & ~worse)[:2].tolist())
        return next((other for other in found if other != id), None)

    def is_better(self, id: str, values: int) -> bool:
        """Whether these of its values are better than its other ones on some criterion."""
        return bool(compared(self._costs, self._rows[id] + values, self._rows[id] + 1 - values)[0])
