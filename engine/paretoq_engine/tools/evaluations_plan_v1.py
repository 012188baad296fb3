"""evaluations-plan 1.x."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from paretoq_engine.exact.columns import Ints
from paretoq_engine.exact.numbers import integer
from paretoq_engine.measures.confidence import MOST_CANDIDATES, MOST_PAIRED
from paretoq_engine.measures.criteria import Epsilon
from paretoq_engine.measures.racing.race import Race
from paretoq_engine.measures.racing.results import Results, case_order
from paretoq_engine.measures.racing.rules import RaceCriterion, Rules
from paretoq_engine.measures.racing.standings import standings
from paretoq_engine.solvers.context import SolverContext
from paretoq_engine.tools.submission import Rows, Submission
from paretoq_engine.tools.tool import Output, Tool
from paretoq_specs.errors import InvalidInput, LimitExceeded, quote, suggestion

Label = str | int

# The statistics take a result's third power.
LARGEST_RESULT = 1e90


@dataclass(frozen=True)
class Request:
    """`cases` are in the race's order. Each row has its candidate's number, and its case's place in that order."""

    candidates: list[Label]
    cases: list[Label]
    rows: Rows
    owners: Ints
    places: Ints
    missing_rows: list[list[int]]
    rules: Rules
    budget: int | None

    def race(self) -> Race:
        """With the rows' results, and no round played."""
        results = Results(len(self.rules.criteria), len(self.candidates), len(self.cases))
        results.is_run[self.owners, self.places] = True
        for at, column in enumerate(self.rows.table.columns):
            present = np.delete(np.arange(len(self.owners)), self.missing_rows[at])
            results.record_column(at, column.take(present), self.owners[present], self.places[present])
        return Race(results, self.rules)


def parse(submission: Submission) -> Request:
    rows = submission.rows()
    document = submission.document
    candidates = _labels(document["pool"]["candidates"])
    listed_cases = _labels(document["pool"]["cases"])
    _require_distinct(candidates, "/pool/candidates")
    _require_distinct(listed_cases, "/pool/cases")
    order = case_order(list(map(str, listed_cases)), integer(document.get("seed", 0)))
    cases = [listed_cases[at] for at in order]
    epsilons = rows.criteria.epsilon(document.get("epsilon", 0), submission.limits) or []
    criteria = list(map(_criterion, document["criteria"], rows.criteria.signs, epsilons))
    return Request(
        candidates=candidates,
        cases=cases,
        rows=rows,
        owners=_numbers_in(candidates, document, "candidates", rows.summary.rows),
        places=_numbers_in(cases, document, "cases", rows.summary.rows),
        missing_rows=[list(map(integer, each.get("missing", ()))) for each in document["criteria"]],
        rules=Rules(criteria, document.get("confidence", 0.95), document.get("missing", "bound")),
        budget=integer(document["budget"]) if "budget" in document else None,
    )


def _labels(given: Sequence[Any]) -> list[Label]:
    return [label if isinstance(label, str) else integer(label) for label in given]


def _require_distinct(labels: Sequence[Label], pointer: str) -> None:
    seen: set[str] = set()
    for at, name in enumerate(map(str, labels)):
        if name in seen:
            raise InvalidInput.at(f"{pointer}/{at}", f"{quote(name)} is listed twice; give each a name of its own")
        seen.add(name)


def _numbers_in(pool: Sequence[Label], document: dict[str, Any], field: str, row_count: int) -> Ints:
    """Where each row's label stands in the pool. 7 and "7" are one label."""
    names = list(map(str, _labels(document.get(field, ()))))
    if len(names) != row_count:
        raise InvalidInput.at(f"/{field}", f"there are {len(names):,} labels for {row_count:,} rows; give one a row")
    numbers = {str(label): at for at, label in enumerate(pool)}
    found = np.array([numbers.get(name, -1) for name in names], np.int64)
    if (found < 0).any():
        row = int(found.argmin())
        advice = suggestion(names[row], list(numbers)[:5000])
        raise InvalidInput.at(f"/{field}/{row}", f"{quote(names[row])} is not among the pool's {field}; {advice}")
    return found


def _criterion(given: dict[str, Any], sign: int, epsilon: Epsilon) -> RaceCriterion:
    scale = given.get("scale")
    return RaceCriterion(
        name=given.get("name", ""),
        sign=sign,
        epsilon=epsilon,
        scale=scale and (scale[0], scale[1]),
        is_scale_declared="scale" in given,
        is_noisy=given.get("noisy", False),
    )


def _check(request: Request) -> None:
    size = len(request.candidates)
    if size > MOST_CANDIDATES:
        raise LimitExceeded.at("/pool/candidates", f"there are {size:,} candidates; the limit is {MOST_CANDIDATES}")
    sizes = [size, len(request.cases), len(request.rules.criteria)]
    if np.prod(sizes) > MOST_PAIRED:
        counted = "{:,} candidates, {:,} cases and {} criteria".format(*sizes)
        raise LimitExceeded.at("/pool", f"there are {counted}; their product may be {MOST_PAIRED:,}")
    row_count = len(request.owners)
    for at, criterion in enumerate(request.rules.criteria):
        if row_count and max(map(abs, request.rows.summary.bounds[at])) > LARGEST_RESULT:
            raise LimitExceeded.at(f"/criteria/{at}", f"it has a value beyond {LARGEST_RESULT}; use a larger unit")
        if max(request.missing_rows[at], default=-1) >= row_count:
            raise InvalidInput.at(f"/criteria/{at}/missing", f"there are only {row_count:,} rows")
        low, high = criterion.scale or (0, 1)
        if not -LARGEST_RESULT < low < high < LARGEST_RESULT:
            raise InvalidInput.at(f"/criteria/{at}/scale", "give the least that a result can be, and then the most")


def next_within_budget(race: Race, budget: int | None) -> list[tuple[int, int]]:
    """Each candidate to run, with the place of its case."""
    candidates, places = race.next_pairs()
    most = None if budget is None else max(budget - race.evaluations, 0)
    return list(zip(candidates[:most].tolist(), places[:most].tolist(), strict=True))


def output_of(request: Request, race: Race, pairs: Sequence[tuple[int, int]]) -> Output:
    to_run = [{"candidate": request.candidates[owner], "case": request.cases[place]} for owner, place in pairs]
    return {"next": to_run, **standings(race, request.candidates)}


def run(request: Request, context: SolverContext) -> Output:
    race = request.race()
    race.next_pairs(lambda: context.report(race.evaluations / race.results.is_run.size))
    return output_of(request, race, next_within_budget(race, request.budget))


TOOL = Tool("evaluations-plan", "1.0.0", parse, run, _check)
