"""`choose`: from a front to a decision."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, Self

from paretoq._analysis.arguments import (
    Columns,
    Number,
    PerCriterion,
    Tests,
    assignments,
    column_of,
    given,
    names_of,
)
from paretoq._analysis.judging import judge_all
from paretoq._analysis.loading import load
from paretoq._analysis.noisy_picks import CHOOSE_TOOL, NoisyPick, pick_under_noise
from paretoq._analysis.problems import Problem
from paretoq._analysis.questions import question
from paretoq._analysis.row_results import JudgedResult
from paretoq._analysis.running import Runner
from paretoq._analysis.solving import Answer, Solved, solve_groups
from paretoq._display.blocks import Block, Listing
from paretoq._display.phrases import (
    as_json_by,
    counted,
    headers_of,
    line_of,
    listed,
    measured,
    name_of,
)
from paretoq_engine.exact.numbers import plain_number
from paretoq_specs.digits import amount
from paretoq_specs.errors import InvalidInput
from paretoq_specs.options import option
from paretoq_tables.shaping.selection import Selection

if TYPE_CHECKING:
    from paretoq._service.client import Client

Limit = Mapping[Any, Number] | str | Sequence[str] | None

_TRADES_SHOWN = 30


@question
def choose(
    data: Any,
    *,
    maximize: Columns = None,
    minimize: Columns = None,
    id: Columns = None,
    where: Tests = None,
    group_by: Columns = None,
    at_least: Limit = None,
    at_most: Limit = None,
    method: Literal["knee", "weights", "lexicographic", "hypervolume"] | None = None,
    weights: PerCriterion = None,
    order: Columns = None,
    reference: PerCriterion = None,
    count: int = 1,
    confidence: Number | None = None,
    safe_bounds: bool = False,
    client: Client | None = None,
    **options: Any,
) -> ChooseResult:
    """Pick `count` rows from the front of those within the bounds, and say what they gain and give up.

    The method is the one whose argument is given (`weights`, `order` or `reference`), or else the knee. With
    `confidence`, `close` names the other picks that the noise allows, and `safe_bounds` holds a candidate's whole
    interval to the bounds.

    >>> runs = {"name": ["a", "b", "c"], "score": [0.9, 0.8, 0.5], "cost": [4, 2, 1]}
    >>> choose(runs, maximize="score", minimize="cost", at_least={"score": 0.75}, order="cost").ids
    ['b']
    """
    if safe_bounds and (confidence is None or (at_least is None and at_most is None)):
        needs = f"{option('confidence')}, and {option('at_least')} or {option('at_most')}"
        raise InvalidInput(f"{option('safe_bounds', True)} holds intervals to bounds, so it needs {needs}")
    problem = load(data, maximize, minimize, id, where, options, group_by=group_by, needs_cases=confidence is not None)
    runner = Runner(client, options.get("on_progress"))
    by_importance = order.split(",") if isinstance(order, str) else names_of(order)
    asked = given(
        constraints=constraints_of(problem, at_least, at_most) or None,
        method=method,
        weights=problem.per_criterion(weights, "weights"),
        order=[problem.criterion(name, "order") for name in by_importance] or None,
        reference=problem.per_criterion(reference, "reference"),
        count=plain_number(count),
    )
    if confidence is None or not len(problem.rows):
        return ChooseResult(solve_groups(runner, CHOOSE_TOOL, problem, group_by, **asked), count)

    column = column_of(group_by)
    parts = problem.groups(column)
    judged = judge_all(runner, parts, confidence)
    picks = [pick_under_noise(runner, each, len(parts), asked, safe_bounds) for each in judged]
    return ChooseResult(Solved(problem, [each.answer for each in picks], column, judged), count, picks)


def constraints_of(problem: Problem, at_least: Limit, at_most: Limit) -> list[dict[str, Any]]:
    return [*_constraints(problem, at_least, "at_least", "min"), *_constraints(problem, at_most, "at_most", "max")]


def _constraints(problem: Problem, bounds: Limit, argument: str, end: str) -> Iterator[dict[str, Any]]:
    for name, bound in assignments(bounds, argument):
        at = problem.criterion(name, argument)
        yield {"criterion": at, end: problem.number(bound, at, argument)}


class ChooseResult(JudgedResult):
    """`indices` are the rows chosen, the first choice first. There are none if no row meets the bounds."""

    _TOOL = CHOOSE_TOOL
    _ANSWER = "the pick is"

    def __init__(self, solved: Solved, count: int, picks: Sequence[NoisyPick] = ()) -> None:
        super().__init__(solved)
        self._count = count
        self._picks = picks

    @property
    def method(self) -> str:
        return str(self._only("method"))

    @property
    def nearest_misses(self) -> list[int]:
        """Where no row meets the bounds, the indices of those that come nearest."""
        return [miss["index"] for miss in self._only("nearest_misses")]

    @property
    def ties(self) -> list[int]:
        """The rows left unchosen that the method rates as highly as the last one chosen."""
        return list(self._only("tied_indices") or ())

    @property
    def close(self) -> list[str]:
        """With `confidence`: the ids of the other candidates that could be the pick, for all that the data show."""
        return [name for each in self._picks for name in each.close]

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | given(close=self.close if self._picks else None)

    def _positions(self, answer: Answer) -> list[int]:
        return list(answer.output["selected_indices"])

    def _of_group(self, name: str) -> Self:
        picks = [each for each in self._picks if each.answer.part.group == name]
        return type(self)(self._solved.only(name), self._count, picks)

    def _added(self) -> dict[str, list[Any]]:
        return {"choice": [place + 1 for each in self._answers for place in range(len(self._positions(each)))]}

    def _blocks(self) -> Iterator[Block]:
        for answer in self._answers:
            if answer.output["choices"]:
                yield from self._choices(answer)
            else:
                yield self._misses(answer)
        yield from self._verdict_blocks()
        for each in self._picks:
            yield from (self._titled(text, each.answer.part) for text in each.remarks())

    def _choices(self, answer: Answer) -> Iterator[Block]:
        rows = answer.part.rows
        output = answer.output
        chosen = self._positions(answer)
        how = output["method"] + ("" if output["exact"] else " (greedily: a better set may exist)")
        feasible = counted(output["feasible_count"], rows.noun)
        title = f"Chosen by {how}, from a front of {output['front_size']:,} among {feasible}"
        if output["front_size"] == 1:  # no method had a say
            title = f"The best of {feasible}"
        sheet = rows.sheet
        tested = [at for at in rows.tested if sheet.names[at] not in (*rows.names, rows.id_column)]
        yield Listing(
            [*headers_of(rows), *(sheet.names[at] for at in tested)],
            chosen,
            lambda row: [*line_of(rows, row), *(sheet.columns[at][rows.indices[row]].strip() for at in tested)],
            self._titled(title, answer.part),
        )
        yield from self._tie(answer)
        if len(chosen) < self._count:
            yield f"The front has no more to choose from; sort with {option('select')} goes on to the rows behind it"
        trades = [
            [
                name_of(rows, choice["index"]),
                name_of(rows, other["index"]),
                _amounts(rows, other["gains"]),
                _amounts(rows, other["gives_up"]),
            ]
            for choice in output["choices"]
            for other in choice["neighbours"]
        ]
        if trades:
            yield Listing(["choice", "against", "gains", "gives up"], trades[:_TRADES_SHOWN], title="Trade-offs")
        if len(trades) > _TRADES_SHOWN:
            yield f"... and {len(trades) - _TRADES_SHOWN:,} more; {as_json_by()} gives them all"

    def _tie(self, answer: Answer) -> Iterator[str]:
        rows = answer.part.rows
        output = answer.output
        tied = [name_of(rows, at) for at in output.get("tied_indices", ())]
        if not tied:
            return
        chosen = self._positions(answer)
        twins = [at for at in output["tied_indices"] if any(rows.cells(at) == rows.cells(pick) for pick in chosen)]
        picks = listed([name_of(rows, at) for at in chosen])
        if len(twins) == len(tied):
            yield f"That was a tie: {listed(tied)} and {picks} are equal on every criterion, so the first row was taken"
        else:
            advice = f"{option('weights')} or {option('order')} would settle it"
            yield f"That was a tie: by {output['method']}, {picks} rates no higher than {listed(tied)}. {advice}"

    def _misses(self, answer: Answer) -> Block:
        misses = answer.output["nearest_misses"]
        if not misses:
            return self._titled("There are no rows to choose from", answer.part)
        return Listing(
            [*headers_of(answer.part.rows), "misses by"],
            misses,
            lambda miss: [*line_of(answer.part.rows, miss["index"]), _amounts(answer.part.rows, miss["misses"])],
            self._titled("No row meets the bounds. These come nearest", answer.part),
        )


def _amounts(rows: Selection, entries: list[dict[str, Any]]) -> str:
    return ", ".join(measured(rows, entry["criterion"], amount(entry["by"])) for entry in entries)
