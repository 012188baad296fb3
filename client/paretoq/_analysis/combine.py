"""`combine`: mixtures, routes and cascades of candidates, which can beat every single one."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from paretoq._analysis.arguments import Columns, Number, Tests, column_of, given
from paretoq._analysis.by_case import problem_by_case
from paretoq._analysis.choose import Limit, constraints_of
from paretoq._analysis.combining.policy_files import read_policy, write_policy
from paretoq._analysis.combining.tool_input import WHAT, input_of, tests_in
from paretoq._analysis.combining.wording import Wording, in_brief, lacking
from paretoq._analysis.judging import confidence_of
from paretoq._analysis.problems import Problem
from paretoq._analysis.questions import question
from paretoq._analysis.racing.settings import directed, require_criteria, whole_number
from paretoq._analysis.reading_arguments import DOUBTS, read_options
from paretoq._analysis.report import about_table, heading_of
from paretoq._analysis.results import ExportedTable, Result
from paretoq._analysis.running import Runner
from paretoq._display.blocks import Block, Listing
from paretoq._display.phrases import listed
from paretoq_engine.tools.tool import Output
from paretoq_specs.errors import InvalidInput, printable, quote, suggestion
from paretoq_specs.options import option
from paretoq_specs.policies import TOOL
from paretoq_tables.doubts import Decision, Doubt, Interpretation
from paretoq_tables.formats.writing import check_destination, writing
from paretoq_tables.options import ReadOptions
from paretoq_tables.reading import read_sheet
from paretoq_tables.shaping.shaped import asking_for
from paretoq_web.report import page_of

if TYPE_CHECKING:
    from paretoq._service.client import Client

SUFFIXES = (".json", ".html", ".htm", ".csv", ".tsv", ".xlsx")
_ROLES = ("candidate", "case", "cluster")
# These say how to read one file, and so do not carry over to other data.
_OF_ONE_FILE = ("format", "sheet", "table", "encoding", "on_progress", DOUBTS)


@question
def combine(
    data: Any,
    *,
    maximize: Columns = None,
    minimize: Columns = None,
    where: Tests = None,
    at_most: Limit = None,
    at_least: Limit = None,
    route_by: Columns = None,
    escalate_if: str | None = None,
    adds_up: Columns = None,
    confidence: Number = 0.95,
    seed: int = 0,
    apply: Mapping[str, Any] | str | os.PathLike[str] | None = None,
    client: Client | None = None,
    **options: Any,
) -> CombineResult:
    """Find the best way to share traffic among candidates within the bounds, and say how it does on held-out cases.

    `data` has a row for each candidate and case. A single candidate and a mixture are always tried. `route_by` names a
    column that is known before the call, and `escalate_if` is the test on which a cascade goes on to its next step.
    With `apply`, that policy is scored in place of a search.

    >>> runs = [(name, case, score, cost) for name, score, cost in [("a", 0, 1), ("b", 1, 3)] for case in range(99)]
    >>> runs = [dict(zip(["candidate", "case", "score", "cost"], run)) for run in runs]
    >>> combine(runs, maximize="score", minimize="cost", at_most={"cost": 1.5}).policy["shares"]
    {'a': 0.75, 'b': 0.25}
    """
    criteria = [*directed(maximize, minimize), *(options.get("criteria") or ())]
    how = read_options(options.get("id"), where, options)
    column = column_of(route_by)
    policy = None if apply is None else read_policy(apply, how)
    if policy is not None:
        if column is not None or escalate_if is not None:
            raise InvalidInput(f"a policy has its own {option('route_by')} and {option('escalate_if')}; leave them out")
        column = policy.get("route_by")
        escalate_if = policy.get("escalate_if")
        usual = policy.get("measured_by", {})
        how = replace(how, **{role: getattr(how, role) or usual.get(role) for role in _ROLES})
        if not criteria:
            criteria = usual.get("criteria", [])
            adds_up = usual.get("adds_up") if adds_up is None else adds_up
    require_criteria(criteria)

    problem = _problem_of(data, criteria, how, column, escalate_if)
    document = input_of(problem, column, escalate_if, adds_up) | given(
        constraints=constraints_of(problem, at_least, at_most) or None,
        confidence=confidence_of(confidence),
        seed=whole_number(seed, "seed", least=0),
        policy=policy,
    )
    if policy is not None and column is not None:
        document["route_by"]["name"] = column
    output, missing = _solved(Runner(client, options.get("on_progress")), document, how)
    if policy is None:
        _add_how_measured(output, problem, how)
    reading = {name: value for name, value in options.items() if name not in _OF_ONE_FILE}
    asked = {"maximize": maximize, "minimize": minimize, "adds_up": adds_up, "confidence": confidence}
    further = {"where": where, "at_most": at_most, "at_least": at_least, "client": client}
    wording = Wording(output, problem.rows.unit_names, missing)
    return CombineResult(problem, wording, reading | asked | further, list(_warnings_on(document)))


def _problem_of(
    data: Any, criteria: list[dict[str, Any]], how: ReadOptions, route_by: str | None, escalate_if: str | None
) -> Problem:
    tested = [test.name for test in tests_in(escalate_if, how)]
    columns = [*(each["name"] for each in criteria), *tested, *([route_by] if route_by else [])]
    # The tool settles missing results, since it depends on the policy which ones matter.
    how = asking_for(columns, replace(how, missing="ignore", needs_cases=True))
    problem = problem_by_case(data, read_sheet(data, how), criteria, how, WHAT)
    if not len(problem.rows):
        raise problem.refusal(f"no candidate counts, so there is nothing to combine; check {option('where')}")
    return problem


def _solved(runner: Runner, document: dict[str, Any], how: ReadOptions) -> tuple[Output, str]:
    """With the rule for missing results that was followed."""
    missing = "worst" if how.missing == "worst" else "shared"
    output = runner.run(TOOL, document | {"missing": missing})
    if how.missing or not output["incomplete"]:
        return output, missing
    doubt = Doubt(
        lacking(output["incomplete"]),
        Interpretation("shared", "without those cases", option("missing", "shared")),
        Interpretation("worst", "with each as the worst seen", option("missing", "worst")),
    )
    if how.choose(doubt) == "shared":
        return output, "shared"
    return runner.run(TOOL, document | {"missing": "worst"}), "worst"


def _add_how_measured(output: Output, problem: Problem, how: ReadOptions) -> None:
    """So that a policy's file can be applied with no further arguments."""
    measured_by = given(criteria=problem.criteria, **{role: getattr(how, role) for role in _ROLES})
    for entry in (output, *output["alternatives"].values()):
        if entry["policy"]:
            adding = {"adds_up": output["adds_up"]} if entry["policy"]["kind"] == "cascade" else {}
            entry["policy"] = entry["policy"] | {"measured_by": measured_by | adding}


