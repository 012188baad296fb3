"""objectives-evaluate 1.x."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from paretoq_engine.measures import objectives, sizes
from paretoq_engine.measures.criteria import Criteria, check_unique
from paretoq_engine.measures.fitness import FitnessScale
from paretoq_engine.solvers.context import SolverContext
from paretoq_engine.tools.submission import Submission
from paretoq_engine.tools.tool import Output, Tool
from paretoq_specs.limits import ACCEPTED


@dataclass(frozen=True)
class Request:
    candidates: list[dict[str, Any]]
    price: float | None
    custom: objectives.Custom
    criteria: Criteria
    weights: list[Fraction]


def parse(submission: Submission) -> Request:
    document = submission.document
    custom = document.get("custom", [])
    objectives.check_custom(custom)
    criteria = Criteria.parse(objectives.STANDARD + custom, ACCEPTED)
    weights = criteria.weights(document.get("weights"), submission.limits)
    return Request(document["candidates"], document.get("cost_per_1k_tokens"), custom, criteria, weights)


def _check(request: Request) -> None:
    check_unique([candidate["id"] for candidate in request.candidates], "/candidates", "id")
    for at, candidate in enumerate(request.candidates):
        objectives.check_runs(candidate, request.price, request.custom, f"/candidates/{at}")


def is_short(request: Request) -> bool:
    # Each objective is read from every run, and then scaled for every candidate at about four times that cost.
    work = sum(len(candidate["runs"]) + 4 for candidate in request.candidates) * len(request.criteria)
    return work <= sizes.SMALL_CELLS


def run(request: Request, context: SolverContext) -> Output:
    candidates = request.candidates
    names = list(map(str, request.criteria.names))
    if not candidates:
        return {"candidates": []}
    found = context.map(lambda candidate: objectives.evaluate(candidate, request.price, request.custom), candidates)
    rows = [[values[name] for name in names] for values in found]
    bounds = [(min(column), max(column)) for column in zip(*rows, strict=True)]
    scale = FitnessScale(request.criteria.signs, bounds, request.weights)
    return {
        "candidates": [
            {
                "id": candidate["id"],
                "objectives": dict(zip(names, map(float, row), strict=True)),
                **scale.shown(names, row)._asdict(),
                "total_cost": float(objectives.total_cost(candidate, request.price)),
            }
            for candidate, row in zip(candidates, rows, strict=True)
        ]
    }


TOOL = Tool("objectives-evaluate", "1.0.0", parse, run, _check, is_short)
