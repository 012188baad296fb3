"""The input of policies-combine 1.x: reading it, and refusing what could not be answered."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from paretoq_engine.exact.aggregates import codes_of
from paretoq_engine.exact.columns import Flags, Ints
from paretoq_engine.exact.meanings import Range, adds_up_by_name, scale_of
from paretoq_engine.exact.numbers import integer
from paretoq_engine.measures.combining.documents import Names
from paretoq_engine.measures.combining.missing import Gaps
from paretoq_engine.measures.combining.outcomes import Outcomes, Runs, outcomes_of
from paretoq_engine.measures.combining.policies import Cascade, Kind, Policy
from paretoq_engine.measures.confidence import MOST_CANDIDATES
from paretoq_engine.measures.constraints import bounds_of
from paretoq_engine.solvers.combining.goals import Goal, Limit
from paretoq_engine.tools.submission import Rows, Submission
from paretoq_specs.errors import InvalidInput, LimitExceeded, quote
from paretoq_specs.policies import check_policy

_MOST_RESULTS = 5_000_000
_MOST_GROUPS = 1000
# The candidates cubed, times the criteria.
_MOST_CASCADE_FIGURES = 4_000_000
_LARGEST = 10**90


@dataclass(frozen=True, eq=False)
class Request:
    """`groups` and `units` are by case, and `is_empty` is by criterion and row. With a `given_policy`, it is scored."""

    rows: Rows
    listed: list[dict[str, Any]]
    names: Names
    case_names: list[str]
    owners: Ints
    cases: Ints
    groups: Ints
    units: Ints
    escalates: Flags
    is_empty: Flags
    is_untested: Flags
    goal: Goal
    # By criterion: whether a cascade adds up its steps' results, or has only the last one's.
    adds_up: list[bool]
    missing: str | None
    confidence: float
    seed: int
    given_policy: dict[str, Any] | None

    @property
    def criteria(self) -> list[str]:
        return [each["name"] for each in self.listed]

    @property
    def kinds(self) -> list[Kind]:
        kinds: list[Kind] = ["single", "mixture"]
        if self.names.route_by is not None:
            kinds.append("route")
        if self.names.escalate_if is not None:
            kinds.append("cascade")
        return kinds

    @cached_property
    def policy(self) -> Policy | None:
        return None if self.given_policy is None else self.names.policy_of(self.given_policy)

    def scales(self) -> list[Range | None]:
        """What one case's result can be. One that adds up can pass the scale of a single step."""
        scales = []
        for at, (given, column) in enumerate(zip(self.listed, self.rows.table.columns, strict=True)):
            usual = scale_of(given["name"], self.goal.signs[at], column.doubles[~self.is_empty[at]])
            scale = given.get("scale", usual)
            scales.append(None if scale is None or self.adds_up[at] else (scale[0], scale[1]))
        return scales

    @property
    def _gaps(self) -> Gaps:
        """Without the values, which a request that is only being checked may not have at hand."""
        is_untested = self.is_untested
        if isinstance(self.policy, Cascade):  # nothing follows its last step
            is_untested = is_untested & (self.owners != self.policy.steps[-1])
        shape = len(self.names.candidates), len(self.case_names)
        return Gaps(Runs([], self.owners, self.cases, self.escalates), self.is_empty, is_untested, shape)

    @cached_property
    def _is_lacking(self) -> Flags:
        """By candidate and case. A search needs every result, and a policy only those of the calls that it makes."""
        gaps = self._gaps
        is_lacking = gaps.is_lacking()
        if self.policy is None:
            return is_lacking
        is_called = np.zeros_like(is_lacking)
        for call in self.policy.calls(self._outcomes_of(gaps.runs)):
            is_called[call.candidate] = call.chances > 0
        return is_lacking & is_called

    def incomplete(self) -> dict[str, Any] | None:
        by_candidate = self._is_lacking.sum(axis=1)
        if not by_candidate.any():
            return None
        candidate = int(by_candidate.argmax())
        return {
            "cases": int(self._is_lacking.any(axis=0).sum()),
            "candidate": self.names.candidates[candidate],
            "case": self.case_names[self._is_lacking[candidate].argmax()],
        }

    @property
    def is_used(self) -> Flags:
        """By case."""
        return np.asarray(~self._is_lacking.any(axis=0) | (self.missing == "worst"))

    def outcomes(self) -> Outcomes:
        gaps = self._gaps
        gaps = replace(gaps, runs=replace(gaps.runs, columns=self.rows.table.columns))
        runs = gaps.filled_with_worst(self.goal.signs) if self.missing == "worst" else gaps.runs
        return self._outcomes_of(runs).on(self.is_used)

    def _outcomes_of(self, runs: Runs) -> Outcomes:
        return outcomes_of(runs, len(self.names.candidates), self.groups, self.units, self.adds_up)


