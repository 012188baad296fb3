"""candidates-check 1.x. It reads its results as front-confidence does."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from paretoq_engine.exact.meanings import scale_of
from paretoq_engine.exact.numbers import nearest_double
from paretoq_engine.measures.confidence import Evidence
from paretoq_engine.measures.gate import Allowance, Estimate, Requirement, ends_of, flipped_cases, overall
from paretoq_engine.measures.trials import uneven_cases_warnings
from paretoq_engine.solvers.context import SolverContext
from paretoq_engine.tools import front_confidence_v1 as confidence
from paretoq_engine.tools.submission import Submission
from paretoq_engine.tools.tool import Output, Tool
from paretoq_specs.errors import InvalidInput, LimitExceeded, quote, suggestion

_LARGEST_ALLOWANCE = 10**100
_LEAST_RISK = 0.000001
_MOST_RISK = 0.5


@dataclass(frozen=True)
class Request:
    """`results` has the two candidates, and `case_labels` names its cases by their numbers."""

    results: confidence.Request
    baseline: int
    allowances: list[Allowance]
    case_labels: list[str | int]

    @property
    def challenger(self) -> int:
        return 1 - self.baseline


def parse(submission: Submission) -> Request:
    document = submission.document
    results = confidence.results_of(submission)
    _check_candidates(results.ids, document)
    if results.design.cases is None and results.rows.summary.rows == 2:
        results = replace(results, listed=[{"constant": True, **each} for each in results.listed])
    epsilons = results.rows.criteria.epsilon(document.get("epsilon", 0), submission.limits, allows_any_share=True)
    allowances = [Allowance(each.share or each.amount, is_share=each.share > 0) for each in epsilons or ()]
    baseline = results.ids.index(document["baseline"])
    return Request(results, baseline, allowances, list(dict.fromkeys(document.get("cases", ()))))


def _check_candidates(ids: list[str | int], document: dict[str, Any]) -> None:
    challenger = document["challenger"]
    if challenger not in ids:
        known = suggestion(str(challenger), list(map(str, ids)))
        raise InvalidInput.at("/challenger", f"there is no candidate {quote(challenger)}; {known}")
    if challenger == document["baseline"]:
        raise InvalidInput.at("/challenger", "it is the baseline; name two different candidates")
    for other in ids:
        if other not in (document["baseline"], challenger):
            pointer = f"/candidates/{document['candidates'].index(other)}"
            raise InvalidInput.at(pointer, f"{quote(other)} is neither baseline nor challenger; leave its rows out")


def _check(request: Request) -> None:
    results = request.results
    confidence.check(results)
    criteria = results.rows.criteria
    for at, (given, allowance) in enumerate(zip(results.listed, request.allowances, strict=True)):
        if allowance.size >= _LARGEST_ALLOWANCE:
            raise LimitExceeded.at("/epsilon", f"it is over {_LARGEST_ALLOWANCE:.0e}; use a larger unit")
        extremes = np.array(list(map(nearest_double, results.rows.summary.bounds[at])))
        scale = given.get("scale", scale_of(given.get("name", ""), criteria.signs[at], extremes))
        if allowance.is_share:
            allows_anything = criteria.signs[at] < 0 and allowance.size >= 1
        else:
            is_sum = given.get("aggregate") == "sum"
            allows_anything = scale is not None and not is_sum and allowance.size >= scale[1] - scale[0]
        if allows_anything:
            whole = f"the whole scale of the criterion {quote(criteria.label(at))}"
            raise InvalidInput.at("/epsilon", f"it spans {whole}, so that no loss would count; give a smaller one")


def run(request: Request, context: SolverContext) -> Output:
    results = request.results
    criteria = confidence.measured(results)
    evidence = Evidence(criteria, results.epsilon, _risk(request), context)
    changes = evidence.differences(request.baseline)[request.challenger]
    baselines = evidence.intervals()[request.baseline]
    unseen = evidence.largest_unseen(request.baseline)[request.challenger]
    count = int(results.design.distinct(results.design.cases)[request.challenger])
    labels = results.rows.criteria.label
    entries = []
    for at, each in enumerate(criteria):
        before = each.estimates[request.baseline]
        after = each.estimates[request.challenger]
        estimate = Estimate(before, after)
        if not each.constant:
            missing = 0 if each.gaps is None else len(each.gaps.owners)
            estimate = Estimate(before, after, ends_of(changes[at]), ends_of(baselines[at]), count, missing, unseen[at])
        entry = Requirement(labels(at), each.sign, request.allowances[at], each.scale).judged(estimate)
        flipped = flipped_cases(each, request.baseline)
        if flipped:
            entry["flipped"] = {way: [request.case_labels[case] for case in cases] for way, cases in flipped.items()}
        entries.append(entry)
    return {
        "verdict": overall([entry["verdict"] for entry in entries]),
        "criteria": entries,
        **confidence.about(results, criteria),
        "warnings": uneven_cases_warnings(results.design, results.ids),
    }


def _risk(request: Request) -> float:
    """Only one end of each interval can mislead. An allowance that is a share rests on the baseline's interval too."""
    ends_that_matter = 2 if any(each.is_share for each in request.allowances) else 1
    return float(np.clip((1 - request.results.confidence) * 2 / ends_that_matter, _LEAST_RISK, _MOST_RISK))


TOOL = Tool("candidates-check", "1.0.0", parse, run, _check)
