"""How a race stands after its last complete round, in the form of evaluations-plan's output."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from paretoq_engine.measures.racing.race import Race
from paretoq_engine.solvers.racing.allocation import Allocation


def standings(race: Race, ids: Sequence[str | int]) -> dict[str, Any]:
    criteria = race.rules.criteria
    allocation = race.allocation
    members = [] if allocation is None else np.flatnonzero(allocation.is_member).tolist()
    constant = [at for at, evidence in enumerate(race.evidence) if evidence.sample.is_constant]
    with np.errstate(all="ignore"):
        candidates = _before_any_round(race, ids) if allocation is None else _judged(race, allocation, ids)
    return {
        "done": race.is_done,
        "front": [ids[member] for member in members],
        "evaluations": race.evaluations,
        "pool_size": race.results.is_run.size,
        "totals": race.totals().tolist(),
        "confidence": race.rules.confidence,
        "constant": [criteria[at].name or at for at in constant],
        "is_held_up_by_missing": race.is_over and not race.is_done,
        "candidates": candidates,
    }


def _before_any_round(race: Race, ids: Sequence[str | int]) -> list[dict[str, Any]]:
    width = len(race.rules.criteria)
    unknown = {
        "count": 0,
        "estimates": [None] * width,
        "intervals": [[None, None]] * width,
        "missing": [0] * width,
        "largest_unseen": [None] * width,
    }
    return [{"id": id, **unknown, "verdict": "undecided", "beaten_by": None, "against": None} for id in ids]


def _judged(race: Race, allocation: Allocation, ids: Sequence[str | int]) -> list[dict[str, Any]]:
    counts = race.evidence[0].sample.counts.tolist()
    estimates = [each.estimates().tolist() for each in race.evidence]
    intervals = [each.intervals().tolist() for each in race.evidence]
    unseen = [each.largest_unseen().tolist() for each in race.evidence]
    missing = [each.sample.missing_counts.tolist() for each in race.evidence]
    entries = []
    for at, id in enumerate(ids):
        verdict = _verdict(allocation, at)
        rival = ids[allocation.rivals[at]]
        entry = {
            "id": id,
            "count": counts[at],
            "estimates": [_finite(each[at]) for each in estimates],
            "intervals": [list(map(_finite, each[at])) for each in intervals],
            "missing": [each[at] for each in missing],
            "largest_unseen": [_finite(each[at]) for each in unseen],
            "verdict": verdict,
            "beaten_by": rival if verdict == "beaten" else None,
            "against": rival if verdict == "undecided" else None,
        }
        entries.append(entry)
    return entries


def _verdict(allocation: Allocation, candidate: int) -> str:
    if not allocation.is_proven[candidate]:
        return "undecided"
    return "on_front" if allocation.is_member[candidate] else "beaten"


def _finite(value: float) -> float | None:
    return value + 0.0 if math.isfinite(value) else None  # which also turns -0.0 into 0.0
