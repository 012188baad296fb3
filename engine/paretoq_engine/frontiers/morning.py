"""What a reader of a new generation wants to be told: what changed and why, what is sure, and what to distrust."""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from paretoq_engine.exact.zeros import outlying_zeros
from paretoq_engine.frontiers.candidates import Candidates
from paretoq_engine.frontiers.changes import Before, changes_between
from paretoq_engine.frontiers.generation import Computed
from paretoq_engine.frontiers.settings import FrontierSettings
from paretoq_engine.frontiers.shipped import shipped_standing
from paretoq_engine.frontiers.standing import Standing
from paretoq_engine.frontiers.verdicts import judged
from paretoq_engine.solvers.effort import Effort
from paretoq_specs.errors import quote

# The verdict that bears out each reason that noise could give.
_BORNE_OUT_BY = {"beaten": "beaten", "worsened": "beaten", "improved": "on_front", "uncovered": "on_front"}


def account_of(
    settings: FrontierSettings,
    candidates: Candidates,
    computed: Computed,
    before: Before,
    aged_out: Collection[str],
    effort: Effort,
) -> dict[str, Any]:
    """Further fields of the generation. `candidates` still have their cases."""
    standing, confidence = computed.standing, settings.confidence
    judgement = judged(settings, candidates, standing.ranks, confidence, effort) if confidence else None
    changes = changes_between(before, standing, [each.id for each in computed.figures.solutions], aged_out, settings)
    for change in changes if judgement else ():
        verdict = judgement and judgement.verdicts.get(change["id"], {}).get("verdict")
        change["beyond_noise"] = _BORNE_OUT_BY.get(change["reason"], verdict) == verdict
    stale = [
        {"id": each["id"], "measured_at": each["measured_at"], "reason": each["stale"]}
        for _, each in standing.candidates.having("stale")
    ]
    return {
        "changes": changes,
        "shipped": settings.shipped and shipped_standing(settings.shipped, settings.names, standing, judgement),
        "confidence": confidence,
        "verdicts": list(judgement.verdicts.values()) if judgement else [],
        "stale": stale,
        # The reader of a source has its own word on zeros.
        "warnings": [
            *_too_old(settings, candidates, aged_out),
            *(() if settings.source else _zeros(settings, standing)),
            *(judgement.warnings if judgement else ()),
        ],
    }


def _too_old(settings: FrontierSettings, candidates: Candidates, aged_out: Collection[str]) -> Iterator[str]:
    """Others age out in the ordinary course."""
    if aged_out and (not candidates or settings.shipped in aged_out):
        who = f"the shipped {quote(settings.shipped)}" if candidates else "every candidate"
        yield f"{who} was measured longer ago than max_age_days ({settings.max_age_days:g}), and so does not count"


def _zeros(settings: FrontierSettings, standing: Standing) -> Iterator[str]:
    table = standing.candidates.table
    for name, column, sign in zip(settings.names, table.columns, table.signs, strict=True):
        if (zeros := outlying_zeros(name, column, sign)) is not None:
            for row in np.flatnonzero(zeros & (standing.ranks == 1))[:1].tolist():
                yield (
                    f"{quote(name)} is 0 for {int(zeros.sum()):,} of {len(zeros):,} candidates, such as "
                    f"{quote(standing.candidates.ids[row])} on the front, and counts as 0"
                )
