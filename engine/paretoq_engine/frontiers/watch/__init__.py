"""The night watch: which of a generation's differences are real, and so worth an alert.

What was reported is remembered from one generation to the next, so that each thing is reported once, when it starts.
"""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from paretoq_engine.frontiers.watch.front_changes import changes_to_report, should_report_beaten
from paretoq_engine.frontiers.watch.night import Night
from paretoq_engine.frontiers.watch.regression import new_regressions
from paretoq_engine.frontiers.watch.state import Baseline, WatchState
from paretoq_specs.frontier_models import Missing


@dataclass(frozen=True)
class Alerts:
    """What has started tonight. `regressed` names criteria."""

    changes: list[dict[str, Any]]
    is_beaten: bool = False
    is_missing: bool = False
    regressed: Collection[str] = ()


def alerts_of(night: Night, changes: list[dict[str, Any]], shipped: dict[str, Any] | None, state: WatchState) -> Alerts:
    """It adds what it finds to the generation's `changes` and `shipped`, and brings `state` up to date."""
    real_changes = changes_to_report(night, changes, state)
    if shipped is None:
        return Alerts(real_changes)
    state.baseline = _baseline(night, shipped["id"], state.baseline)
    missing = _why_missing(night, shipped["id"])
    alerts = Alerts(
        changes=real_changes,
        is_beaten=should_report_beaten(night, shipped, state),
        is_missing=missing is not None and not state.is_missing,
        regressed=new_regressions(night, state),
    )
    state.is_missing = missing is not None
    shipped["missing"] = missing
    shipped["shipped_at"] = state.baseline and state.baseline.shipped_at
    shipped["regressions"] = [each.model_dump() for each in state.regressions]
    return alerts


def _why_missing(night: Night, id: str) -> Missing | None:
    candidate = night.candidate(id)
    if candidate is None:
        return "too_old" if id in night.aged_out else "absent"
    return "stale" if "stale" in candidate else None


def _baseline(night: Night, id: str, known: Baseline | None) -> Baseline | None:
    """Shipping sets it, unless the candidate was not yet there, or came with an import or an upgrade."""
    tonight = night.candidate(id)
    previous = night.previous
    if known is None and previous and previous.shipped and previous.shipped.id == id:
        values = previous.shipped.values
        if values and values.keys() == set(night.settings.names):
            when = previous.model_dump(mode="json", include={"created_at"})["created_at"]
            candidate = {"id": id, "values": values, "metadata": {}, "measured_at": when}
            known = Baseline(shipped_at=when, candidate=candidate, intervals=night.intervals_before(id))
    if tonight is None:
        return known
    if known is None:
        return Baseline(shipped_at=night.now, candidate=dict(tonight), intervals=night.intervals_now(id))
    if "cases" not in known.candidate and known.candidate["values"] == tonight["values"]:
        # A source's cases are not stored, so they are first seen when the same files are read again.
        return known.model_copy(update={"candidate": dict(tonight)})
    return known
