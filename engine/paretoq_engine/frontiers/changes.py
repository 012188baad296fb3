"""Why each solution entered or left.

A candidate's own change is the reason, unless it made no difference. That is so if its old values would have entered or
left all the same, and its new values among the old candidates would not.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from paretoq_engine.exact.tables import stacked
from paretoq_engine.frontiers.candidates import Candidates, table_of_values
from paretoq_engine.frontiers.ranking import Ranking
from paretoq_engine.frontiers.settings import FrontierSettings
from paretoq_engine.measures.dominance import compared
from paretoq_specs.cells import Cell

Values = dict[str, Cell]

_OLD = 0
_NEW = 1
_MOST_OTHERS = 200


@dataclass(frozen=True)
class PreviousGeneration:
    """`values_of` looks up any of its candidates.

    Its first two fronts come in that order. Whichever candidate is left out, they still hold the front of the rest.
    """

    solutions: Mapping[str, Values]
    first_two_fronts: Candidates
    values_of: Callable[[Sequence[str]], Mapping[str, Values]]


def changes_between(
    before: PreviousGeneration,
    ranking: Ranking,
    solutions: Collection[str],
    aged_out: Collection[str],
    settings: FrontierSettings,
) -> list[dict[str, Any]]:
    """Those that entered and then those that left, each in order of id."""
    entered = sorted(set(solutions) - before.solutions.keys())
    left = sorted(before.solutions.keys() - set(solutions))
    return _explained(entered, left, before, ranking, aged_out, settings)


def other_changes(
    before: PreviousGeneration,
    front_size_before: int,
    ranking: Ranking,
    told: Collection[str],
    aged_out: Collection[str],
    settings: FrontierSettings,
) -> dict[str, Any]:
    """The fields of a generation on those that entered or left the front itself, and are not among the `told`."""
    was_on = set(before.first_two_fronts.ids[:front_size_before])
    is_on = {ranking.candidates.ids[row] for row in np.flatnonzero(ranking.ranks == 1).tolist()}
    entered = sorted((is_on - was_on).difference(told))
    left = sorted((was_on - is_on).difference(told))
    if not was_on or not (entered or left):
        return {}
    changes = _explained(entered[:_MOST_OTHERS], left[:_MOST_OTHERS], before, ranking, aged_out, settings)
    return {"other_changes": changes, "others_entered": len(entered), "others_left": len(left)}


def _explained(
    entered: list[str],
    left: list[str],
    before: PreviousGeneration,
    ranking: Ranking,
    aged_out: Collection[str],
    settings: FrontierSettings,
) -> list[dict[str, Any]]:
    now = ranking.candidates
    rows = {id: now.row_of(id) for id in entered + left}
    old = {**before.values_of([id for id in rows if id not in before.solutions]), **before.solutions}
    new = {id: now[row]["values"] for id, row in rows.items() if row is not None}

    # Values from before a change of criteria cannot be compared.
    comparable = {id: (old[id], new[id]) for id in new if id in old and old[id].keys() == new[id].keys()}
    both = _OldAndNew(before.first_two_fronts, ranking, comparable, settings)

    def why_left(id: str) -> dict[str, Any]:
        row = rows[id]
        if row is None:
            return {"reason": "aged_out" if id in aged_out else "removed"}
        if ranking.ranks[row] == 1:
            return {"reason": "trimmed"}
        if id not in comparable:
            return {"reason": "beaten", "by": now.ids[ranking.leaders_of(row)[0]]}
        return both.why_left(id)

    changes = []
    for id in entered:
        why = both.why_entered(id) if id in comparable else {"reason": "new"}
        changes.append({"id": id, "change": "entered", **why, "old": old.get(id), "new": new.get(id)})
    for id in left:
        changes.append({"id": id, "change": "left", **why_left(id), "old": old.get(id), "new": new.get(id)})
    return changes


class _OldAndNew:
    """Both generations' first two fronts, and both values of each candidate that changed sides, in one exact order."""

    def __init__(
        self,
        old: Candidates,
        ranking: Ranking,
        changed: Mapping[str, tuple[Values, Values]],
        settings: FrontierSettings,
    ) -> None:
        if not changed:  # nothing will be asked, and the fronts may be large
            return
        rows = np.concatenate([np.flatnonzero(ranking.ranks == rank) for rank in (1, 2)])
        new = ranking.candidates.take(rows.tolist())
        own = table_of_values([values for pair in changed.values() for values in pair], settings)
        self._costs = stacked([old.table, new.table, own]).costs()
        self._ids = old.ids + new.ids
        self._fronts = {_OLD: slice(0, len(old)), _NEW: slice(len(old), len(self._ids))}
        self._old_rows = {id: len(self._ids) + 2 * at for at, id in enumerate(changed)}

    def why_entered(self, id: str) -> dict[str, Any]:
        has_improved = self._is_better_somewhere(id, values=_NEW)
        old_dominator = self._dominator(id, values=_OLD, among=_OLD)
        if old_dominator is None:
            return {"reason": "improved" if has_improved else "uncovered", "was_trimmed": True}
        enters_with_old_values = self._dominator(id, values=_OLD, among=_NEW) is None
        made_no_difference = enters_with_old_values and self._dominator(id, values=_NEW, among=_OLD) is not None
        if has_improved and not made_no_difference:
            return {"reason": "improved"}
        return {"reason": "uncovered", "by": old_dominator}

    def why_left(self, id: str) -> dict[str, Any]:
        has_worsened = self._is_better_somewhere(id, values=_OLD)
        leaves_with_old_values = self._dominator(id, values=_OLD, among=_NEW) is not None
        made_no_difference = leaves_with_old_values and self._dominator(id, values=_NEW, among=_OLD) is None
        reason = "worsened" if has_worsened and not made_no_difference else "beaten"
        return {"reason": reason, "by": self._dominator(id, values=_NEW, among=_NEW)}

    def _dominator(self, id: str, *, values: int, among: int) -> str | None:
        """The first of the old or new others that dominates its old or new values."""
        others = self._fronts[among]
        better, worse = compared(self._costs, others, self._old_rows[id] + values)
        first_two = np.flatnonzero(better & ~worse)[:2].tolist()  # one may be itself, with its other values
        ids = (self._ids[others.start + row] for row in first_two)
        return next((other for other in ids if other != id), None)

    def _is_better_somewhere(self, id: str, *, values: int) -> bool:
        """Whether these of its values are better than its other ones on some criterion."""
        row = self._old_rows[id]
        other_values = _OLD if values == _NEW else _NEW
        is_better, _ = compared(self._costs, row + values, row + other_values)
        return bool(is_better)
