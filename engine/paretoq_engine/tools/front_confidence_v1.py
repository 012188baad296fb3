"""front-confidence 1.x."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from paretoq_engine.exact.aggregates import codes_of, distinct_codes, paired_codes
from paretoq_engine.exact.columns import Ints
from paretoq_engine.exact.meanings import scale_of
from paretoq_engine.exact.numbers import integer, nearest_double
from paretoq_engine.measures.confidence import MOST_CANDIDATES, MOST_PAIRED, Evidence
from paretoq_engine.measures.criteria import Epsilon
from paretoq_engine.measures.gaps import has_shared_cases, missing_results
from paretoq_engine.measures.trials import Design, Measured, uneven_cases_warnings
from paretoq_engine.solvers.context import SolverContext
from paretoq_engine.solvers.noise.samples import FEWEST_UNITS
from paretoq_engine.solvers.noise.verdicts import Verdict
from paretoq_engine.tools.submission import Rows, Submission
from paretoq_engine.tools.tool import Output, Tool
from paretoq_specs.errors import InvalidInput, LimitExceeded, quote, suggestion

_LARGEST = 1e290


@dataclass(frozen=True)
class Request:
    rows: Rows
    listed: list[dict[str, Any]]
    ids: list[str | int]
    design: Design
    clustered: bool
    confidence: float
    epsilon: list[Epsilon]
    seed: int
    baseline: int | None
    ignores_missing: bool

    def applicable(self, criterion: int) -> Ints:
        return np.delete(np.arange(self.rows.summary.rows), self.rows_under(criterion, "inapplicable"))

    def present(self, criterion: int) -> Ints:
        return np.setdiff1d(self.applicable(criterion), self.rows_under(criterion, "missing"))

    def rows_under(self, criterion: int, field: str) -> list[int]:
        return list(map(int, self.listed[criterion].get(field, ())))


def parse(submission: Submission) -> Request:
    request = results_of(submission)
    epsilon = request.rows.criteria.epsilon(submission.document.get("epsilon", 0), submission.limits)
    return replace(request, epsilon=epsilon or [])


def results_of(submission: Submission) -> Request:
    """All but the epsilon."""
    rows = submission.rows()
    document = submission.document
    count = rows.summary.rows
    codes = {}
    for name in sorted(document.keys() & {"candidates", "cases", "clusters"}):
        given = len(document[name])
        if given != count:
            raise InvalidInput.at(f"/{name}", f"there are {given:,} labels for {count:,} rows; give one a row")
        codes[name] = codes_of(document[name])
    owners, ids = codes["candidates"]
    cases, clusters = (codes[name][0] if name in codes else None for name in ("cases", "clusters"))
    if cases is not None and clusters is not None:
        _, first_rows = np.unique(cases, return_index=True)
        in_another_cluster = clusters != clusters[first_rows][cases]
        if in_another_cluster.any():
            row = int(in_another_cluster.argmax())
            message = f"the case {quote(document['cases'][row])} is in two clusters; give each case its own label"
            raise InvalidInput.at(f"/clusters/{row}", message)
    units = next((each for each in (clusters, cases) if each is not None), np.arange(count))
    baseline = document.get("baseline")
    if baseline is not None and baseline not in ids:
        known = suggestion(str(baseline), list(map(str, ids)))
        raise InvalidInput.at("/baseline", f"there is no candidate {quote(baseline)}; {known}")
    return Request(
        rows=rows,
        listed=document["criteria"],
        ids=ids,
        design=Design(owners, cases, units),
        clustered=clusters is not None,
        confidence=document.get("confidence", 0.95),
        epsilon=[Epsilon()] * len(rows.criteria),
        seed=integer(document.get("seed", 0)),
        baseline=None if baseline is None else ids.index(baseline),
        ignores_missing=document.get("missing") == "ignore",
    )


def check(request: Request) -> None:
    size = len(request.ids)
    design = request.design
    if size > MOST_CANDIDATES:
        raise LimitExceeded.at("/candidates", f"there are {size:,} candidates; the limit is {MOST_CANDIDATES}")
    shared = int((np.bincount(design.units) > 1).sum())
    if not request.ignores_missing and design.cases is not None and has_shared_cases(design):
        shared = int(design.cases.max()) + 1  # each is due from every candidate
    if size * shared > MOST_PAIRED:
        message = f"there are {size} candidates and {shared:,} shared cases; their product may be {MOST_PAIRED:,}"
        raise LimitExceeded.at("/cases", message)
    for at, criterion in enumerate(request.listed):
        if max(map(abs, request.rows.summary.bounds[at])) > _LARGEST:
            raise LimitExceeded.at(f"/criteria/{at}", f"it has a value beyond {_LARGEST}; use a larger unit")
        for field in ("missing", "inapplicable"):
            if max(request.rows_under(at, field), default=0) >= len(design.owners):
                raise InvalidInput.at(f"/criteria/{at}/{field}", f"the last row is {len(design.owners) - 1}")
        low, high = criterion.get("scale") or (0, 1)
        if not -_LARGEST < low < high < _LARGEST:
            raise InvalidInput.at(f"/criteria/{at}/scale", "give the least that a result can be, and then the most")
        counts = np.bincount(design.owners[request.present(at)], minlength=size)
        if not counts.all():
            lacking = quote(request.ids[counts.argmin()])
            raise InvalidInput.at(f"/criteria/{at}/missing", f"{lacking} has no value left; leave its rows out")


def measured(request: Request) -> list[Measured]:
    table = request.rows.table
    design = request.design
    found = []
    for at, given in enumerate(request.listed):
        rows = request.present(at)
        column = table.columns[at].take(rows)
        scale = given["scale"] if "scale" in given else scale_of(given.get("name", ""), table.signs[at], column.doubles)
        if scale is not None:  # a weighted result may lie past the end
            scale = min(scale[0], float(column.doubles.min())), max(scale[1], float(column.doubles.max()))
        gaps = None if request.ignores_missing else missing_results(design, rows, request.applicable(at))
        how = given.get("aggregate", "mean")
        found.append(Measured(column, design.take(rows), table.signs[at], how, scale, given.get("constant"), gaps))
    return found


def run(request: Request, context: SolverContext) -> Output:
    criteria = measured(request)
    design = request.design
    labels = request.rows.criteria.label
    evidence = Evidence(criteria, request.epsilon, 1 - request.confidence, context.part(0, 0.4))
    counts = design.distinct(design.cases).tolist()
    intervals = evidence.intervals()
    units = [each.design.distinct(each.design.units).tolist() for each in criteria]
    shares = evidence.front_shares(request.seed, context.part(0.4, 1)).tolist()
    differences = None if request.baseline is None else evidence.differences(request.baseline)
    unseen = evidence.largest_unseen(request.baseline)
    candidates = []
    for at, verdict in enumerate(evidence.verdicts()):
        decided = verdict.is_decided
        rival = verdict.rival
        entry = {
            "id": request.ids[at],
            "count": counts[at],
            "estimates": [nearest_double(each.estimates[at]) for each in criteria],
            "intervals": intervals[at],
            "verdict": _word_for(verdict),
            "beaten_by": request.ids[rival] if decided and verdict.beaten else None,
            "front_share": shares[at],
            "largest_unseen": unseen[at],
        }
        if not decided:
            fewest = min(units[verdict.criterion][at], units[verdict.criterion][rival])
            entry["reason"] = _reason(request, at, verdict, criteria[verdict.criterion], fewest)
            entry["open"] = {
                "against": request.ids[rival],
                "criterion": labels(verdict.criterion),
                "more_cases": _more(min(counts[at], counts[rival]), verdict.growth),
            }
        if differences and at != request.baseline:
            entry["differences"] = differences[at]
        candidates.append(entry)
    warnings = uneven_cases_warnings(design, request.ids)
    return {"candidates": candidates, **about(request, criteria), "warnings": warnings}


def about(request: Request, criteria: list[Measured]) -> Output:
    """What the answer took the results to be."""
    design = request.design
    return {
        "confidence": request.confidence,
        "paired": len(distinct_codes(paired_codes(design.owners, design.units))) > design.units.max() + 1,
        "clustered": request.clustered,
        "constant": [request.rows.criteria.label(at) for at, each in enumerate(criteria) if each.constant],
    }


def _more(count: int, growth: float) -> int | None:
    return None if math.isinf(growth) else int(float(f"{math.ceil(count * (growth - 1)):.2g}"))


def _reason(request: Request, one: int, verdict: Verdict, criterion: Measured, fewest: int) -> str:
    label = request.rows.criteria.label(verdict.criterion)
    name = label if isinstance(label, str) else f"criterion {label}"
    rival = quote(request.ids[verdict.rival])
    if criterion.how in ("min", "max", "p0", "p100"):
        return f"no sample bounds a minimum or maximum, so {name} cannot be compared with {rival}; use a percentile"
    if fewest < 2 * FEWEST_UNITS:
        return f"too few {'clusters' if request.clustered else 'cases'} ({fewest}) to compare {name} with {rival}"
    missing = 0 if criterion.gaps is None else int(np.isin(criterion.gaps.owners, (one, verdict.rival)).sum())
    if missing:
        return f"the data cannot tell its {name} from that of {rival}, with {missing:,} of their results missing"
    return f"the data cannot tell its {name} from that of {rival}"


def _word_for(verdict: Verdict) -> str:
    if not verdict.is_decided:
        return "undecided"
    return "beaten" if verdict.beaten else "on_front"


TOOL = Tool("front-confidence", "1.0.0", parse, run, check)