def parse(submission: Submission) -> Request:
    rows = submission.rows()
    document = submission.document
    count = rows.summary.rows
    owners, candidates = codes_of(_labels(document["candidates"], "/candidates", count))
    cases, case_names = _sorted_codes(_labels(document["cases"], "/cases", count))
    route_by = document.get("route_by", {})
    escalate_if = document.get("escalate_if", {})

    def by_case(labels: Sequence[Any], pointer: str, rule: str) -> tuple[Ints, list[str]]:
        codes, names = _sorted_codes(_labels(labels, pointer, count))
        of_cases = codes[np.unique(cases, return_index=True)[1]]
        differs = codes != of_cases[cases]
        if differs.any():
            row = int(differs.argmax())
            both = f"{quote(names[of_cases[cases[row]]])} and {quote(names[codes[row]])}"
            raise InvalidInput.at(f"{pointer}/{row}", f"the case {quote(case_names[cases[row]])} has {both}; {rule}")
        return of_cases, names

    groups: Ints = np.zeros(len(case_names), np.int64)
    group_names: list[str] = []
    if route_by:
        rule = "route by what is known before the call, and so is the same for every candidate"
        groups, group_names = by_case(route_by["values"], "/route_by/values", rule)
    units: Ints = np.arange(len(case_names))
    if "clusters" in document:
        clusters, _ = by_case(document["clusters"], "/clusters", "give each case a label of its own")
        units, _ = codes_of(clusters.tolist())  # by their first cases, so that their labels change no fold
    listed = document["criteria"]
    is_empty = [_flags(each.get("missing", ()), f"/criteria/{at}/missing", count) for at, each in enumerate(listed)]
    limits = [Limit(*bound) for bound in bounds_of(document.get("constraints", []), rows.criteria, submission.limits)]
    return Request(
        rows=rows,
        listed=listed,
        names=Names(candidates, group_names, route_by.get("name"), escalate_if.get("test")),
        case_names=case_names,
        owners=owners,
        cases=cases,
        groups=groups,
        units=units,
        escalates=_flags(escalate_if.get("rows", ()), "/escalate_if/rows", count),
        is_empty=np.array(is_empty),
        is_untested=_flags(escalate_if.get("missing", ()), "/escalate_if/missing", count),
        goal=_goal(rows.criteria.signs, limits),
        adds_up=_adding_up(listed, rows.criteria.signs) if escalate_if else [False] * len(listed),
        missing=document.get("missing"),
        confidence=document.get("confidence", 0.95),
        seed=integer(document.get("seed", 0)),
        given_policy=document.get("policy"),
    )


def _labels(given: Sequence[Any], pointer: str, count: int) -> list[str]:
    if len(given) != count:
        raise InvalidInput.at(pointer, f"there are {len(given):,} labels for {count:,} rows; give one a row")
    return [label if isinstance(label, str) else str(integer(label)) for label in given]


def _sorted_codes(labels: Sequence[str]) -> tuple[Ints, list[str]]:
    """Numbered by name, so that the folds do not depend on the order of the rows."""
    codes, names = codes_of(labels)
    order = sorted(range(len(names)), key=names.__getitem__)
    return np.argsort(order)[codes], [names[at] for at in order]


def _flags(rows: Sequence[Any], pointer: str, count: int) -> Flags:
    if max(rows, default=-1) >= count:
        raise InvalidInput.at(pointer, f"there are only {count:,} rows")
    flags = np.zeros(count, np.bool_)
    flags[np.array(rows, np.int64)] = True
    return flags


