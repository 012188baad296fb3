"""What a new generation says beside its figures: what changed and why, what is sure, and what to distrust."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from paretoq_engine.exact.zeros import outlying_zeros
from paretoq_engine.frontiers.candidates import Candidates
from paretoq_engine.frontiers.changes import changes_between, other_changes
from paretoq_engine.frontiers.ranking import Ranking
from paretoq_engine.frontiers.settings import FrontierSettings
from paretoq_engine.frontiers.shipped import shipped_status
from paretoq_engine.frontiers.verdicts import judged
from paretoq_engine.frontiers.watch import Alerts, alerts_of
from paretoq_engine.frontiers.watch.night import Night
from paretoq_engine.frontiers.watch.risk import verdict_risk
from paretoq_engine.frontiers.watch.state import WatchState
from paretoq_specs.errors import quote


@dataclass(frozen=True)
class Findings:
    """`fields` are further ones of the generation."""

    fields: dict[str, Any]
    alerts: Alerts


def findings_of(night: Night, solutions: Collection[str], state: WatchState) -> Findings:
    """`night` has no verdicts yet. `state` is brought up to date."""
    settings = night.settings
    candidates = night.candidates
    ranking = night.ranking
    confidence = _confidence(settings, candidates)
    risk = _risk(night, confidence) if confidence else None
    judgement = None
    if risk:
        judgement = judged(settings, candidates, ranking.ranks, risk, night.context)
        night = replace(night, verdicts=judgement.verdicts)
    changes = changes_between(night.before, ranking, solutions, night.aged_out, settings)
    shipped = shipped_status(settings.shipped, settings.names, ranking, judgement) if settings.shipped else None
    alerts = alerts_of(night, changes, shipped, state)
    stale = [
        {"id": each["id"], "measured_at": each["measured_at"], "reason": each["stale"]}
        for _, each in ranking.candidates.having("stale")
    ]
    warnings = list(_too_old(settings, candidates, night.aged_out))
    if not settings.source:  # whose reader has its own word on zeros
        warnings += _zeros(settings, ranking)
    if judgement:
        warnings += judgement.warnings
    fields = {
        "changes": changes,
        "shipped": shipped,
        "confidence": confidence,
        "risk": risk,
        "verdicts": list(judgement.verdicts.values()) if judgement else [],
        "stale": stale,
        "warnings": warnings,
    }
    if night.previous:
        told = {change["id"] for change in changes}
        fields |= other_changes(night.before, night.previous.front_size, ranking, told, night.aged_out, settings)
    return Findings(fields, alerts)


def _risk(night: Night, confidence: float) -> float:
    """Judging the first night's results once more takes no further risk, so it gives the same verdicts."""
    first_risk = verdict_risk(confidence, is_first=True)
    previous = night.previous
    is_first = not previous or not previous.verdicts or (previous.risk == first_risk and night.is_as_last_judged())
    return verdict_risk(confidence, is_first)


def _confidence(settings: FrontierSettings, candidates: Candidates) -> float | None:
    """Unless the settings say, a frontier is judged if at least half of its candidates have results by case."""
    if settings.confidence or settings.judged_at is None:
        return settings.confidence
    by_case = sum(1 for _ in candidates.having("cases"))
    return settings.judged_at if by_case and 2 * by_case >= len(candidates) else None


def _too_old(settings: FrontierSettings, candidates: Candidates, aged_out: Collection[str]) -> Iterator[str]:
    """Others age out in the ordinary course."""
    if aged_out and (not candidates or settings.shipped in aged_out):
        who = f"the shipped {quote(settings.shipped)}" if candidates else "every candidate"
        yield f"{who} was measured longer ago than max_age_days ({settings.max_age_days:g}), and so does not count"


def _zeros(settings: FrontierSettings, ranking: Ranking) -> Iterator[str]:
    table = ranking.candidates.table
    for name, column, sign in zip(settings.names, table.columns, table.signs, strict=True):
        zeros = outlying_zeros(name, column, sign)
        if zeros is None:
            continue
        on_front = np.flatnonzero(zeros & (ranking.ranks == 1))
        if len(on_front):
            yield (
                f"{quote(name)} is 0 for {int(zeros.sum()):,} of {len(zeros):,} candidates, such as "
                f"{quote(ranking.candidates.ids[on_front[0]])} on the front, and counts as 0"
            )
