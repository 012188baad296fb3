"""Calls the user's function for the pairs of one round, and records what it returns."""

import inspect
import math
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np

from paretoq._analysis.racing.calling import for_each, wait_for
from paretoq._analysis.racing.log import Entry, Log
from paretoq._analysis.racing.names import Named
from paretoq._analysis.racing.outages import MOST_IN_A_ROW, Outages
from paretoq_engine.exact.numbers import plain_number
from paretoq_engine.measures.racing.race import Race
from paretoq_engine.tools.evaluations_plan_v1 import LARGEST_RESULT
from paretoq_specs.errors import InvalidInput, JobFailed, printable, quote, suggestion
from paretoq_specs.options import option

# A candidate's number, and the place of a case in the race's order.
Pair = tuple[int, int]

# The calls that raised are tried again after the rest of their round, and after these pauses.
_RETRY_PAUSES_S = (0.0, 0.05, 0.5, 2.0, 8.0)
# The others are made only while an outage could explain a failure.
_SURE_RETRIES = 3
_LONGEST_FAILURE = 300


@dataclass(frozen=True)
class Calls:
    """`cases` are in the race's order. `caps` and `most_totals` are by criterion, and infinite where there is none."""

    evaluate: Callable[[Any, Any], Any]
    candidates: Named
    cases: Named
    concurrency: int
    caps: Sequence[float]
    most_totals: Sequence[float]


class _Failure(NamedTuple):
    last_error: Exception
    first_at: float


class Evaluator:
    def __init__(self, calls: Calls, race: Race, log: Log | None, on_result: Callable[[], None]) -> None:
        self._calls = calls
        self._results = race.results
        self._criteria = [each.name for each in race.rules.criteria]
        self._log = log
        self._on_result = on_result
        self._outages = Outages(race.results, allows_broken=race.rules.missing == "worst")
        self._totals: list[float] = np.nansum(race.results.values, axis=(1, 2)).tolist()
        self._lock = threading.Lock()
        self._failing: dict[Pair, _Failure] = {}
        self._has_any_returned = bool((~np.isnan(race.results.values)).any())
        self.failures: list[Entry] = []

    @property
    def has_spent_all(self) -> bool:
        return any(map(float.__ge__, self._totals, self._calls.most_totals))

    def run_round(self, pairs: Sequence[Pair]) -> None:
        self._try(pairs)
        self._retry()
        if self.has_spent_all:  # they have not had all their tries, and a race that resumes will make them
            return
        if self._failing and not self._has_any_returned:
            pair = next(iter(self._failing))
            raise self._failure(pair, "failed, as did every other call,")
        for pair, failure in self._failing.items():
            no_results = [math.nan] * len(self._criteria)
            self.failures.append(self._record(pair, no_results, _described(failure.last_error)))
        self._failing.clear()

    def _retry(self) -> None:
        """The count of retries starts again whenever one succeeds."""
        in_vain = 0
        while self._failing and not self.has_spent_all and self._is_worth_a_retry(in_vain):
            if in_vain < len(_RETRY_PAUSES_S):
                time.sleep(_RETRY_PAUSES_S[in_vain])
            pairs = list(self._failing)
            self._try(pairs)
            in_vain = in_vain + 1 if len(self._failing) == len(pairs) else 0

    def _is_worth_a_retry(self, in_vain: int) -> bool:
        if in_vain < _SURE_RETRIES:
            return True
        maybe_down = {pair[0] for pair in self._failing if self._could_be_outage(pair)}
        if in_vain < len(_RETRY_PAUSES_S) and self._has_any_returned:
            return bool(maybe_down)
        return any(map(self._outages.is_waiting_for, maybe_down))

    def _could_be_outage(self, pair: Pair) -> bool:
        return self._outages.could_explain(pair[0], self._failing[pair].first_at)

    def _try(self, pairs: Sequence[Pair]) -> None:
        for_each(self._evaluate, takewhile(lambda _: not self.has_spent_all, pairs), self._calls.concurrency)

    def _evaluate(self, pair: Pair) -> None:
        candidate, place = pair
        self._outages.wait()
        began_at = time.perf_counter()
        try:
            returned = self._calls.evaluate(self._calls.candidates.items[candidate], self._calls.cases.items[place])
            if not isinstance(returned, dict) and inspect.isawaitable(returned):
                returned = wait_for(returned)
        except Exception as error:
            with self._lock:
                self._note_error(pair, error, began_at)
            return
        values = self._values_of(returned, pair)
        with self._lock:
            self._has_any_returned = True
            self._failing.pop(pair, None)
            self._outages.succeeded(candidate, began_at)
            entry = self._record(pair, values)
        require_within_caps(entry, self._criteria, self._calls.caps)

    def _note_error(self, pair: Pair, error: Exception, began_at: float) -> None:
        candidate, place = pair
        first_at = self._failing[pair].first_at if pair in self._failing else time.perf_counter()
        self._failing[pair] = _Failure(error, first_at)
        if not self._could_be_outage(pair):
            return
        self._outages.failed(candidate, place, began_at)
        if self._outages.has_given_up(candidate):
            raise self._failure(pair, f"failed on {MOST_IN_A_ROW} cases in a row, last")

    def _failure(self, pair: Pair, what: str) -> JobFailed:
        error = self._failing[pair].last_error
        who = quote(self._calls.candidates.names[pair[0]])
        resuming = "The log has every result so far" if self._log else f"With {option('log')} it would resume"
        failure = JobFailed(f"{who} {what} with {printable(_described(error))}. {resuming}", "evaluation_failed")
        failure.__cause__ = error
        return failure

    def _record(self, pair: Pair, values: Sequence[float], failure: str = "") -> Entry:
        candidate, place = pair
        entry = Entry(self._calls.candidates.names[candidate], self._calls.cases.names[place], values, failure)
        if self._log:
            self._log.append(entry)
        self._results.record(candidate, place, values)
        for at, value in enumerate(values):
            if not math.isnan(value):
                self._totals[at] += value
        self._on_result()
        return entry

    def _values_of(self, returned: Any, pair: Pair) -> list[float]:
        try:
            return [_value_of(returned, name) for name in self._criteria]
        except InvalidInput as error:
            candidate = quote(self._calls.candidates.names[pair[0]])
            case = quote(self._calls.cases.names[pair[1]])
            raise InvalidInput(f"evaluating {candidate} on the case {case}: {error.detail}") from None


