"""`sort`: every row's front and crowding distance."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

from paretoq._analysis.arguments import Columns, Tests
from paretoq._analysis.arrays import ArrayProblem
from paretoq._analysis.loading import load
from paretoq._analysis.questions import question
from paretoq._analysis.row_results import RowsResult
from paretoq._analysis.running import Runner
from paretoq._analysis.shortcuts import ONE_THREAD, solved_as, with_shortcut
from paretoq._analysis.solving import Answer, solve_groups
from paretoq._display.blocks import Block, Listing
from paretoq._display.phrases import counted, headers_of, line_of, listed_briefly, row_keys
from paretoq_engine.exact.numbers import plain_number
from paretoq_engine.tools.front_sort_v1 import ranks_alone
from paretoq_engine.tools.numbering import plain
from paretoq_specs.digits import Figure
from paretoq_tables.doubts import Decision

if TYPE_CHECKING:
    from paretoq._service.client import Client


def _of_small_array(problem: ArrayProblem, crowding: bool = True) -> SortResult | None:
    return None if crowding else SortResult(solved_as(problem, ranks_alone(problem.table, ONE_THREAD)))


@with_shortcut(_of_small_array)
@question
def sort(
    data: Any,
    *,
    maximize: Columns = None,
    minimize: Columns = None,
    id: Columns = None,
    where: Tests = None,
    group_by: Columns = None,
    select: int | None = None,
    crowding: bool = True,
    client: Client | None = None,
    **options: Any,
) -> SortResult:
    """Rank all rows into successive fronts. `select` keeps the best so many: by front, then by crowding.

    >>> sort([[1, 4], [2, 5], [3, 1]]).fronts
    [[0, 2], [1]]
    """
    problem = load(data, maximize, minimize, id, where, options, group_by=group_by)
    runner = Runner(client, options.get("on_progress"))
    solved = solve_groups(
        runner, SortResult._TOOL, problem, group_by, select=plain_number(select), crowding=bool(crowding)
    )
    return SortResult(solved)


class SortResult(RowsResult):
    """`indices` are the rows front by front, or those selected, best first."""

    _TOOL = "front-sort", "1.0.0"
    _ANSWER = "the best are"

    @property
    def fronts(self) -> list[list[int]]:
        """The indices of each front, the best front first."""
        return list(self._only("fronts"))

    @cached_property
    def ranks(self) -> list[int | None]:
        """Each row's front, from 1, by its position in the data. None for a row that does not count."""
        return self._by_row_of_data("ranks")

    @cached_property
    def crowding(self) -> list[float | None]:
        """Likewise, each row's crowding distance."""
        return [each and float(each) for each in self._by_row_of_data("crowding")]

    def __bool__(self) -> bool:
        return len(self._problem.rows) > 0

    def _decision(self) -> Decision:
        if any("selected_indices" in each.output for each in self._answers):
            return super()._decision()
        fronts = []
        for part, output in self._answers:
            keys = row_keys(part.rows, range(len(part.rows)))
            fronts.append([sorted(keys[at] for at in members) for members in plain(output["fronts"])])
        order = [" = ".join(names[:3]) for own in fronts for names in own]
        return Decision(fronts, f"the order is {listed_briefly(order)}")

    def _positions(self, answer: Answer) -> list[int]:
        if "selected_indices" in answer.output:
            return list(answer.output["selected_indices"])
        return [at for members in plain(answer.output["fronts"]) for at in members]

    def _added(self) -> dict[str, list[Any]]:
        added = {"front": self._by_row("ranks")}
        if all("crowding" in each.output for each in self._answers):
            added["crowding"] = self._by_row("crowding")
        return added

    def _blocks(self) -> Iterator[Block]:
        return map(self._listing, self._answers)

    def _listing(self, answer: Answer) -> Listing:
        rows = answer.part.rows
        output = answer.output
        crowding = answer.output.get("crowding")

        def line(at: int) -> list[str]:
            distance = [] if crowding is None else [_distance(float(crowding[at]))]
            return [str(output["ranks"][at]), *line_of(rows, at), *distance]

        title = f"{counted(len(rows), 'row')} in {counted(len(output['fronts']), 'front')}"
        if "selected_indices" in output:
            title = f"The best {len(output['selected_indices']):,} of {title}"
        headers = ["front", *headers_of(rows), *([] if crowding is None else ["crowding"])]
        return Listing(headers, self._positions(answer), line, self._titled(title, answer.part))


def _distance(crowding: float) -> str:
    return Figure(crowding, 4) if math.isfinite(crowding) else "inf"
