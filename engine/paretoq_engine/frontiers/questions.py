"""Questions about a frontier's candidates, as inputs of the tools that answer them."""

import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from paretoq_engine.exact.meanings import adds_up_by_name, scale_of
from paretoq_engine.exact.numbers import as_cell, exact, nearest_double
from paretoq_engine.frontiers.candidates import ID_SCHEMA, Candidates, StoredCandidate
from paretoq_engine.frontiers.cases import Cases, aggregate_of, paired_labels, present, row_count
from paretoq_engine.frontiers.settings import BY_NAME, DEFAULT_CONFIDENCE, FrontierSettings
from paretoq_engine.measures.criteria import number
from paretoq_specs.errors import InvalidInput, quote
from paretoq_specs.limits import ACCEPTED
from paretoq_specs.schemas import record

Document = dict[str, Any]

_TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_MOST_DIFFERING = 100
_NAME = {"type": "string", "minLength": 1, "maxLength": 200}
SCHEMAS = {
    "check": record(["baseline", "challenger"], baseline=ID_SCHEMA, challenger=ID_SCHEMA, epsilon=BY_NAME),
    "combine": record(
        [],
        at_most=BY_NAME,
        at_least=BY_NAME,
        route_by_cluster={"type": "boolean"},
        escalate_if=record(
            ["criterion", "test", "value"],
            criterion=_NAME,
            test={"type": "string", "enum": list(_TESTS)},
            value={"type": ["number", "string"]},
        ),
        adds_up={"type": "array", "maxItems": 100, "items": _NAME},
        missing={"type": "string", "enum": ["shared", "worst"]},
    ),
}


