"""`knapsack`: the most valuable set of rows within a capacity."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from paretoq._analysis.arguments import ColumnName, Columns, Number, Tests, column_of, given
from paretoq._analysis.budgets import Budget, Point
from paretoq._analysis.loading import problem_of
from paretoq._analysis.problems import Problem
from paretoq._analysis.questions import question
from paretoq._analysis.reading_arguments import read_options
from paretoq._analysis.row_results import RowsResult
from paretoq._analysis.running import Runner
from paretoq._analysis.solving import Answer, Solved
from paretoq._display.blocks import Block, Listing
from paretoq._display.phrases import counted, headers_of, in_unit, line_of, listed, measured
from paretoq_engine.exact.numbers import as_cell, exact
from paretoq_specs.cells import Cell
from paretoq_specs.digits import amount, in_full_if_short, told_apart
from paretoq_specs.errors import InvalidInput, quote
from paretoq_specs.options import option
from paretoq_tables.reading import read_sheet
from paretoq_tables.shaping.conditions import Condition, tests_of
from paretoq_tables.shaping.shaped import asking_for
from paretoq_tables.sheet import Sheet

if TYPE_CHECKING:
    from paretoq._service.client import Client

_STEPS_SHOWN = 20
_NO_SET: dict[str, Any] = {"optimum_value": None, "total_weight": None, "selected_indices": [], "feasible": False}


@question
def knapsack(
    data: Any,
    *,
    weight: ColumnName,
    value: ColumnName,
    capacity: Number,
    id: Columns = None,
    where: Tests = None,
    one_per: Columns = None,
    curve: bool = False,
    lexicographic: bool = False,
    client: Client | None = None,
    **options: Any,
) -> KnapsackResult:
    """Take the rows whose `value` adds up to most while their `weight` fits `capacity`. The optimum is proven.

    With `one_per`, exactly one row is taken for each value of that column. `curve` adds what every budget buys.
    On results by case, that is only the best of this sample; `combine` gives figures from held-out cases.

    >>> projects = {"name": ["a", "b", "c"], "weeks": [1.5, 2, 3], "gain": [3, 4, 6]}
    >>> knapsack(projects, weight="weeks", value="gain", capacity=3.5).ids
    ['a', 'b']
    """
    column = column_of(one_per)
    if column is not None and lexicographic:
        raise InvalidInput(f"{option('one_per')} has a tie-break of its own; leave out {option('lexicographic')}")
    how = asking_for([str(weight), str(value)], replace(read_options(id, where, options), group_by=column))
    sheet = read_sheet(data, how)
    # One column may be both weight and value, as in a subset-sum problem.
    names = dict.fromkeys(_spelled(sheet, str(name)) for name in (weight, value))
    problem = problem_of(data, sheet, list(zip(names, (1, -1), strict=False)), how)
    limit = exact(problem.number(capacity, 0, "capacity"))
    if limit < 0:
        raise InvalidInput(f"{option('capacity')}: {quote(capacity)} is negative; give 0 or more")
    groups = None if column is None else _groups(problem, column)
    empty_groups = [] if column is None else _empty_groups(problem, column)
    budget = Budget(problem.rows, groups, limit, Runner(client, options.get("on_progress")), bool(lexicographic))
    output = _NO_SET | {"empty_groups": empty_groups} if empty_groups else _output(budget, curve)
    return KnapsackResult(Solved(problem, [Answer(problem, output)]), limit, column)


def _groups(problem: Problem, column: str) -> dict[str, list[int]]:
    groups = problem.rows.groups(column)
    sheet = problem.rows.sheet
    if "" in groups:
        row = int(problem.rows.indices[groups[""][0]])
        raise sheet.fault(row, sheet.find_or_join(column), "it is empty, so the row is in no group")
    return {name: positions.tolist() for name, positions in groups.items()}


def _empty_groups(problem: Problem, column: str) -> list[str]:
    """The groups of which no row counts. One that `where` turns away by its own name is not required."""
    data = problem.rows.data
    parts = data.sheet.places_of(column.split(","))
    tests = [test for test in tests_of(problem.how) if set(data.sheet.places_of([test.name])) & set(parts)]
    wanted = np.ones(len(data.sheet), np.bool_)
    wanted[list(data.not_candidates)] = False
    for test in tests:
        wanted &= Condition(data.sheet, data.sheet.find(test.name), test).test(wanted, problem.how).passed
    required = data.sheet.labels(column, np.flatnonzero(wanted))[1]
    having = set(problem.rows.sheet.labels(column, problem.rows.indices)[1])
    return [name for name in required if name and name not in having]


def _output(budget: Budget, with_curve: bool) -> dict[str, Any]:
    best, ceiling = budget.best() if budget.lightest.weight <= budget.capacity else (None, None)
    output: dict[str, Any] = {
        "optimum_value": best and as_cell(best.value),
        "total_weight": best and as_cell(best.weight),
        "selected_indices": best.positions if best else [],
    }
    if budget.groups is not None:
        output |= given(feasible=bool(best), least_capacity=None if best else as_cell(budget.lightest.weight))
    grids = {
        name: as_cell(grid.unit)
        for name, grid in (("weight", budget.weights), ("value", budget.values))
        if grid.rounded
    }
    if best and ceiling is not None and grids:
        output |= {"grid": grids, "gap": as_cell(ceiling - best.value)}
    if with_curve:
        points, following = budget.curve(best)
        output |= {"curve": list(map(_cells, points)), "next_step": following and _cells(following)}
    return output


def _cells(point: Point) -> dict[str, Cell]:
    return {"weight": as_cell(point.weight), "value": as_cell(point.value)}


def _spelled(sheet: Sheet, name: str) -> str:
    """A name that the sheet lacks may be that of a column still to be worked out."""
    try:
        return sheet.names[sheet.find(name)]
    except InvalidInput:
        return name


def _on_sampled_totals(one_per: str | None) -> str:
    flatters = "the rows were chosen and totalled on the same cases, so expect less on new ones"
    if one_per is None:
        return flatters
    return f"{flatters}. `combine` with {option('route_by', one_per)} gives figures from held-out cases"


class KnapsackResult(RowsResult):
    """`indices` are the rows taken, ascending. The totals are exact: a string where no float would be."""

    _TOOL = "knapsack-01-solve", "2.0.0"
    _ANSWER = "it takes"

    def __init__(self, solved: Solved, capacity: Fraction, one_per: str | None) -> None:
        super().__init__(solved, [_on_sampled_totals(one_per)] if solved.problem.rows.cases else [])
        self._capacity = capacity
        self._one_per = one_per

    @property
    def feasible(self) -> bool:
        """False if no row of each group fits. The totals are then None; `least_capacity` or `empty_groups` say why."""
        return self._only("feasible") is not False

    @property
    def empty_groups(self) -> list[str]:
        """The values of `one_per` for which no row counts."""
        return list(self._only("empty_groups") or ())

    @property
    def least_capacity(self) -> Cell | None:
        return cast(Cell | None, self._only("least_capacity"))

    @property
    def optimum_value(self) -> Cell:
        return cast(Cell, self._only("optimum_value"))

    @property
    def total_weight(self) -> Cell:
        return cast(Cell, self._only("total_weight"))

    @property
    def gap(self) -> Cell:
        """The most that another set could be worth more. It is 0 unless the numbers had to be set on a grid."""
        return cast(Cell, self._only("gap") or 0)

    @property
    def curve(self) -> list[dict[str, Cell]] | None:
        """If asked for: each `{"weight", "value"}` that no lighter set is worth, up to the capacity."""
        return cast(list[dict[str, Cell]] | None, self._only("curve"))

    @property
    def next_step(self) -> dict[str, Cell] | None:
        """With the curve: its first point past the capacity, or None if no budget buys more."""
        return cast(dict[str, Cell] | None, self._only("next_step"))

    def _positions(self, answer: Answer) -> list[int]:
        return list(answer.output["selected_indices"])

    def _blocks(self) -> Iterator[Block]:
        if self.feasible:
            yield self._listing()
        yield from self._findings()
        points = self.curve
        if points:
            title = f"What each budget buys: {counted(len(points), 'step')}"
            shown = [points[at] for at in np.unique(np.linspace(0, len(points) - 1, _STEPS_SHOWN).round().astype(int))]
            headers = [self._problem.rows.names[at] for at in (0, -1)]
            lines = [list(map(in_full_if_short, point.values())) for point in shown]
            yield Listing(headers, lines, title=title + (f", {len(shown)} of them shown" if shown != points else ""))
        yield from self._outlook()

    def _listing(self) -> Listing:
        rows = self._problem.rows
        taken = self._positions(self._answers[0])
        title = f"Take {len(taken):,} of {counted(len(rows), 'row')}"
        if self._one_per is None or self._one_per == rows.id_column:
            return Listing(headers_of(rows), taken, partial(line_of, rows), title)
        codes, names = rows.sheet.labels(self._one_per, rows.indices)
        return Listing(
            [self._one_per, *headers_of(rows)], taken, lambda at: [names[codes[at]], *line_of(rows, at)], title
        )

    def _measured(self, at: int, number: str) -> str:
        return measured(self._problem.rows, self._problem.rows.names[at], number)

    def _beside_capacity(self, weight: Cell) -> list[str]:
        return told_apart([in_full_if_short(weight), in_full_if_short(self._capacity)])

    def _findings(self) -> Iterator[str]:
        rows = self._problem.rows
        if self.empty_groups:
            yield f"Nothing is taken: no row counts for {self._one_per} {listed(self.empty_groups)}"
            return
        least = self.least_capacity
        if least is not None:
            needed, capacity = self._beside_capacity(least)
            takes = f"takes at least {self._measured(0, needed)}"
            yield f"Nothing fits {capacity}: one row for each {self._one_per} {takes}"
            return
        worth = in_unit(in_full_if_short(self.optimum_value), self.units.get(rows.names[-1]))
        used = self._measured(0, " of ".join(self._beside_capacity(self.total_weight)))
        yield f"Total {rows.names[-1]}{' on these cases' if rows.cases else ''}: {worth}, using {used}"
        grid = self._only("grid")
        if grid:
            steps = " and ".join(
                f"{rows.names[0 if name == 'weight' else -1]} in steps of {amount(unit)}" for name, unit in grid.items()
            )
            best = "the best on these cases" if rows.cases else "a proven optimum"
            proof = f"none is worth over {amount(self.gap, 3)} more" if self.gap else f"is {best}"
            yield f"Solved with {steps}, for the many digits. The set truly fits, and {proof}"

    def _outlook(self) -> Iterator[str]:
        if self.curve is None:
            return
        step = self.next_step
        if step is None:
            yield "No larger budget buys more"
            return
        more = exact(step["weight"]) - self._capacity
        gain = f" (+{amount(exact(step['value']) - exact(self.optimum_value))})" if self.feasible else ""
        weight = self._measured(0, self._beside_capacity(step["weight"])[0])
        value = self._measured(-1, in_full_if_short(step["value"]))
        yield f"The next step: {weight} (+{amount(more)}) buys {value}{gain}"
