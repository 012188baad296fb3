"""policies-combine 1.x."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from paretoq_engine.exact.columns import Doubles
from paretoq_engine.measures.combining.advice import Adviser, Alternative, rounded
from paretoq_engine.measures.combining.held_out import Scored, splits_of
from paretoq_engine.measures.combining.noise import Noise
from paretoq_engine.measures.combining.outcomes import Outcomes
from paretoq_engine.measures.combining.policies import Policy, Routing
from paretoq_engine.measures.combining.search import Searches
from paretoq_engine.solvers.context import SolverContext
from paretoq_engine.tools.policies_combine_request import Request, check, parse
from paretoq_engine.tools.tool import Output, Tool


def run(request: Request, context: SolverContext) -> Output:
    outcomes = request.outcomes()
    noise = Noise(outcomes.units, request.scales(), request.confidence)
    context.report(0.2)
    if request.policy is None:
        output = _searched(request, outcomes, noise, context.part(0.2, 1))
    else:
        output = _applied(request, request.policy, outcomes, noise)
    return output | {
        "cases": outcomes.count,
        "confidence": request.confidence,
        "incomplete": request.incomplete(),
        "adds_up": [name for name, adds_up in zip(request.criteria, request.adds_up, strict=True) if adds_up],
    }


def _applied(request: Request, policy: Policy, outcomes: Outcomes, noise: Noise) -> Output:
    scored = Scored.of(policy, outcomes)
    alternative = Alternative.of(policy, scored, noise, request.goal, is_within_limits=True)
    entry = _entry(request, alternative, outcomes) | {"policy": request.given_policy}
    output = _recommending(entry) | {"alternatives": {policy.kind: entry}}
    if isinstance(policy, Routing) and policy.kind == "route":
        output["unrouted_cases"] = int((~np.isin(outcomes.groups, list(policy.routes))).sum())
    return output


def _searched(request: Request, outcomes: Outcomes, noise: Noise, context: SolverContext) -> Output:
    goal = request.goal
    adviser = Adviser(Searches(outcomes, request.kinds), request.kinds, goal, noise, splits_of(outcomes, request.seed))
    has_curves = not goal.limits and len(goal.order) > 1
    alternatives = adviser.alternatives(context.part(0, 0.4 if has_curves else 1))
    entries = {each.policy.kind: _entry(request, each, outcomes) for each in alternatives}
    recommended = adviser.recommended(alternatives)
    means = outcomes.values.mean(axis=2).T
    output = _recommending(entries[recommended.policy.kind] if recommended else None) | {
        "alternatives": entries,
        "objective": request.criteria[goal.order[0]],
        "candidates": [
            {"id": name, "estimate": _estimate(request, own)}
            for name, own in zip(request.names.candidates, means, strict=True)
        ],
    }
    if has_curves:
        # One that pulls the other way, as a cost does against a score.
        against = min(goal.order[1:], key=lambda at: goal.signs[at] == goal.signs[goal.order[0]])
        curves: dict[str, list[dict[str, Any]]] = {kind: [] for kind in request.kinds}
        for kind, budget, estimate, intervals in adviser.curves(against, context.part(0.4, 1)):
            curves[kind].append({"budget": budget, **_figures(request, estimate, intervals)})
        output |= {"against": request.criteria[against], "curves": curves}
    return output


def _recommending(entry: dict[str, Any] | None) -> Output:
    return {field: entry and entry[field] for field in ("policy", "estimate", "intervals", "misses")}


def _entry(request: Request, alternative: Alternative, outcomes: Outcomes) -> dict[str, Any]:
    names = request.names
    calls = alternative.policy.calls(outcomes)
    misses = [
        {"criterion": request.criteria[limit.criterion], "bound": float(limit.value), "by": rounded(by)}
        for limit, by, _ in alternative.misses
    ]
    return {
        "policy": None if request.policy else names.document_of(alternative.policy),
        **_figures(request, alternative.estimate, alternative.intervals),
        "misses": misses,
        "feasible": alternative.is_feasible,
        "calls": {names.candidates[call.candidate]: rounded(float(call.chances.mean())) for call in calls},
    }


def _figures(request: Request, estimate: Doubles, intervals: Doubles) -> dict[str, Any]:
    by_name = dict(zip(request.criteria, map(_ends, intervals.tolist()), strict=True))
    return {"estimate": _estimate(request, estimate), "intervals": by_name}


def _estimate(request: Request, means: Doubles) -> dict[str, float]:
    return dict(zip(request.criteria, map(rounded, means.tolist()), strict=True))


def _ends(interval: Sequence[float]) -> list[float | None]:
    return [rounded(end) if math.isfinite(end) else None for end in interval]


TOOL = Tool("policies-combine", "1.0.0", parse, run, check)