def _value_of(returned: Any, name: str) -> float:
    """NaN for a result that is missing."""
    if not isinstance(returned, Mapping):
        raise InvalidInput(f"it returned {quote(returned)}; return a dict with a number for each criterion")
    if name not in returned:
        raise InvalidInput(f"its result has no {quote(name)}; {suggestion(name, list(map(str, returned)))}")
    value = returned[name]
    if value is None:
        return math.nan
    if not isinstance(value, float | int | np.floating | np.integer | np.bool_ | Decimal | Fraction):
        raise InvalidInput(f"{quote(name)} is {quote(value)}; return a number, or None if it is missing")
    number = _double_of(value)
    if abs(number) > LARGEST_RESULT:
        raise InvalidInput(f"{quote(name)} is infinite or huge; return a finite value, such as the time limit")
    return number


def _double_of(value: Any) -> float:
    """A narrow float means its own shortest decimal, as it does in a table."""
    try:
        return float(plain_number(value) if isinstance(value, np.float32 | np.float16) else value)
    except OverflowError:
        return math.inf


def require_within_caps(entry: Entry, criteria: Sequence[str], caps: Sequence[float]) -> None:
    for name, value, cap in zip(criteria, entry.values, caps, strict=True):
        if value > cap:
            seen = f"{quote(entry.candidate)} has a {quote(name)} of {value:g} on the case {quote(entry.case)}"
            raise InvalidInput(f"{option('cap')}: {seen}; give a cap that is no lower than that")


def _described(error: Exception) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")[:_LONGEST_FAILURE]
