"""`check`: a gate that says whether a challenger is no worse than a baseline."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from paretoq._analysis.arguments import Columns, Number, PerCriterion, Tests
from paretoq._analysis.gate.comparing import Gate
from paretoq._analysis.gate.matching import matched_pairs, named_pairs
from paretoq._analysis.gate.result import CheckResult
from paretoq._analysis.judging import confidence_of
from paretoq._analysis.loading import load
from paretoq._analysis.problems import Problem
from paretoq._analysis.questions import question
from paretoq._analysis.running import Runner
from paretoq_engine.exact.numbers import exact
from paretoq_engine.measures.gate import Allowance
from paretoq_specs.errors import InvalidInput, quote
from paretoq_specs.options import option
from paretoq_tables.files import are_files, is_file
from paretoq_tables.shaping.cases import needs_cases

if TYPE_CHECKING:
    from paretoq._service.client import Client

__all__ = ["CheckResult", "check"]

_USUAL_CONFIDENCE = 0.95
_LARGEST = 10**100


@question
def check(
    data: Any,
    *challenger_data: Any,
    baseline: str | int | None = None,
    challenger: str | int | None = None,
    maximize: Columns = None,
    minimize: Columns = None,
    id: Columns = None,
    where: Tests = None,
    group_by: Columns = None,
    epsilon: PerCriterion = None,
    confidence: Number | None = None,
    client: Client | None = None,
    **options: Any,
) -> CheckResult:
    """Say whether the challenger is surely no worse than the baseline on every criterion, or surely worse on one.

    Give one table and the ids of the two, or the baseline's table and the challenger's. `epsilon` is the loss allowed:
    an amount, or as text such as "5%" a share of the baseline's value. With `group_by`, every group must pass.
    The confidence is 0.95 unless given. With one row a candidate and no spread, the comparison is exact.

    >>> runs = {"name": ["main", "new"], "score": [0.9, 0.89], "cost": [4, 3]}
    >>> check(runs, baseline="main", challenger="new", maximize="score", minimize="cost", epsilon=0.01).verdict
    'no_worse'
    """
    level = _USUAL_CONFIDENCE if confidence is None else confidence_of(confidence)
    read = partial(load, maximize=maximize, minimize=minimize, id=id, where=where, options=options, group_by=group_by)
    tables = [data, *challenger_data]
    if baseline is not None and challenger is not None and not challenger_data:
        problems = [read(data, needs_cases=True, is_gate=True, compared=[str(baseline), str(challenger)])]
        pairs = named_pairs(problems[0], str(baseline), str(challenger))
    else:
        if not challenger_data and are_files(data) and not is_file(data):
            tables = list(data)
        if len(tables) != 2 or baseline is not None or challenger is not None:
            ids = f"{option('baseline')} and {option('challenger')}"
            raise InvalidInput(f"give the baseline's table and the challenger's, or name the two in one with {ids}")
        problems = [read(table, needs_cases=True, is_gate=True, base_units=True) for table in tables]
        pairs = matched_pairs(*problems)
    problem = problems[0].beside(problems[1:])
    allowances = _allowances(problem, epsilon)
    gate = Gate(problem, allowances, level, len(pairs), Runner(client, options.get("on_progress")))
    comparisons = list(map(gate.compare, pairs))
    if confidence is not None and any(each.basis == "exact" for each in comparisons):
        raise needs_cases(option("confidence"))
    return CheckResult(problems, comparisons, allowances, level)


def _allowances(problem: Problem, epsilon: PerCriterion) -> list[Allowance]:
    allowances = []
    for cell in problem.epsilon_under_noise(epsilon):
        is_share = str(cell).endswith("%")
        size = exact(str(cell)[:-1]) / 100 if is_share else exact(cell)
        if not 0 <= size < _LARGEST:
            raise InvalidInput(f"{option('epsilon')}: {quote(cell)} is no loss that can be allowed; give 0 or more")
        allowances.append(Allowance(size, is_share))
    return allowances
