"""`race`: find the front while evaluating as few candidates on as few cases as will do."""

import math
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Literal

import numpy as np

from paretoq._analysis.arguments import Columns, Number, PerCriterion, numbers_by_name
from paretoq._analysis.racing.evaluating import Calls, Evaluator, require_within_caps
from paretoq._analysis.racing.log import Entry, Log
from paretoq._analysis.racing.names import Named, named
from paretoq._analysis.racing.progress import Show, progress_bar, still_in
from paretoq._analysis.racing.result import Standings
from paretoq._analysis.racing.settings import TOOL, directed, plain_epsilon, require_criteria, settings_of, whole_number
from paretoq._analysis.running import in_terms_of_arguments
from paretoq._display.phrases import counted
from paretoq_engine import tools
from paretoq_engine.exact.numbers import exact, nearest_double
from paretoq_engine.measures.racing.race import Race
from paretoq_engine.tools.evaluations_plan_v1 import Request, next_within_budget, output_of
from paretoq_runtime.settings import process_settings
from paretoq_specs.digits import amount
from paretoq_specs.errors import InvalidInput, quote, suggestion
from paretoq_specs.options import option


class RaceResult(Standings):
    """The front that a race found, with each candidate's verdict and intervals."""


def race(
    evaluate: Callable[[Any, Any], Any],
    candidates: Iterable[Any] | Mapping[Any, Any],
    cases: Iterable[Any] | Mapping[Any, Any],
    *,
    maximize: Columns = None,
    minimize: Columns = None,
    epsilon: PerCriterion = None,
    confidence: Number = 0.95,
    budget: Number | None = None,
    max_total: Mapping[str, Number] | None = None,
    seed: int = 0,
    concurrency: int = 1,
    log: str | os.PathLike[str] | None = None,
    missing: Literal["ignore", "worst", "shared"] | None = None,
    cap: Mapping[str, Number] | None = None,
    on_progress: Show | None = None,
) -> RaceResult:
    """Find the front of the candidates' means over all the cases, and stop evaluating each as soon as its fate is sure.

    `evaluate(candidate, case)` returns a dict with a number for each criterion. It may be a coroutine function.
    Differences up to `epsilon` do not matter; "10%" is a share of the value. `budget` is the most evaluations, and
    `max_total` the most that a criterion may add up to, such as dollars. Each result is appended to the file `log`,
    and a race with the same log carries on from there.

    >>> evaluate = lambda skill, case: {"solved": case % 10 < skill}
    >>> race(evaluate, [2, 9], range(1000), maximize="solved").ids
    ['9']
    """
    if not callable(evaluate):
        raise InvalidInput(f"the first argument is the function evaluate(candidate, case); this is {quote(evaluate)}")
    criteria = directed(maximize, minimize)
    require_criteria(criteria)
    names = [each["name"] for each in criteria]
    entrants = named(candidates, "candidates")
    pool = named(cases, "cases")
    caps = _by_criterion(cap, names, "cap")
    settings = settings_of(confidence, budget, seed, missing) | {"epsilon": plain_epsilon(epsilon)}
    request = _request(criteria, caps, entrants, pool, settings)
    calls = Calls(
        evaluate=evaluate,
        candidates=entrants,
        cases=_in_order(pool, request),
        concurrency=whole_number(concurrency, "concurrency", least=1),
        caps=caps,
        most_totals=_by_criterion(max_total, names, "max_total"),
    )

    state = request.race()
    log_file = None if log is None else Log(Path(log), names)
    logged, warnings = _resume(state, log_file, calls) if log_file else ([], [])
    failures = [entry for entry in logged if entry.failure]
    failures += _run(state, calls, request.budget, log_file, on_progress)
    if failures:
        advice = ". To try them again, delete their rows from the log" if log_file else ""
        warnings.append(_about(failures) + advice)
    has_epsilon = any(each.epsilon.amount or each.epsilon.share for each in request.rules.criteria)
    return RaceResult(output_of(request, state, []), names, has_epsilon, warnings=warnings)


def _by_criterion(amounts: Mapping[str, Number] | None, names: list[str], argument: str) -> list[float]:
    """Infinite for the criteria that are not named."""
    found = numbers_by_name(amounts or {}, argument)
    for name, value in found.items():
        if name not in names:
            raise InvalidInput(f"{option(argument)}: {quote(name)} is not a criterion; {suggestion(name, names)}")
        if exact(value) <= 0:
            raise InvalidInput(f"{option(argument)}: give {quote(name)} an amount above 0")
    return [nearest_double(exact(found[name])) if name in found else math.inf for name in names]


