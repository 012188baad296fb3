"""From results by case to the input of policies-combine."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from paretoq._analysis.arguments import Columns, given, names_of
from paretoq._analysis.by_case import require_plain_mean, results_as_run
from paretoq._analysis.problems import Problem
from paretoq_engine.exact.columns import Flags, Ints
from paretoq_engine.exact.meanings import adds_up_by_name
from paretoq_engine.exact.numbers import exact
from paretoq_engine.exact.tables import Table
from paretoq_specs.errors import InvalidInput, quote
from paretoq_specs.options import option
from paretoq_tables.cells.number_columns import read_numbers
from paretoq_tables.cells.numerals import PLAIN
from paretoq_tables.options import ReadOptions
from paretoq_tables.shaping.cases import CaseResults
from paretoq_tables.shaping.clusters import with_clusters_settled
from paretoq_tables.shaping.conditions import Condition, RowTest, comparisons
from paretoq_tables.sheet import Sheet

WHAT = "combining"
_WHOLE_WITH_POINT = re.compile(r"^(-?\d+)\.0+$")


def tests_in(escalate_if: str | None, how: ReadOptions) -> list[RowTest]:
    if escalate_if is None:
        return []
    if not isinstance(escalate_if, str):
        raise InvalidInput(f"{option('escalate_if')} takes text, such as 'judge_score < 0.7'")
    return comparisons(escalate_if, how.limits, how.decimal, "escalate_if")


def input_of(problem: Problem, route_by: str | None, escalate_if: str | None, adds_up: Columns) -> dict[str, Any]:
    rows = problem.rows
    cases = results_as_run(problem, WHAT)
    cases = replace(cases, measures={name: cases.measures[name] for name in rows.names})
    cases = cases.take(np.flatnonzero(np.isin(cases.owners, rows.indices)))
    case_names = _case_names(cases)
    cases = with_clusters_settled(cases, rows.sheet.label, problem.how)
    ids = rows.ids_at(range(len(rows.sheet)))
    if len({ids[index] for index in rows.indices.tolist()}) < len(rows):
        raise InvalidInput(f"several candidates have one id, which a policy could not tell apart; drop {option('id')}")
    criteria = [_criterion(problem, at, cases) for at in range(len(rows.names))]
    if escalate_if is not None:
        for criterion, does in zip(criteria, _adding_up(problem, adds_up), strict=True):
            criterion["adds_up"] = does
    return given(
        criteria=criteria,
        rows=Table([measure.column for measure in cases.measures.values()], problem.signs),
        candidates=[ids[owner] for owner in cases.owners.tolist()],
        cases=case_names,
        clusters=None if cases.clusters is None else cases.clusters.tolist(),
        route_by=None if route_by is None else _groups(cases, route_by),
        escalate_if=None if escalate_if is None else _escalations(problem, cases, escalate_if),
    )


def _case_names(cases: CaseResults) -> list[str]:
    """For each row. Where the cases are numbered anew in each cluster, a name has both."""
    assert cases.cases is not None
    codes, texts = cases.labels["case"]
    if len(np.unique(cases.cases)) == len(np.unique(codes)):
        return [texts[code] for code in codes.tolist()]
    cluster_codes, clusters = cases.labels["cluster"]
    pairs = zip(codes.tolist(), cluster_codes.tolist(), strict=True)
    return [f"{texts[code]} in {clusters[cluster]}" for code, cluster in pairs]


def _criterion(problem: Problem, at: int, cases: CaseResults) -> dict[str, Any]:
    name = problem.rows.names[at]
    measure = cases.measures[name]
    require_plain_mean(name, measure, WHAT)
    scale = problem.scale(at)
    return {
        **problem.criteria[at],
        "missing": np.flatnonzero(~measure.present).tolist(),
        "scale": scale and list(scale),
    }


def _adding_up(problem: Problem, adds_up: Columns) -> list[bool]:
    rows = problem.rows
    found = list(map(adds_up_by_name, rows.names, problem.signs))
    for at, unit in enumerate(rows.units):
        if found[at] is None and unit and unit.unit.base == "s":
            found[at] = True
    if adds_up is not None:
        names = [name for text in names_of(adds_up) for name in ([text] if text in rows.names else text.split(","))]
        places = {problem.criterion(name, "adds_up") for name in names if name.strip()}
        return [at in places or bool(does) for at, does in enumerate(found)]
    if None in found:
        name = rows.names[found.index(None)]
        sure = [each for each, does in zip(rows.names, found, strict=True) if does]
        with_it = option("adds_up", ",".join([*sure, name]))
        raise InvalidInput(
            f"in a cascade, {quote(name)} may add up over the steps as a cost does, or be the last step's as a score "
            f"is. Say which with {with_it} or {option('adds_up', ','.join(sure))}"
        )
    return list(map(bool, found))


def _source_of(cases: CaseResults) -> tuple[Sheet, Ints]:
    assert cases.sheet is not None
    assert cases.sheet_rows is not None
    return cases.sheet, cases.sheet_rows


def _groups(cases: CaseResults, column: str) -> dict[str, Any]:
    sheet, rows = _source_of(cases)
    name = sheet.names[sheet.find(column)]
    codes, texts = sheet.labels(name, rows)
    keys = list(map(_route_key, texts))
    return {"name": name, "values": [keys[code] for code in codes.tolist()]}


def _route_key(text: str) -> str:
    """The same for one value however a file or a frame spells it. docs/combining.md has this rule for serving."""
    if text.lower() in ("true", "false"):
        return text.lower()
    return "" if text == "nan" else _WHOLE_WITH_POINT.sub(r"\1", text)


def _escalations(problem: Problem, cases: CaseResults, escalate_if: str) -> dict[str, Any]:
    sheet, rows = _source_of(cases)
    wanted = np.zeros(len(sheet), np.bool_)
    wanted[rows] = True
    holds = wanted.copy()
    is_untested = np.zeros(len(sheet), np.bool_)
    for test in tests_in(escalate_if, problem.how):
        _require_unit(test, sheet, wanted, problem.how)
        tested = Condition(sheet, sheet.find(test.name), test, "escalate_if").test(wanted, problem.how)
        is_absent = np.zeros(len(sheet), np.bool_)
        is_absent[list(tested.absent)] = True
        holds &= tested.passed | is_absent
        is_untested |= is_absent
    return {
        "test": escalate_if,
        "rows": np.flatnonzero((holds & ~is_untested)[rows]).tolist(),
        "missing": np.flatnonzero((holds & is_untested)[rows]).tolist(),
    }


def _require_unit(test: RowTest, sheet: Sheet, wanted: Flags, how: ReadOptions) -> None:
    """A policy outlives this file, and the next may give the column in another unit."""
    if test.kind != "number" or not PLAIN.fullmatch(test.text) or not exact(test.text):
        return
    unit = read_numbers(sheet, sheet.find(test.name), wanted, how).unit
    if unit and unit.label:
        example = quote(f"{test.name} {test.sign} {test.text} {unit.label}")
        raise InvalidInput(f"a cascade's test must give its unit where the cells have one; write it as {example}")
