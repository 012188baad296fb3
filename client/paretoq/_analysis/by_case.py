"""For the questions that need each candidate's own result on each named case: `plan` and `combine`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from paretoq._analysis.loading import problem_of
from paretoq._analysis.problems import Problem
from paretoq_specs.errors import InvalidInput, quote
from paretoq_specs.options import option
from paretoq_tables.options import ReadOptions
from paretoq_tables.shaping.cases import CaseResults, Measure, needs_cases
from paretoq_tables.sheet import Sheet


def problem_by_case(
    data: Any, sheet: Sheet, criteria: Sequence[Mapping[str, Any]], how: ReadOptions, what: str
) -> Problem:
    """`what` names the question in a message, as "a plan" does."""
    if sheet.case_table is None and sheet.having("candidate") is not None:
        how = replace(how, candidate=how.candidate or "candidate")
    if sheet.case_table is None and sheet.having("case") is not None:
        how = replace(how, case=how.case or "case")
    if how.candidate is None and sheet.case_table is None and not sheet.roles:
        raise needs_cases(what)
    signed = [(each["name"], 1 if each["direction"] == "minimize" else -1) for each in criteria]
    return problem_of(data, sheet, signed, how)


def results_as_run(problem: Problem, what: str) -> CaseResults:
    """Before any rule for missing results."""
    cases = problem.rows.cases
    if cases is None or cases.cases is None:
        raise InvalidInput(f"{what} needs to know each result's case; name that column with {option('case')}")
    problem.rows.measures()  # which refuses a criterion that has no results by case
    return cases.as_run or cases


def require_plain_mean(name: str, measure: Measure, what: str) -> None:
    has_weights = measure.weights is not None and len(np.unique(measure.weights[measure.present])) > 1
    if measure.how != "mean" or has_weights:
        raise InvalidInput(f"{what} compares plain means over the cases, and {quote(name)} is not one; name its column")
