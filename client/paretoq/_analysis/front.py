"""`front`: the rows that no other row beats."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from paretoq._analysis.arguments import Columns, Number, PerCriterion, Tests, given, names_of
from paretoq._analysis.arrays import ArrayProblem
from paretoq._analysis.judging import judge_all
from paretoq._analysis.loading import load
from paretoq._analysis.problems import Problem
from paretoq._analysis.questions import question
from paretoq._analysis.results import ExportedTable
from paretoq._analysis.row_results import JudgedResult
from paretoq._analysis.running import Runner
from paretoq._analysis.shortcuts import ONE_THREAD, solved_as, with_shortcut
from paretoq._analysis.solving import Answer, Solved, solve_groups
from paretoq._display.blocks import Block, Listing
from paretoq._display.phrases import counted, headers_of, lead, line_of, name_of
from paretoq_engine.exact.columns import Ints
from paretoq_engine.measures.dominance import first_above
from paretoq_engine.solvers.dominance.fronts import on_front
from paretoq_specs.errors import InvalidInput, quote, suggestion
from paretoq_specs.options import option
from paretoq_specs.records import Records

if TYPE_CHECKING:
    from paretoq._service.client import Client

_EXCLUDED_SHOWN = 10
_TOOL = "pareto-front-find", "2.0.0"


def _of_small_array(problem: ArrayProblem, witnesses: bool = True) -> FrontResult:
    members = on_front(problem.table.costs(), ONE_THREAD).nonzero()[0]
    return FrontResult(solved_as(problem, {"nondominated_indices": members}), lists_excluded=bool(witnesses))


@with_shortcut(_of_small_array)
@question
def front(
    data: Any,
    *,
    maximize: Columns = None,
    minimize: Columns = None,
    id: Columns = None,
    where: Tests = None,
    group_by: Columns = None,
    epsilon: PerCriterion = None,
    explain: Columns = None,
    witnesses: bool = True,
    confidence: Number | None = None,
    client: Client | None = None,
    **options: Any,
) -> FrontResult:
    """Find the rows that no other row beats.

    Differences up to `epsilon` count as noise; "10%" is a share of the value. `explain` names the ids whose fate the
    result should show. Without `witnesses`, `to_dict` does not say who beats each excluded row, which for a large
    table is most of the work.
    With `confidence`, the result's `candidates` say which verdicts the noise in the cases allows.

    >>> runs = [{"name": "a", "score": 0.9, "cost": 4}, {"name": "b", "score": 0.8, "cost": 5}]
    >>> front(runs, maximize=["score"], minimize=["cost"]).ids
    ['a']
    """
    problem = load(data, maximize, minimize, id, where, options, group_by=group_by, needs_cases=confidence is not None)

    noise = problem.per_criterion(epsilon, "epsilon")
    explained = _indices_named(problem, names_of(explain))
    if confidence is not None:
        problem.epsilon_under_noise(epsilon)  # which refuses one that would pass anything
    # An array in this process is often asked for its front alone, so its witnesses wait until they are wanted.
    can_wait = problem.every_row_counts and client is None
    needs_witnesses_now = bool(noise or (witnesses and not can_wait))

    runner = Runner(client, options.get("on_progress"))
    solved = solve_groups(runner, _TOOL, problem, group_by, epsilon=noise, witnesses=needs_witnesses_now)
    if confidence is not None:
        parts = [each.part for each in solved.answers]
        solved = replace(solved, judged=judge_all(runner, parts, confidence, epsilon=noise))
    return FrontResult(solved, explained, lists_excluded=bool(noise or witnesses))


def _indices_named(problem: Problem, names: list[str]) -> list[int]:
    if not names:
        return []
    indices = problem.rows.indices.tolist()
    ids = problem.rows.ids_at(indices)
    for name in names:
        if name not in ids:
            raise InvalidInput(
                f"{option('explain')}: no row that counts has the id {quote(name)}; {suggestion(name, ids[:5000])}"
            )
    return [index for index, name in zip(indices, ids, strict=True) if name in names]


class _Excluded(NamedTuple):
    """Positions in a group: the rows off its front, ascending, and for each the first row that beats it."""

    rows: Ints
    beaten_by: Ints


def _excluded_of(answer: Answer) -> _Excluded:
    """If the tool was not asked for them, it is asked now."""
    output = answer.output if "excluded" in answer.output else Runner(None).run(_TOOL, answer.part.input())
    entries = output["excluded"]
    if isinstance(entries, Records):
        return _Excluded(entries.fields["index"], entries.fields["dominated_by"])
    rows = np.array([each["index"] for each in entries], np.intp)
    return _Excluded(rows, np.array([each["dominated_by"] for each in entries], np.intp))


class FrontResult(JudgedResult):
    """`indices` are the rows on the front, ascending."""

    _TOOL = _TOOL

    def __init__(self, solved: Solved, explained: Sequence[int] = (), *, lists_excluded: bool) -> None:
        super().__init__(solved)
        self._explained = explained
        self._lists_excluded = lists_excluded

    @cached_property
    def indices(self) -> list[int]:
        return super().indices if len(self._answers) == 1 else sorted(super().indices)

    @cached_property
    def beaten_by(self) -> dict[int, int]:
        """For each excluded row's index, that of the first row to beat it."""
        pairs = []
        for answer, excluded in zip(self._answers, self._excluded, strict=True):
            pairs += answer.part.rows.indices[np.column_stack(excluded)].tolist()
        return dict(sorted(pairs))

    def to_dict(self) -> dict[str, Any]:
        by_index = itemgetter("index")
        answer: dict[str, Any] = {"front": sorted(self._member_entries(), key=by_index)}
        if self._lists_excluded:
            answer["excluded"] = sorted(self._excluded_entries(), key=by_index)
        return answer | {"skipped": self.skipped} | self._about_the_table()

    @cached_property
    def _excluded(self) -> list[_Excluded]:
        """For each group."""
        return list(map(_excluded_of, self._answers))

    def _positions(self, answer: Answer) -> Ints:
        return np.asarray(answer.output["nondominated_indices"], np.intp)

    def _of_group(self, name: str) -> Self:
        return type(self)(self._solved.only(name), lists_excluded=self._lists_excluded)

    def _member_entries(self) -> Iterator[dict[str, Any]]:
        for answer in self._answers:
            rows = answer.part.rows
            group = given(group=answer.part.group)
            for at in self._positions(answer):
                values = dict(zip(rows.names, rows.cells(at), strict=True))
                yield {"index": int(rows.indices[at]), "id": rows.id_of(at), "values": values, **group}

    def _excluded_entries(self) -> Iterator[dict[str, Any]]:
        for answer, excluded in zip(self._answers, self._excluded, strict=True):
            rows = answer.part.rows
            group = given(group=answer.part.group)
            indices = rows.indices[excluded.rows].tolist()
            winners = rows.indices[excluded.beaten_by].tolist()
            for index, id, winner in zip(indices, rows.ids_at(indices), winners, strict=True):
                yield {"index": index, "id": id, "dominated_by": winner, **group}

    def _export(self, typed: bool) -> ExportedTable:
        if not self._solved.judged:
            return self._rows_with(["status", "beaten_by", "reason"], self._statuses(), typed)
        ends = [f"{name} {end}" for name in self._problem.rows.names for end in ("low", "high")]
        return self._rows_with(["verdict", "beaten_by", "reason", *ends], self._verdict_lines(), typed)

    def _verdict_lines(self) -> Iterator[tuple[int, Sequence[Any]]]:
        for judged in self._solved.judged:
            for index, entry in zip(judged.part.rows.indices.tolist(), judged.candidates, strict=True):
                yield index, [entry["verdict"], entry["beaten_by"], entry.get("reason"), *chain(*entry["intervals"])]

    def _statuses(self) -> Iterator[tuple[int, Sequence[Any]]]:
        for answer in self._answers:
            for index in answer.part.rows.indices[self._positions(answer)].tolist():
                yield index, ["front", None, None]
        for answer, excluded in zip(self._answers, self._excluded, strict=True):
            rows = answer.part.rows
            for loser, winner in zip(*excluded, strict=True):
                yield int(rows.indices[loser]), ["excluded", rows.id_of(winner), lead(rows, winner, loser)]
        if self._problem.rows.reduced_from is None:  # otherwise the skipped rows are cases, and these are candidates
            for each in self.skipped:
                yield each["index"], ["skipped", None, each["reason"]]

    def _blocks(self) -> Iterator[Block]:
        if self._explained or not self._solved.judged:
            for answer in self._answers:
                yield from self._blocks_of(answer)
        yield from self._verdict_blocks()

    def _blocks_of(self, answer: Answer) -> Iterator[Block]:
        rows = answer.part.rows
        costs = answer.part.table.costs()
        members = self._positions(answer)
        best_first = members[np.lexsort([cells[members] for cells in reversed(costs)])].tolist()
        title = self._titled(f"{len(members):,} of {counted(len(rows), rows.noun)} on the front", answer.part)
        yield Listing(headers_of(rows), best_first, partial(line_of, rows), title)

        is_explained = np.isin(rows.indices, self._explained)
        for position in members[is_explained[members]].tolist():
            yield f"{name_of(rows, position)} is on the front: no row beats it"

        losers: Any = np.delete(np.arange(len(rows)), members)
        winners = _excluded_of(answer).beaten_by if "excluded" in answer.output else None

        def line(loser: int) -> list[str]:
            # Only a few rows are shown, so finding theirs is quicker than asking the tool about all.
            winner = first_above(costs, loser) if winners is None else winners[losers.searchsorted(loser)]
            return [name_of(rows, loser), name_of(rows, winner), lead(rows, winner, loser)]

        shown = losers[is_explained[losers]] if self._explained else losers
        if len(shown):
            headers = [rows.id_column or "index", "beaten by", "which has"]
            most = None if self._explained else _EXCLUDED_SHOWN
            yield Listing(headers, shown, line, self._titled("Excluded", answer.part), most)