def _request(
    criteria: list[dict[str, Any]], caps: Sequence[float], entrants: Named, pool: Named, settings: dict[str, Any]
) -> Request:
    """The tool checks the arguments, as a plan with no results yet."""
    scaled = [each | {"scale": [0, cap]} if cap < math.inf else each for each, cap in zip(criteria, caps, strict=True)]
    document = {"criteria": scaled, "rows": [], "pool": {"candidates": entrants.names, "cases": pool.names}, **settings}
    try:
        request: Request = tools.check(*TOOL, document, process_settings()).request
    except InvalidInput as error:
        raise in_terms_of_arguments(error) from None
    return request


def _in_order(pool: Named, request: Request) -> Named:
    items = dict(zip(pool.names, pool.items, strict=True))
    names = list(map(str, request.cases))
    return Named([items[name] for name in names], names, pool.are_positions)


def _resume(state: Race, log: Log, calls: Calls) -> tuple[list[Entry], list[str]]:
    """Records the log's entries that are of this race. Gives those, and any warning about the others."""
    candidates = _numbers_by_spelling(calls.candidates, log, "candidates")
    places = _numbers_by_spelling(calls.cases, log, "cases")
    entries = log.read()
    own = [entry for entry in entries if entry.candidate in candidates and entry.case in places]
    names = [each.name for each in state.rules.criteria]
    for entry in own:
        require_within_caps(entry, names, calls.caps)
        pair = candidates[entry.candidate], places[entry.case]
        if not state.results.is_run[pair]:
            state.results.record(*pair, entry.values)
    others = len(entries) - len(own)
    warning = f"the log has {counted(others, 'row')} of other candidates or cases, which did not count"
    return own, [warning] if others else []


def _numbers_by_spelling(found: Named, log: Log, argument: str) -> dict[str, int]:
    numbers = {log.spelling(name): at for at, name in enumerate(found.names)}
    if found.are_positions or len(numbers) < len(found.names):
        raise InvalidInput(f"{option('log')} needs a name of its own for each of the {argument}; give a dict by name")
    return numbers


def _run(state: Race, calls: Calls, budget: int | None, log: Log | None, show: Show | None) -> list[Entry]:
    """Until the race is over, or a budget has run out. Gives the calls that never succeeded."""
    pool_size = state.results.is_run.size
    with ExitStack() as stack:
        if log:
            stack.enter_context(log.appending())
        show = show or stack.enter_context(progress_bar(pool_size))
        stage = ""
        evaluations = 0

        def on_result() -> None:
            nonlocal evaluations
            evaluations += 1
            if show:
                show(stage, evaluations / pool_size)

        evaluator = Evaluator(calls, state, log, on_result)
        while True:
            pairs = next_within_budget(state, budget)
            _require_useful_epsilon(state)
            if not pairs or evaluator.has_spent_all:
                return evaluator.failures
            stage = still_in(_not_beaten(state, calls.candidates.names), len(calls.candidates.names))
            evaluations = state.evaluations
            evaluator.run_round(pairs)


def _require_useful_epsilon(state: Race) -> None:
    """One that spans a whole scale would let anyone cover anyone, and is likely a slip, such as 2 for 0.02."""
    for criterion, evidence in zip(state.rules.criteria, state.evidence, strict=False):
        scale = evidence.sample.scale
        if scale and criterion.epsilon.amount >= scale[1] - scale[0]:
            whole = f"the whole scale of {quote(criterion.name)}, from {amount(scale[0])} to {amount(scale[1])}"
            raise InvalidInput(f"{option('epsilon')}: {amount(criterion.epsilon.amount)} spans {whole}; give less")


def _not_beaten(state: Race, names: list[str]) -> list[str]:
    allocation = state.allocation
    if allocation is None:
        return names
    return [names[at] for at in np.flatnonzero(allocation.is_member | ~allocation.is_proven)]


def _about(failures: Sequence[Entry]) -> str:
    first = failures[0]
    example = f"{quote(first.candidate)} on the case {quote(first.case)}: {quote(first.failure)}"
    return f"{counted(len(failures), 'evaluation')} raised on every try, and gave no result. The first was {example}"
