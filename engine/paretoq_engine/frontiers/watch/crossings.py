"""Which crossings of the front's edge are news.

Close candidates change places every night by noise alone. So a crossing is news only once the candidate or its rival
has come, gone or really moved since before it. Until then it is kept, which is how a slow drift comes to be told.
"""

from collections.abc import Mapping
from typing import Any

from paretoq_engine.frontiers.watch.memory import Crossing, Mark, Memory
from paretoq_engine.frontiers.watch.night import Night

Change = dict[str, Any]

_FACTS = ("new", "removed", "aged_out")
_VERDICT_AFTER = {"entered": "on_front", "left": "beaten"}
_VERDICT_BEFORE = {"entered": "beaten", "left": "on_front"}
_MOST_KEPT = 200


def settle_changes(night: Night, changes: list[Change], memory: Memory) -> list[Change]:
    """Those to tell, of tonight and of earlier nights. Tonight's are marked with `beyond_noise`."""
    crossed_again = {change["id"] for change in changes}
    was_untold = {each.change["id"] for each in memory.untold}
    earlier = [_brought_up_to_date(night, each) for each in memory.untold if each.change["id"] not in crossed_again]
    open_changes = [*changes, *(each.change for each in earlier if each)]
    marks = night.marks_before(id for change in open_changes if _may_be_noise(change) for id in _concerned(change))
    real = []
    untold = []
    for crossing in filter(None, earlier):
        known = _marks_of(crossing.change, marks | crossing.marks)
        if _is_real(night, crossing.change, known):
            real.append(crossing.change | {"beyond_noise": True})
        else:
            untold.append(Crossing(change=crossing.change, marks=known))
    for change in changes:
        is_noise = _may_be_noise(change) and not _is_real(night, change, marks)
        if is_noise or night.verdicts is not None:
            change["beyond_noise"] = not is_noise
        if not is_noise and not _is_only_trimming(change):
            real.append(change)
        elif is_noise and change["id"] not in was_untold:  # or it is only back where it was
            untold.append(Crossing(change=dict(change), marks=_marks_of(change, marks)))
    memory.untold = untold[:_MOST_KEPT]
    return real


def _is_only_trimming(change: Change) -> bool:
    return change["reason"] == "trimmed" or "was_trimmed" in change


def _may_be_noise(change: Change) -> bool:
    return change["reason"] not in _FACTS and not _is_only_trimming(change)


def _concerned(change: Change) -> list[str]:
    return [change["id"], change["by"]] if change.get("by") else [change["id"]]


def _marks_of(change: Change, marks: Mapping[str, Mark]) -> dict[str, Mark]:
    return {id: marks[id] for id in _concerned(change) if id in marks}


def _is_real(night: Night, change: Change, marks: Mapping[str, Mark]) -> bool:
    id = change["id"]
    if night.verdict(id) not in (None, _VERDICT_AFTER[change["change"]]):
        return False
    is_unjudged_defeat = night.verdict(id) is None and change["change"] == "left" and "by" in change
    if is_unjudged_defeat and night.plainly_beats(change["by"], id, marks):
        return True
    was_surely_otherwise = id in marks and marks[id].verdict == _VERDICT_BEFORE[change["change"]]
    return was_surely_otherwise or any(night.has_moved(each, marks) for each in _concerned(change))


def _brought_up_to_date(night: Night, crossing: Crossing) -> Crossing | None:
    """None if it no longer holds. Its first reason may have been noise, so it gets the one that is surely true."""
    change = crossing.change
    standing = night.standing
    row = standing.candidates.row_of(change["id"])
    if row is None or (standing.ranks[row] == 1) != (change["change"] == "entered"):
        return None
    now = {"new": standing.candidates[row]["values"], "reason": "unknown"}
    if change["change"] == "left":
        leaders = [standing.candidates.ids[leader] for leader in standing.leaders_of(row)]
        now |= {"reason": "beaten", "by": change["by"] if change.get("by") in leaders else leaders[0]}
    return Crossing(change=change | now, marks=crossing.marks)


def settle_beaten(night: Night, shipped: dict[str, Any], memory: Memory) -> bool:
    """Whether to tell tonight that the shipped candidate is beaten."""
    untold_marks = memory.untold_defeat
    memory.untold_defeat = None
    if shipped["status"] == "on_front":
        memory.told_rivals = []
    if shipped["status"] != "beaten":
        return False
    rivals = [each["id"] for each in shipped["beaten_by"]]
    before = night.previous and night.previous.shipped
    status_before = before.status if before and before.id == shipped["id"] else None
    if status_before == "beaten" and untold_marks is None:
        return False
    if night.verdicts is not None:  # a narrow defeat is sure on some nights, and undecided on others
        is_news = not set(rivals) <= set(memory.told_rivals)
        memory.told_rivals = sorted({*memory.told_rivals, *rivals})
        return is_news
    own = shipped["id"]
    concerned = [own, *rivals]
    marks = night.marks_before(concerned) | (untold_marks or {})
    if any(night.has_moved(id, marks) for id in concerned):
        return True
    if any(night.plainly_beats(id, own, marks) for id in rivals):
        return True
    if status_before is None and any(night.yardstick.beats(marks[id], marks[own]) for id in rivals):
        return True  # it was beaten already when it was shipped
    memory.untold_defeat = {id: marks[id] for id in concerned}
    return False
