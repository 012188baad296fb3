"""`front`: the rows that no other row beats."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import chain
from operator import itemgetter
from typing import TYPE_CHECKING, Any

import numpy as np

from paretoq._analysis.arguments import Columns, Number, PerCriterion, Tests, given, names_of
from paretoq._analysis.judging import judge_all
from paretoq._analysis.loading import load
from paretoq._analysis.problems import Problem
from paretoq._analysis.questions import question
from paretoq._analysis.results import Answer, Export, JudgedResult
from paretoq._analysis.running import Runner
from paretoq._display.blocks import Block, Listing
from paretoq._display.phrases import counted, headers_of, lead, line_of, name_of
from paretoq_engine.exact.columns import Ints
from paretoq_engine.measures.dominance import above_and_below
from paretoq_engine.tools.numbering import Records
from paretoq_specs.errors import InvalidInput, quote, suggestion
from paretoq_specs.options import option

if TYPE_CHECKING:
    from paretoq._client import Client

_EXCLUDED_SHOWN = 10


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
    whole = load(data, maximize, minimize, id, where, options, group_by=group_by, needs_cases=confidence is not None)
    noise = whole.per_criterion(epsilon, "epsilon")
    asked = _indices_named(whole, names_of(explain))
    if confidence is not None:
        whole.epsilon_under_noise(epsilon)
    runner = Runner(client, options.get("on_progress"))
    # For an array in this process, witnesses are found when they are first asked for.
    later = whole.every_row_counts and client is None
    result = FrontResult._solve(
        runner, whole, group_by, epsilon=noise, witnesses=bool(noise or (witnesses and not later))
    )
    result._asked = asked
    result._owes_witnesses = bool(witnesses and later)
    if confidence is not None:
        result._judged = judge_all(runner, [each.part for each in result._answers], confidence, epsilon=noise)
    return result


def _indices_named(whole: Problem, names: list[str]) -> list[int]:
    if not names:
        return []
    ids = whole.rows.ids_at(indices := whole.rows.indices.tolist())
    for name in names:
        if name not in ids:
            raise InvalidInput(
                f"{option('explain')}: no row that counts has the id {quote(name)}; {suggestion(name, ids[:5000])}"
            )
    return [index for index, name in zip(indices, ids, strict=True) if name in names]


class FrontResult(JudgedResult):
    """`indices` are the rows on the front, ascending."""

    _TOOL = "pareto-front-find", "2.0.0"
    _asked: Sequence[int] = ()
    _owes_witnesses = False

    @cached_property
    def indices(self) -> list[int]:
        return super().indices if len(self._answers) == 1 else sorted(super().indices)

    @cached_property
    def beaten_by(self) -> dict[int, int]:
        """For each excluded row's index, that of the first row to beat it."""
        pairs = ((each.part.rows.indices, self._excluded(each)) for each in self._answers)
        return dict(sorted(pair for indices, both in pairs for pair in indices[np.column_stack(both)].tolist()))

    def to_dict(self) -> dict[str, Any]:
        members = list[dict[str, Any]]()
        excluded = list[dict[str, Any]]()
        for answer in self._answers:
            if self._owes_witnesses:
                self._excluded(answer)
            rows = answer.part.rows
            tag = given(group=answer.part.group)
            told = self._told(answer)
            members += [
                {
                    "index": index,
                    "id": rows.id_of(at),
                    "values": dict(zip(rows.names, rows.cells(at), strict=True)),
                    **tag,
                }
                for at, index in zip(self._positions(answer), told["nondominated_indices"], strict=True)
            ]
            entries = told.get("excluded", ())
            ids = rows.ids_at([entry["index"] for entry in entries])
            excluded += [
                {"index": entry["index"], "id": name, **entry, **tag} for entry, name in zip(entries, ids, strict=True)
            ]
        for entries in (members, excluded):
            entries.sort(key=itemgetter("index"))
        witnessed = all("excluded" in each.output for each in self._answers)
        told = given(excluded=excluded if witnessed else None, skipped=self.skipped)
        return {"front": members, **told, **self._context()}

    def _positions(self, answer: Answer) -> Ints:
        return np.asarray(answer.output["nondominated_indices"], np.intp)

    def _excluded(self, answer: Answer) -> tuple[Ints, Ints]:
        """The excluded rows of a group, and for each the first row that beats it."""
        if "excluded" not in answer.output:
            answer.output.update(Runner(None).run(*self._TOOL, answer.part.input()))
        found = answer.output["excluded"]
        if not isinstance(found, Records):
            found = Records(
                {name: np.array([each[name] for each in found], np.intp) for name in ("index", "dominated_by")}
            )
            answer.output["excluded"] = found
        return found.fields["index"], found.fields["dominated_by"]

    def _export(self, typed: bool) -> Export:
        if not self._judged:
            return self._rows_with(["status", "beaten_by", "reason"], self._statuses(), typed)
        ends = [f"{name} {end}" for name in self._whole.rows.names for end in ("low", "high")]
        lines = (
            (index, [entry["verdict"], entry["beaten_by"], entry.get("reason"), *chain(*entry["intervals"])])
            for each in self._judged
            for index, entry in zip(each.part.rows.indices.tolist(), each.candidates, strict=True)
        )
        return self._rows_with(["verdict", "beaten_by", "reason", *ends], lines, typed)

    def _statuses(self) -> Iterator[tuple[int, Sequence[Any]]]:
        for answer in self._answers:
            yield from (
                (index, ["front", None, None]) for index in answer.part.rows.indices[self._positions(answer)].tolist()
            )
        for answer in self._answers:
            rows = answer.part.rows
            for loser, winner in zip(*self._excluded(answer), strict=True):
                yield int(rows.indices[loser]), ["excluded", rows.id_of(winner), lead(rows, winner, loser)]
        yield from (
            (each["index"], ["skipped", None, each["reason"]])
            for each in self.skipped
            if self._whole.rows.reduced_from is None
        )

    def _blocks(self) -> Iterator[Block]:
        for answer in self._answers if self._asked or not self._judged else ():
            yield from self._blocks_of(answer)
        yield from self._verdict_blocks()

    def _blocks_of(self, answer: Answer) -> Iterator[Block]:
        rows = answer.part.rows
        costs = answer.part.table.costs()
        members = self._positions(answer)
        best_first = members[np.lexsort([cells[members] for cells in reversed(costs)])].tolist()
        title = self._titled(f"{len(members):,} of {counted(len(rows), rows.noun)} on the front", answer.part)
        yield Listing(headers_of(rows), best_first, partial(line_of, rows), title)
        asked = np.isin(rows.indices, self._asked)
        for position in members[asked[members]].tolist():
            yield f"{name_of(rows, position)} is on the front: no row beats it"
        losers: Any = np.delete(np.arange(len(rows)), members)

        def beaten(loser: int) -> list[str]:
            if "excluded" in answer.output:
                winner = self._excluded(answer)[1][losers.searchsorted(loser)]
            else:
                winner = above_and_below(costs, loser)[0][0]
            return [name_of(rows, loser), name_of(rows, winner), lead(rows, winner, loser)]

        shown = losers[asked[losers]] if self._asked else losers
        if len(shown):
            headers = [rows.id_column or "index", "beaten by", "which has"]
            most = None if self._asked else _EXCLUDED_SHOWN
            yield Listing(headers, shown, beaten, self._titled("Excluded", answer.part), most)