@dataclass(frozen=True)
class Questions:
    settings: FrontierSettings
    candidates: Candidates

    @cached_property
    def _cases(self) -> dict[str, Cases]:
        return {each["id"]: each["cases"] for _, each in self.candidates.having("cases")}

    def check_input(self, asked: Mapping[str, Any]) -> Document:
        """For candidates-check. With no `epsilon`, the loss allowed is the frontier's."""
        ids = [asked["baseline"], asked["challenger"]]
        sides = list(map(self._candidate, ids))
        epsilon = asked.get("epsilon", self.settings.document.get("epsilon", 0))
        given = {"baseline": ids[0], "challenger": ids[1], "epsilon": epsilon, "confidence": self._confidence}
        if not any("cases" in each for each in sides):
            rows = [[each["values"][name] for name in self.settings.names] for each in sides]
            criteria = [each | {"scale": None} for each in self.settings.document["criteria"]]
            return given | {"criteria": criteria, "rows": rows, "candidates": ids}
        document = self._by_case(ids)
        for criterion in document["criteria"]:
            criterion["aggregate"] = self._aggregate(criterion["name"], ids)
        return given | document

    def differing_cases(self, asked: Mapping[str, Any]) -> Document | None:
        """By criterion: how many shared cases got worse and better, and those that differ most."""
        sides = [self._cases.get(asked[role]) for role in ("baseline", "challenger")]
        old, new = sides
        if old is None or new is None or "ids" not in old or "ids" not in new:
            return None
        old_labels, new_labels = paired_labels(old, new)
        shown = _case_names([*old_labels, *new_labels])
        found = {}
        for name, sign in zip(self.settings.names, self.settings.criteria.signs, strict=True):
            before = _means(old_labels, old["results"][name])
            after = _means(new_labels, new["results"][name])
            losses = {case: sign * (after[case] - before[case]) for case in before if case in after}
            differing = sorted((case for case in losses if losses[case]), key=lambda case: -abs(losses[case]))
            worse = [case for case in differing if losses[case] > 0]
            better = [case for case in differing if losses[case] < 0]
            found[name] = {"shared": len(losses)} | {
                way: {
                    "count": len(cases),
                    "cases": [
                        {"case": shown[case], "baseline": as_cell(before[case]), "challenger": as_cell(after[case])}
                        for case in cases[:_MOST_DIFFERING]
                    ],
                }
                for way, cases in (("worse", worse), ("better", better))
            }
        return found

    def combine_input(self, asked: Mapping[str, Any]) -> Document:
        """For policies-combine."""
        ids = self.candidates.ids
        if not ids:
            raise InvalidInput("the frontier has no candidates")
        document = self._by_case(ids)
        if "cases" not in document:
            raise InvalidInput("combining needs to know which results are of the same case; give the cases their ids")
        for criterion, sign in zip(document["criteria"], self.settings.criteria.signs, strict=True):
            name = criterion["name"]
            if self._aggregate(name, ids) != "mean":
                raise InvalidInput(f"combining compares plain means over the cases, and {quote(name)} is not one")
            adds_up = name in asked["adds_up"] if "adds_up" in asked else adds_up_by_name(name, sign)
            if adds_up is not None:
                criterion["adds_up"] = adds_up
        bounds = [("max", asked.get("at_most", {})), ("min", asked.get("at_least", {}))]
        document["constraints"] = [
            {"criterion": name, end: value} for end, own in bounds for name, value in own.items()
        ]
        if asked.get("route_by_cluster"):
            document["route_by"] = self._route_by(document.pop("clusters", None))
        if "escalate_if" in asked:
            document["escalate_if"] = self._escalations(document, **asked["escalate_if"])
        if "missing" in asked:
            document["missing"] = asked["missing"]
        return document | {"confidence": self._confidence}

    @property
    def _confidence(self) -> float:
        return self.settings.judged_at or DEFAULT_CONFIDENCE

    def _candidate(self, id: str) -> StoredCandidate:
        row = self.candidates.row_of(id)
        if row is None:
            raise InvalidInput(f"the frontier has no candidate {quote(id)} now")
        return self.candidates[row]

    def _aggregate(self, name: str, ids: Sequence[str]) -> str:
        ways = sorted({aggregate_of(self._cases[id], name) for id in ids})
        if len(ways) > 1:
            raise InvalidInput(f"the candidates' {quote(name)} are not alike: one is a {ways[0]}, and one a {ways[1]}")
        return ways[0]

    def _by_case(self, ids: Sequence[str]) -> Document:
        lacking = [id for id in ids if id not in self._cases]
        if lacking:
            raise InvalidInput(f"{quote(lacking[0])} has no results by case; add it again from a file that has them")
        all_cases = [self._cases[id] for id in ids]
        names = self.settings.names
        columns = [[cell for cases in all_cases for cell in cases["results"][name]] for name in names]
        document: Document = {
            "criteria": [self._criterion(at, cells) for at, cells in enumerate(columns)],
            "rows": [[cell or 0 for cell in row] for row in zip(*columns, strict=True)],
            "candidates": [id for id, cases in zip(ids, all_cases, strict=True) for _ in range(row_count(cases))],
        }
        if all("clusters" in cases for cases in all_cases):
            document["clusters"] = [str(cluster) for cases in all_cases for cluster in cases["clusters"]]
        elif any("clusters" in cases for cases in all_cases):
            raise InvalidInput("only some of the candidates name their cases' clusters; add them all from one file")
        if all("ids" in cases for cases in all_cases):
            labels: list[Any] = [str(id) for cases in all_cases for id in cases["ids"]]
            if "clusters" in document:
                labels = list(zip(document["clusters"], labels, strict=True))
            shown = _case_names(labels)
            document["cases"] = [shown[label] for label in labels]
        return document

    def _criterion(self, at: int, cells: Sequence[Any]) -> Document:
        """Its scale is told from the results of all candidates, as it is in a file."""
        name = self.settings.names[at]
        _, column = present([cell for cases in self._cases.values() for cell in cases["results"][name]], ACCEPTED)
        scale = scale_of(name, self.settings.criteria.signs[at], column.doubles)
        missing = np.flatnonzero([cell is None for cell in cells]).tolist()
        return {**self.settings.document["criteria"][at], "missing": missing, "scale": scale and list(scale)}

    def _route_by(self, clusters: list[str] | None) -> Document:
        if clusters is None:
            raise InvalidInput("the cases have no clusters to route by")
        reading = self.settings.source.reading if self.settings.source else self.settings.reading or {}
        return {"name": reading.get("cluster", "cluster"), "values": clusters}

    def _escalations(self, document: Document, criterion: str, test: str, value: Any) -> Document:
        at = self.settings.criteria.position(criterion, "/escalate_if/criterion")
        bound = number(value, ACCEPTED, "/escalate_if/value")
        missing = document["criteria"][at]["missing"]
        holding = {row for row, cells in enumerate(document["rows"]) if _TESTS[test](exact(cells[at]), bound)}
        words = f"{criterion} {test} {as_cell(bound) if bound.denominator == 1 else nearest_double(bound)}"
        return {"test": words, "rows": sorted(holding.difference(missing)), "missing": missing}


def _case_names(labels: Sequence[Any]) -> dict[Any, str]:
    """A label is an id, or a cluster and an id. The cluster is shown only where ids start anew in each."""
    distinct = list(dict.fromkeys(labels))
    ids = [label[1] if isinstance(label, tuple) else label for label in distinct]
    if len(set(ids)) == len(ids):
        return dict(zip(distinct, ids, strict=True))
    return {label: f"{label[1]} in {label[0]}" for label in distinct}


def _means(labels: Sequence[object], cells: Sequence[Any]) -> dict[object, Fraction]:
    results: dict[object, list[Fraction]] = {}
    for label, cell in zip(labels, cells, strict=True):
        if cell is not None:
            results.setdefault(label, []).append(exact(cell))
    return {label: sum(own, Fraction(0)) / len(own) for label, own in results.items()}
