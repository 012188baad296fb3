"""`knapsack`: the most valuable set of rows within a capacity."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any, Unpack, cast

from paretoq._analysis.arguments import ColumnName, Columns, Number, Options, Tests, read_options
from paretoq._analysis.problems import problem_of
from paretoq._analysis.results import Answer, RowsResult
from paretoq._analysis.running import Runner
from paretoq._analysis.whole_numbers import scaled_knapsack
from paretoq._display.blocks import Block, Listing
from paretoq._display.phrases import amount, counted, headers_of, line_of, measured
from paretoq_engine.exact.numbers import as_cell, exact
from paretoq_specs.cells import Cell
from paretoq_specs.errors import InvalidInput, quote
from paretoq_specs.options import option
from paretoq_tables.reading import read_sheet
from paretoq_tables.shaping.shaped import asking_for
from paretoq_tables.sheet import Sheet

if TYPE_CHECKING:
    from paretoq._client import Client


def knapsack(
    data: Any,
    *,
    weight: ColumnName,
    value: ColumnName,
    capacity: Number,
    id: Columns = None,
    where: Tests = None,
    lexicographic: bool = False,
    client: Client | None = None,
    **options: Unpack[Options],
) -> KnapsackResult:
    """Take the rows whose `value` adds up to most while their `weight` fits `capacity`. The optimum is proven.

    >>> projects = {"name": ["a", "b", "c"], "weeks": [1.5, 2, 3], "gain": [3, 4, 6]}
    >>> knapsack(projects, weight="weeks", value="gain", capacity=3.5).ids
    ['a', 'b']
    """
    how = asking_for([str(weight), str(value)], read_options(id, where, options))
    sheet = read_sheet(data, how)
    # One column may be both weight and value, as in a subset-sum problem.
    names = dict.fromkeys(_spelled(sheet, str(name)) for name in (weight, value))
    whole = problem_of(data, sheet, list(zip(names, (1, -1), strict=False)), how)
    if (room := exact(whole.number(capacity, 0, "capacity"))) < 0:
        raise InvalidInput(f"{option('capacity')}: {quote(capacity)} is negative; give 0 or more")
    scaled = scaled_knapsack(whole.rows, room)
    ties = {"tie_break": "lexicographic"} if lexicographic and scaled.version != "1.0.0" else {}
    output = Runner(client, options.get("on_progress")).run("knapsack-01-solve", scaled.version, scaled.input | ties)
    output["optimum_value"] = as_cell(output["optimum_value"] * scaled.value_unit)
    output["total_weight"] = as_cell(output["total_weight"] * scaled.weight_unit)
    result = KnapsackResult(whole, [Answer(whole, output)])
    result._capacity = room
    return result


def _spelled(sheet: Sheet, name: str) -> str:
    """A name that the sheet lacks may be that of a column still to be worked out."""
    try:
        return sheet.names[sheet.find(name)]
    except InvalidInput:
        return name


class KnapsackResult(RowsResult):
    """`indices` are the rows taken, ascending. The totals are exact: a string where no float would be."""

    _TOOL = "knapsack-01-solve", "2.0.0"
    _capacity: Fraction

    @property
    def optimum_value(self) -> Cell:
        return cast(Cell, self._only("optimum_value"))

    @property
    def total_weight(self) -> Cell:
        return cast(Cell, self._only("total_weight"))

    def _positions(self, answer: Answer) -> list[int]:
        return list(answer.output["selected_indices"])

    def _blocks(self) -> Iterator[Block]:
        rows, taken = self._whole.rows, self._positions(self._answers[0])
        yield Listing(
            headers_of(rows), taken, partial(line_of, rows), f"Take {len(taken):,} of {counted(len(rows), 'row')}"
        )
        worth, used, room = (amount(total, 40) for total in (self.optimum_value, self.total_weight, self._capacity))
        yield (
            f"Total {rows.names[-1]}: {worth} {self.units.get(rows.names[-1], '')}".rstrip()
            + f", using {measured(rows, rows.names[0], f'{used} of {room}')}"
        )
