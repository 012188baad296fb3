"""Which entries to the front and exits from it are worth an alert.

Close candidates change places every night by noise alone. So a change is reported only once the candidate or its rival
has come, gone or really moved since before it. Until then it is pending, which is how a slow drift gets reported.
"""

from collections.abc import Mapping
from typing import Any

from paretoq_engine.frontiers.watch.night import Night
from paretoq_engine.frontiers.watch.state import Measurement, PendingChange, WatchState

Change = dict[str, Any]

_FACTS = ("new", "removed", "aged_out")
_VERDICT_AFTER = {"entered": "on_front", "left": "beaten"}
_VERDICT_BEFORE = {"entered": "beaten", "left": "on_front"}
_MOST_KEPT = 200


def changes_to_report(night: Night, changes: list[Change], state: WatchState) -> list[Change]:
    """Those to report, of tonight and of earlier nights. Tonight's are marked with `beyond_noise`."""
    changed_again = {change["id"] for change in changes}
    was_pending = {each.change["id"] for each in state.pending_changes}
    earlier = [
        _brought_up_to_date(night, each) for each in state.pending_changes if each.change["id"] not in changed_again
    ]
    open_changes = [*changes, *(each.change for each in earlier if each)]
    measurements = night.measurements_before(
        id for change in open_changes if _may_be_noise(change) for id in _concerned(change)
    )
    real = []
    pending_changes = []
    for pending in filter(None, earlier):
        known = _measurements_of(pending.change, measurements | pending.measurements)
        if _is_real(night, pending.change, known):
            real.append(pending.change | {"beyond_noise": True})
        else:
            pending_changes.append(PendingChange(change=pending.change, measurements=known))
    for change in changes:
        is_noise = _may_be_noise(change) and not _is_real(night, change, measurements)
        if is_noise or night.verdicts is not None:
            change["beyond_noise"] = not is_noise
        if not is_noise and not _is_only_trimming(change):
            real.append(change)
        elif is_noise and change["id"] not in was_pending:  # or it is only back where it was
            pending_changes.append(
                PendingChange(change=dict(change), measurements=_measurements_of(change, measurements))
            )
    state.pending_changes = pending_changes[:_MOST_KEPT]
    return real


def _is_only_trimming(change: Change) -> bool:
    return change["reason"] == "trimmed" or "was_trimmed" in change


def _may_be_noise(change: Change) -> bool:
    return change["reason"] not in _FACTS and not _is_only_trimming(change)


def _concerned(change: Change) -> list[str]:
    return [change["id"], change["by"]] if change.get("by") else [change["id"]]


def _measurements_of(change: Change, measurements: Mapping[str, Measurement]) -> dict[str, Measurement]:
    return {id: measurements[id] for id in _concerned(change) if id in measurements}


def _is_real(night: Night, change: Change, measurements: Mapping[str, Measurement]) -> bool:
    id = change["id"]
    if night.verdict(id) not in (None, _VERDICT_AFTER[change["change"]]):
        return False
    is_unjudged_defeat = night.verdict(id) is None and change["change"] == "left" and "by" in change
    if is_unjudged_defeat and night.plainly_beats(change["by"], id, measurements):
        return True
    was_surely_otherwise = id in measurements and measurements[id].verdict == _VERDICT_BEFORE[change["change"]]
    return was_surely_otherwise or any(night.has_moved(each, measurements) for each in _concerned(change))


def _brought_up_to_date(night: Night, pending: PendingChange) -> PendingChange | None:
    """None if it no longer holds. Its first reason may have been noise, so it gets the one that is surely true."""
    change = pending.change
    ranking = night.ranking
    row = ranking.candidates.row_of(change["id"])
    if row is None or (ranking.ranks[row] == 1) != (change["change"] == "entered"):
        return None
    now = {"new": ranking.candidates[row]["values"], "reason": "unknown"}
    if change["change"] == "left":
        leaders = [ranking.candidates.ids[leader] for leader in ranking.leaders_of(row)]
        now |= {"reason": "beaten", "by": change["by"] if change.get("by") in leaders else leaders[0]}
    return PendingChange(change=change | now, measurements=pending.measurements)


def should_report_beaten(night: Night, shipped: dict[str, Any], state: WatchState) -> bool:
    """Whether to report tonight that the shipped candidate is beaten."""
    pending_measurements = state.pending_defeat
    state.pending_defeat = None
    if shipped["status"] == "on_front":
        state.reported_rivals = []
    if shipped["status"] != "beaten":
        return False
    rivals = [each["id"] for each in shipped["beaten_by"]]
    before = night.previous and night.previous.shipped
    status_before = before.status if before and before.id == shipped["id"] else None
    if status_before == "beaten" and pending_measurements is None:
        return False
    if night.verdicts is not None:  # a narrow defeat is sure on some nights, and undecided on others
        is_news = not set(rivals) <= set(state.reported_rivals)
        state.reported_rivals = sorted({*state.reported_rivals, *rivals})
        return is_news
    own = shipped["id"]
    concerned = [own, *rivals]
    measurements = night.measurements_before(concerned) | (pending_measurements or {})
    if any(night.has_moved(id, measurements) for id in concerned):
        return True
    if any(night.plainly_beats(id, own, measurements) for id in rivals):
        return True
    if status_before is None and any(night.thresholds.beats(measurements[id], measurements[own]) for id in rivals):
        return True  # it was beaten already when it was shipped
    state.pending_defeat = {id: measurements[id] for id in concerned}
    return False
