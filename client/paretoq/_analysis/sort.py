"""`sort`: every row's front and crowding distance."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

from paretoq._analysis.arguments import Columns, Tests
from paretoq._analysis.loading import load
from paretoq._analysis.questions import question
from paretoq._analysis.results import Answer, RowsResult
from paretoq._analysis.running import Runner
from paretoq._display.blocks import Block, Listing
from paretoq._display.phrases import counted, headers_of, line_of, listed_briefly, row_keys
from paretoq_engine.exact.numbers import plain_number
from paretoq_engine.tools.numbering import plain
from paretoq_tables.doubts import Decision

if TYPE_CHECKING:
    from paretoq._client import Client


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
    whole = load(data, maximize, minimize, id, where, options, group_by=group_by)
    runner = Runner(client, options.get("on_progress"))
    return SortResult._solve(runner, whole, group_by, select=plain_number(select), crowding=bool(crowding))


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
        return self._spread("ranks")

    @cached_property
    def crowding(self) -> list[float | None]:
        """Likewise, each row's crowding distance."""
        return [each and float(each) for each in self._spread("crowding")]

    def __bool__(self) -> bool:
        return len(self._whole.rows) > 0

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
        crowded = all("crowding" in each.output for each in self._answers)
        return {"front": self._by_row("ranks")} | ({"crowding": self._by_row("crowding")} if crowded else {})

    def _blocks(self) -> Iterator[Block]:
        return map(self._listing, self._answers)

    def _listing(self, answer: Answer) -> Listing:
        rows = answer.part.rows
        output = answer.output
        crowding = answer.output.get("crowding")

        def line(at: int) -> list[str]:
            distance = [] if crowding is None else [f"{float(crowding[at]):.4g}"]
            return [str(output["ranks"][at]), *line_of(rows, at), *distance]

        title = f"{counted(len(rows), 'row')} in {counted(len(output['fronts']), 'front')}"
        if "selected_indices" in output:
            title = f"The best {len(output['selected_indices']):,} of {title}"
        headers = ["front", *headers_of(rows), *([] if crowding is None else ["crowding"])]
        return Listing(headers, self._positions(answer), line, self._titled(title, answer.part))
