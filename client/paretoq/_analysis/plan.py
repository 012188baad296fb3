"""`plan`: from a race's results so far to the evaluations that it needs next."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from paretoq._analysis.arguments import Columns, Number, PerCriterion, Tests, values_of
from paretoq._analysis.by_case import problem_by_case, require_plain_mean, results_as_run
from paretoq._analysis.problems import Problem
from paretoq._analysis.questions import question
from paretoq._analysis.racing.listed_names import listed_names, names_in_pool
from paretoq._analysis.racing.result import UNDECIDED, Standings
from paretoq._analysis.racing.settings import TOOL, directed, require_criteria, settings_of
from paretoq._analysis.reading_arguments import read_options
from paretoq._analysis.results import ExportedTable
from paretoq._analysis.running import Runner
from paretoq._display.blocks import Block, Listing
from paretoq._display.phrases import counted
from paretoq_engine.exact.meanings import is_money
from paretoq_engine.exact.tables import Table
from paretoq_engine.tools.tool import Output
from paretoq_specs.digits import amount, percentage
from paretoq_specs.errors import InvalidInput, quote
from paretoq_specs.options import option
from paretoq_tables.files import is_file
from paretoq_tables.options import ReadOptions
from paretoq_tables.reading import read_sheet
from paretoq_tables.shaping.cases import CaseResults, Measure
from paretoq_tables.shaping.shaped import LEFT_OUT, asking_for

if TYPE_CHECKING:
    from paretoq._service.client import Client

_PAIRS_SHOWN = 10


@question
def plan(
    data: Any,
    cases: Any = None,
    *,
    candidates: Any = None,
    maximize: Columns = None,
    minimize: Columns = None,
    where: Tests = None,
    epsilon: PerCriterion = None,
    confidence: Number = 0.95,
    budget: Number | None = None,
    seed: int = 0,
    replay: bool = False,
    client: Client | None = None,
    **options: Any,
) -> PlanResult:
    """Say which candidates to evaluate on which cases next, or that the front is known. It keeps no state.

    `data` is a table with a row for each candidate and case so far, or None. `cases` is the whole pool, as a list or a
    file. So is `candidates`, which by default are those that have results. With `replay`, the table is a finished one,
    and the result says what a race would have needed of it.

    >>> plan(None, range(1000), candidates=["a", "b"], maximize="solved").next[:2]
    [('a', '392'), ('b', '392')]
    """
    criteria = [*directed(maximize, minimize), *(options.get("criteria") or ())]
    require_criteria(criteria)
    how = read_options(options.get("id"), where, options)
    how = replace(how, has_listed_candidates=candidates is not None, has_listed_cases=cases is not None)
    if replay and budget is not None:
        raise InvalidInput(f"a replay runs to its end; leave out {option('budget')}")
    problem = _problem_of(data, criteria, how)
    document = _input_of(problem, epsilon) if problem else {"criteria": criteria, "epsilon": _unread(epsilon)}
    document = {"rows": [], **document, **_pool_and_labels(problem, candidates, cases, how, replay)}
    document |= settings_of(confidence, budget, seed, how.missing)

    output = Runner(client, options.get("on_progress")).run(TOOL, document)
    if replay and output["next"]:
        first = output["next"][0]
        lacking = f"{quote(first['candidate'])} has no row for the case {quote(first['case'])}"
        raise InvalidInput(f"{option('replay', True)} needs a finished table, and {lacking}; add one, with empty cells")
    names = [each["name"] for each in document["criteria"]]
    whole_totals = _totals_of(problem) if problem and replay else None
    return PlanResult(output, names, bool(epsilon), [problem] if problem else [], whole_totals)


def _unread(epsilon: PerCriterion) -> Any:
    """Its units can be read only beside results, and the first round does not depend on it. Its names are checked."""
    found = 0 if epsilon is None else values_of(epsilon, "epsilon")
    return dict.fromkeys(found, 0) if isinstance(found, dict) else 0


def _is_empty(results: Any) -> bool:
    if isinstance(results, list | tuple):
        return all(map(_is_empty_file, results))
    return results is None or _is_empty_file(results)


def _is_empty_file(given: Any) -> bool:
    return is_file(given) and os.path.isfile(given) and not Path(given).stat().st_size  # noqa: PTH113  it never raises


def _problem_of(results: Any, criteria: Sequence[Mapping[str, str]], how: ReadOptions) -> Problem | None:
    """None if there are no results yet."""
    if _is_empty(results):
        return None
    # To the reader, a case that a candidate has not run yet would be a missing result.
    how = asking_for([each["name"] for each in criteria], replace(how, missing="ignore", keeps_cases=True))
    sheet = read_sheet(results, how)
    if not len(sheet) and not sheet.hint:
        return None
    return _with_every_candidate(problem_by_case(results, sheet, criteria, how, "a plan"))


def _with_every_candidate(problem: Problem) -> Problem:
    """The reader reports a candidate whose results are all missing as skipped. A plan keeps it in the race."""
    rows = problem.rows
    skipped = [each for each in rows.skipped if not each["reason"].endswith(LEFT_OUT)]
    data = rows.reduced_from and replace(rows.reduced_from, skipped=skipped)
    return replace(problem, rows=replace(rows, skipped=skipped, reduced_from=data))


def _as_run(problem: Problem) -> CaseResults:
    cases = results_as_run(problem, "a plan")
    if problem.rows.filtered:
        raise InvalidInput(f"in a plan, {option('where')} can test rows only, and not a candidate's figures so far")
    return cases


def _input_of(problem: Problem, epsilon: PerCriterion) -> dict[str, Any]:
    measures = [_as_run(problem).measures[name] for name in problem.rows.names]
    return {
        "criteria": [_criterion(problem, at, measure) for at, measure in enumerate(measures)],
        "rows": Table([measure.column for measure in measures], problem.signs),
        "epsilon": problem.epsilon_under_noise(epsilon),
    }


def _criterion(problem: Problem, at: int, measure: Measure) -> dict[str, Any]:
    require_plain_mean(problem.rows.names[at], measure, "a race")
    criterion: dict[str, Any] = {**problem.criteria[at], "missing": np.flatnonzero(~measure.present).tolist()}
    if at in problem.caps or problem.rows.units[at] is not None:  # otherwise the tool tells it, as it does for `race`
        scale = problem.scale(at)
        criterion["scale"] = scale and list(scale)
    return criterion | {"noisy": measure.is_measured}


def _pool_and_labels(
    problem: Problem | None, candidates: Any, cases: Any, how: ReadOptions, replay: bool
) -> dict[str, Any]:
    if cases is None and not replay:
        raise InvalidInput(f"give the whole pool of cases with {option('cases')}, or use {option('replay', True)}")
    if problem is None and (candidates is None or replay):
        advice = "a replay needs a finished table" if replay else f"name the candidates with {option('candidates')}"
        raise InvalidInput(f"there are no results yet; {advice}")
    pool = {
        f"{role}s": listed_names(given, role, column, how)
        for role, given, column in (("candidate", candidates, how.candidate), ("case", cases, how.case))
        if given is not None
    }
    if problem is None:
        return {"pool": pool}
    run = _as_run(problem)
    case_codes, case_names = run.labels["case"]
    assert run.cases is not None
    if len(np.unique(run.cases)) != len(np.unique(case_codes)):
        raise InvalidInput(
            f"the cases are numbered anew in each cluster; name both columns, as {option('case', 'a,b')}"
        )
    ids = problem.rows.ids_at(range(len(problem.rows.sheet)))
    pool = {"candidates": ids, "cases": case_names} | pool
    return {
        "pool": pool,
        "candidates": names_in_pool(run.owners, ids, pool["candidates"], "candidate"),
        "cases": names_in_pool(case_codes, case_names, pool["cases"], "case"),
    }


def _totals_of(problem: Problem) -> dict[str, float]:
    measures = {name: _as_run(problem).measures[name] for name in problem.rows.names}
    return {name: float(measure.column.doubles[measure.present].sum()) for name, measure in measures.items()}


class PlanResult(Standings):
    """How the race stands, and what it needs `next`. `save` and `to_frame` give those pairs, except in a replay."""

    def __init__(
        self,
        output: Output,
        criteria: Sequence[str],
        has_epsilon: bool,
        problems: Sequence[Problem],
        whole_totals: Mapping[str, float] | None,
    ) -> None:
        super().__init__(output, criteria, has_epsilon, problems)
        # In a replay, the sum of each criterion over the finished table.
        self._whole_totals = whole_totals

    @property
    def next(self) -> list[tuple[str, str]]:
        """The names of each candidate and case to evaluate. Empty once it is done, or can go no further."""
        return [(pair["candidate"], pair["case"]) for pair in self._output["next"]]

    @property
    def exit_code(self) -> int:
        return 0 if self.done or self.next else UNDECIDED

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | ({} if self._whole_totals is None else {"saving": self.saving})

    def _export(self, typed: bool) -> ExportedTable:
        return (["candidate", "case"], self.next) if self._whole_totals is None else super()._export(typed)

    def _headline(self) -> str:
        if self._whole_totals is None or not self.done:
            return super()._headline()
        used = f"{self.evaluations:,} of {self._output['pool_size']:,} evaluations"
        money = [
            f", and {amount(self.totals[name], 4)} of {amount(whole, 4)} in {name}"
            for name, whole in self._whole_totals.items()
            if is_money(name)
        ]
        return f"A race would have saved {percentage(self.saving)}: it needs {used}{''.join(money)}"

    def _blocks(self) -> Iterator[Block]:
        yield from super()._blocks()
        if self.next:
            title = f"Next: {counted(len(self.next), 'evaluation')}"
            yield Listing(["candidate", "case"], self.next, title=title, most=_PAIRS_SHOWN)