def _adding_up(listed: Sequence[dict[str, Any]], signs: Sequence[int]) -> list[bool]:
    found = []
    for at, (given, sign) in enumerate(zip(listed, signs, strict=True)):
        adds_up = given.get("adds_up", adds_up_by_name(given["name"], sign))
        if adds_up is None:
            message = f"say whether {quote(given['name'])} adds up over a cascade's steps, as a cost does"
            raise InvalidInput.at(f"/criteria/{at}/adds_up", message)
        found.append(adds_up)
    return found


def _goal(signs: list[int], limits: Sequence[Limit]) -> Goal:
    """A criterion with a bound is provided for, so the others come first. Of those, the maximised ones do."""
    bounded = {limit.criterion for limit in limits if limit.side == signs[limit.criterion]}
    return Goal(signs, sorted(range(len(signs)), key=lambda at: (at in bounded, signs[at])), limits)


def check(request: Request) -> None:
    _check_sizes(request)
    for at, given in enumerate(request.listed):
        if max(map(abs, request.rows.summary.bounds[at])) > _LARGEST:
            raise LimitExceeded.at(f"/criteria/{at}", f"it has a value beyond {_LARGEST:.0e}; use a larger unit")
        low, high = given.get("scale") or (0, 1)
        if not -_LARGEST < low < high < _LARGEST:
            raise InvalidInput.at(f"/criteria/{at}/scale", "give the least that a result can be, and then the most")
        if request.is_empty[at].all():
            raise InvalidInput.at(f"/criteria/{at}/missing", "every result is missing")
    if any(limit.value and not 1 / _LARGEST < abs(limit.value) < _LARGEST for limit in request.goal.limits):
        raise LimitExceeded.at("/constraints", f"a bound is over {_LARGEST:.0e}, or as close to 0; use another unit")
    if request.given_policy is not None:
        _check_given_policy(request, request.given_policy)
    _check_cases(request)


def _check_sizes(request: Request) -> None:
    size = len(request.names.candidates)
    width = len(request.listed)
    if not size:
        raise InvalidInput.at("/rows", "there are no results; give a row for each candidate and case")
    if size > MOST_CANDIDATES:
        raise LimitExceeded.at("/candidates", f"there are {size:,} candidates; the limit is {MOST_CANDIDATES}")
    if size * len(request.case_names) * width > _MOST_RESULTS:
        counted = f"{size} candidates, {len(request.case_names):,} cases and {width} criteria"
        raise LimitExceeded.at("/cases", f"there are {counted}; their product may be {_MOST_RESULTS:,}")
    if request.given_policy is not None:
        return
    if len(request.names.groups) > _MOST_GROUPS:
        message = f"it has {len(request.names.groups):,} different values; route by one with {_MOST_GROUPS:,} at most"
        raise LimitExceeded.at("/route_by", message)
    if "cascade" in request.kinds and size**3 * width > _MOST_CASCADE_FIGURES:
        most = int((_MOST_CASCADE_FIGURES / width) ** (1 / 3) + 1e-9)
        raise LimitExceeded.at("/escalate_if", f"there are {size} candidates; keep at most {most} for a cascade")


def _check_given_policy(request: Request, policy: dict[str, Any]) -> None:
    check_policy(policy, "/policy")
    for field, given in (("route_by", request.names.route_by), ("escalate_if", request.names.escalate_if)):
        if policy.get(field) != given:
            advice = f"give that of the policy, {quote(policy[field])}" if field in policy else "the policy has none"
            raise InvalidInput.at(f"/{field}", advice)


def _check_cases(request: Request) -> None:
    incomplete = request.incomplete()
    lacks = incomplete and f"{quote(incomplete['candidate'])} lacks a result for the case {quote(incomplete['case'])}"
    if lacks and request.missing is None:
        raise InvalidInput.at("/missing", f'{lacks}; give "shared" or "worst"')
    fewest = 2 if request.policy is None else 1
    if len(np.unique(request.units[request.is_used])) >= fewest:
        return
    if not request.is_used.all():
        raise InvalidInput.at("/missing", f'{lacks}, and too few cases have all results; run more, or give "worst"')
    raise InvalidInput.at("", "there is only one case or cluster, so none can be held out; run more")
