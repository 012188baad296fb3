"""Asks front-confidence about the results that a problem's candidates were reduced from."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from paretoq._analysis.arguments import Number, given, number_of
from paretoq._analysis.problems import Problem
from paretoq._analysis.running import Runner
from paretoq_engine.exact.numbers import exact
from paretoq_engine.exact.tables import Table
from paretoq_engine.tools.tool import Output
from paretoq_specs.errors import InvalidInput, quote
from paretoq_specs.options import option
from paretoq_tables.shaping.cases import CaseResults, Measure, needs_cases
from paretoq_tables.shaping.clusters import with_clusters_settled


class Judged(NamedTuple):
    """`confidence` is that of the whole answer, of which this group's verdicts may be a part."""

    part: Problem
    output: Output
    confidence: float

    @property
    def candidates(self) -> list[dict[str, Any]]:
        """In the order of the problem's rows."""
        return list(self.output["candidates"])


def confidence_of(value: Number) -> float:
    confidence = float(exact(number_of(value, "confidence")))
    if not 0.5 <= confidence <= 0.999:
        raise InvalidInput(f"{option('confidence')}: {quote(value)} is not between 0.5 and 0.999; write it as 0.95")
    return confidence


def judge_all(runner: Runner, parts: Sequence[Problem], confidence: Number, **options: Any) -> list[Judged]:
    level = confidence_of(confidence)
    return [judge(runner, part, level, 1 / len(parts), **options) for part in parts if len(part.rows)]


def judge(runner: Runner, part: Problem, confidence: float, share: float = 1, **options: Any) -> Judged:
    """It runs `share` times the risk that `confidence` allows."""
    rows = part.rows
    ids = rows.ids_at(rows.indices.tolist())
    if rows.cases is None:
        raise needs_cases(option("confidence"))
    repeated = [name for name, count in Counter(ids).items() if count > 1]
    if repeated:
        raise InvalidInput(f"several candidates have the id {quote(repeated[0])}; leave out {option('id')}")
    cases = replace(rows.cases, measures=dict(zip(rows.names, rows.measures(), strict=True)))
    cases = cases.take(np.flatnonzero(np.isin(cases.owners, rows.indices)))
    cases = replace(cases, owners=rows.indices.searchsorted(cases.owners))
    document = input_by_case(part, cases, ids, confidence, share) | given(**options)
    return Judged(part, runner.run(("front-confidence", "1.0.0"), document, part.labels), confidence)


def input_by_case(
    problem: Problem, cases: CaseResults, ids: Sequence[str], confidence: float, share: float
) -> dict[str, Any]:
    """`cases` has a measure for each of the problem's criteria in turn, and its candidates are numbered as `ids`."""
    cases = with_clusters_settled(cases, problem.rows.sheet.label, problem.how)
    # The tool lists the candidates as they first appear.
    cases = cases.take(np.argsort(cases.owners, kind="stable"))
    measures = list(cases.measures.values())
    return given(
        criteria=[_criterion(problem, at, measure) for at, measure in enumerate(measures)],
        rows=Table([each.column for each in measures], problem.signs),
        candidates=[ids[owner] for owner in cases.owners.tolist()],
        cases=None if cases.cases is None else cases.cases.tolist(),
        clusters=None if cases.clusters is None else cases.clusters.tolist(),
        confidence=confidence if share == 1 else float(np.clip(1 - (1 - confidence) * share, 0.5, 0.999999)),
        missing="ignore" if problem.how.missing else None,
    )


def _criterion(problem: Problem, at: int, measure: Measure) -> dict[str, Any]:
    is_due = np.ones_like(measure.present) if measure.due is None else measure.due
    scale = problem.scale(at)
    criterion: dict[str, Any] = {
        **problem.criteria[at],
        "aggregate": measure.how,
        "missing": np.flatnonzero(~measure.present & is_due).tolist(),
        "inapplicable": np.flatnonzero(~measure.present & ~is_due).tolist(),
        "scale": scale and list(scale),
    }
    if at in problem.caps or measure.is_measured:
        return criterion | {"constant": False}
    return criterion | {"constant": True} if measure.is_attribute else criterion
