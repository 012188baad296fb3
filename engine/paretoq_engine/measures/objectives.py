"""From a candidate's raw runs to its objectives, in exact arithmetic up to the one square root."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from paretoq_engine.exact.aggregates import percentile, share_of
from paretoq_engine.exact.numbers import exact
from paretoq_engine.measures.criteria import check_unique
from paretoq_specs.errors import InvalidInput, pointer_to, quote

STANDARD = [
    {"name": "accuracy", "direction": "maximize"},
    {"name": "latency", "direction": "minimize"},
    {"name": "cost", "direction": "minimize"},
    {"name": "robustness", "direction": "maximize"},
]

Runs = Sequence[Mapping[str, Any]]
Custom = Sequence[Mapping[str, Any]]


def check_custom(custom: Custom) -> None:
    check_unique([objective["name"] for objective in custom], "/custom", "name")
    for at, objective in enumerate(custom):
        if any(objective["name"] == standard["name"] for standard in STANDARD):
            message = f"{quote(objective['name'])} is a standard objective; choose another name"
            raise InvalidInput.at(f"/custom/{at}/name", message)


def check_runs(candidate: Mapping[str, Any], price: float | None, custom: Custom, pointer: str) -> None:
    name = quote(candidate["id"])
    if not candidate["runs"]:
        raise InvalidInput.at(f"{pointer}/runs", f"candidate {name} has no runs; add one or leave the candidate out")
    if candidate.get("cost_per_1k_tokens", price) is None:
        message = f"candidate {name} has no price; give cost_per_1k_tokens here or for all candidates"
        raise InvalidInput.at(f"{pointer}/cost_per_1k_tokens", message)
    for objective in custom:
        metric = objective.get("metric", objective["name"])
        for at, run in enumerate(candidate["runs"]):
            if _metric(run, metric) is None:
                message = f"run {at} of candidate {name} lacks {quote(metric)}, which {quote(objective['name'])} needs"
                raise InvalidInput.at(pointer + pointer_to("runs", at, "metrics", metric), message)


def total_cost(candidate: Mapping[str, Any], price: float | None) -> Fraction:
    tokens = sum(int(run["prompt_tokens"]) + int(run["completion_tokens"]) for run in candidate["runs"])
    return tokens * exact(candidate.get("cost_per_1k_tokens", price)) / 1000


def evaluate(candidate: Mapping[str, Any], price: float | None, custom: Custom) -> dict[str, Fraction]:
    """The objectives of a candidate that passed `check_runs`."""
    runs: Runs = candidate["runs"]
    scores = [exact(run["quality_score"]) for run in runs]
    variance = _mean([score * score for score in scores]) - _mean(scores) ** 2
    objectives = {
        "accuracy": Fraction(sum(run["success"] for run in runs), len(runs)),
        "latency": _mean([exact(run["duration_ms"]) for run in runs]) / 1000,
        "cost": total_cost(candidate, price) / len(runs),
        "robustness": exact(float(1 - _root(min(variance, Fraction(1))))),
    }
    for objective in custom:
        values = [exact(_metric(run, objective.get("metric", objective["name"]))) for run in runs]
        objectives[objective["name"]] = _aggregate(values, objective.get("aggregate", "mean"))
    return objectives


def _metric(run: Mapping[str, Any], name: str) -> Any:
    return run.get("metrics", {}).get(name, None if name == "metrics" else run.get(name))


def _mean(values: Sequence[Fraction]) -> Fraction:
    return sum(values, Fraction(0)) / len(values)


def _root(value: Fraction) -> Fraction:
    return Fraction(math.isqrt(value.numerator * 10**80 // value.denominator), 10**40)


def _aggregate(values: list[Fraction], how: str) -> Fraction:
    share = share_of(how)
    if share is None:
        return _mean(values) * (len(values) if how == "sum" else 1)
    return percentile(sorted(values), share, Fraction)