def _warnings_on(document: dict[str, Any]) -> Iterator[str]:
    if "escalate_if" in document:
        test = document["escalate_if"]
        how_often = {0: "no", len(document["cases"]): "every"}.get(len(test["rows"]))
        if how_often:
            yield f"the cascade's test, {quote(test['test'])}, holds for {how_often} result"
    if "policy" in document and "route_by" in document:
        routes = list(document["policy"]["routes"])
        unknown = sorted(set(document["route_by"]["values"]).difference(routes))
        if unknown:
            known = suggestion(unknown[0], routes)
            yield f"the policy has no route for {listed(unknown)}, and takes its default; {known}"


class CombineResult(Result):
    """`ids` are the candidates that the `policy` calls. It is false if no policy meets the bounds."""

    def __init__(self, problem: Problem, wording: Wording, arguments: dict[str, Any], warnings: list[str]) -> None:
        super().__init__([problem], warnings)
        self._problem = problem
        self._wording = wording
        self._output = wording.output
        self._arguments = arguments

    @property
    def policy(self) -> dict[str, Any] | None:
        """The one to use: its `kind`, and the parts of that kind."""
        policy: dict[str, Any] | None = self._output["policy"]
        return policy

    @property
    def estimate(self) -> dict[str, float]:
        """By criterion, the policy's mean on cases that its search did not see. Empty if there is no policy."""
        return dict(self._output["estimate"] or {})

    @property
    def intervals(self) -> dict[str, list[float | None]]:
        """By criterion, the low and the high end. One that the cases cannot bound is None."""
        return dict(self._output["intervals"] or {})

    @property
    def misses(self) -> list[dict[str, Any]]:
        """The bounds that the estimate misses, each as `{"criterion", "bound", "by"}`."""
        return list(self._output["misses"] or ())

    @property
    def alternatives(self) -> dict[str, dict[str, Any]]:
        """By kind, the best one: its `policy`, `estimate`, `intervals`, `misses`, `calls` and `feasible`."""
        return dict(self._output["alternatives"])

    @property
    def curves(self) -> dict[str, list[dict[str, Any]]]:
        """Where no bound was given: by kind, the `estimate` and `intervals` at each `budget`."""
        return dict(self._output.get("curves", {}))

    @property
    def ids(self) -> list[str]:
        return list(self.alternatives[self.policy["kind"]]["calls"]) if self.policy else []

    @property
    def indices(self) -> list[int]:
        indices = self._problem.rows.indices.tolist()
        by_id = dict(zip(self._problem.rows.ids_at(indices), indices, strict=True))
        return [by_id[id] for id in self.ids]

    def apply(self, data: Any, **arguments: Any) -> CombineResult:
        """Score the policy on other results. They are read with this result's arguments, unless you give others."""
        return combine(data, apply=self._required_policy("apply"), **self._arguments | arguments)

    def _required_policy(self, verb: str) -> dict[str, Any]:
        if self.policy is None:
            raise InvalidInput(f"no policy meets the bounds, so there is none to {verb}")
        return self.policy

    def __bool__(self) -> bool:
        return self.policy is not None and bool(self.alternatives[self.policy["kind"]]["feasible"])

    def to_dict(self) -> dict[str, Any]:
        return {**self._output, "skipped": self.skipped, "warnings": self.warnings}

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the policy to a .json file, a report to an .html file, or the alternatives to a table."""
        path = Path(path)
        check_destination(path, [self._problem.data], SUFFIXES)
        suffix = path.suffix.lower()
        if suffix == ".json":
            write_policy(path, self._required_policy(f"write to {printable(str(path))}"))
        elif suffix.startswith(".htm"):
            with writing(path):
                path.write_bytes(page_of(self._page()))
        else:
            super().save(path)

    def _can_save(self, path: Path) -> bool:
        return self.policy is not None or path.suffix.lower() != ".json"

    def _page(self) -> dict[str, Any]:
        wording = self._wording
        problem = self._problem
        return {
            **heading_of(problem.data, None, self._arguments["where"]),
            **about_table(problem, []),
            "combined": self._output,
            "units": self.units,
            "headline": wording.headline(),
            "findings": list(wording.findings()),
            "tables": [_as_table(listing) for listing in (*wording.details(), wording.alternatives())],
        }

    def _decision(self) -> Decision:
        if self.policy is None:
            return Decision(None, "no policy meets the bounds")
        if "objective" not in self._output:  # the figures are all that was asked for
            figures = ", ".join(f"{name} is {value:.3g}" for name, value in self.estimate.items())
            return Decision((figures, bool(self)), figures)
        policy = self.policy
        every_share = policy.get("routes") or {"": policy.get("shares", {})}
        roughly = {
            route: {name: round(share, 1) for name, share in each.items()} for route, each in every_share.items()
        }
        key = policy["kind"], policy.get("candidate"), policy.get("steps"), roughly
        return Decision(key, f"the policy is {in_brief(policy)}")

    def _export(self, typed: bool) -> ExportedTable:
        names = self._problem.rows.names
        headers = [
            "kind",
            "policy",
            "recommended",
            *names,
            *(f"{name} {end}" for name in names for end in ("low", "high")),
        ]
        rows = []
        for kind, entry in self.alternatives.items():
            about = [kind, in_brief(entry["policy"]), entry["policy"] == self.policy]
            ends = [end for interval in entry["intervals"].values() for end in interval]
            rows.append([*about, *entry["estimate"].values(), *ends])
        return headers, rows

    def _blocks(self) -> Iterator[Block]:
        return self._wording.blocks()


def _as_table(listing: Listing) -> dict[str, Any]:
    lines, _ = listing.shown(len(listing.items))
    return {"title": listing.title or "The policy", "headers": listing.headers, "lines": lines}
