"""The table that a tool takes, with what the caller's arguments mean for it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from paretoq._analysis.arguments import (
    PerCriterion,
    given,
    number_of,
    values_of,
)
from paretoq._analysis.job_labels import Labels, labels_of
from paretoq._display.phrases import left_out
from paretoq_engine.exact.columns import Doubles, Ints
from paretoq_engine.exact.meanings import Range, scale_of
from paretoq_engine.exact.numbers import as_cell, exact, nearest_double, plain_number
from paretoq_engine.exact.tables import Table
from paretoq_specs.cells import Cell
from paretoq_specs.digits import amount
from paretoq_specs.errors import InvalidInput, quote
from paretoq_specs.options import option
from paretoq_tables.cells.percentages import ColumnScale, on_scale
from paretoq_tables.doubts import Doubt, Interpretation, assuming
from paretoq_tables.options import ReadOptions
from paretoq_tables.shaping.selection import Selection

_MOST_GROUPS = 1000
_POINTS = re.compile(r"(.*\d)\s*(?:pp|pts?|points?)", re.IGNORECASE)


@dataclass(frozen=True)
class Problem:
    """Rows, and a sign for each of their criteria: 1 is minimised, -1 maximised. Groups share their `warnings`."""

    data: Any
    rows: Selection
    signs: list[int]
    how: ReadOptions
    warnings: list[str]
    # Whether the caller set the criteria's order, rather than giving those to maximise and to minimise apart.
    ordered: bool = True
    group: str | None = None
    # The rows of other tables that these are compared with.
    others: Sequence[Selection] = ()

    # Whether a position among `rows` is known to be an index into the data, without a look at them.
    every_row_counts: ClassVar[bool] = False

    @property
    def set_column(self) -> str | None:
        return self.rows.sheet.set_column

    def indices_of(self, positions: Sequence[int] | Ints) -> Ints:
        return self.rows.indices[np.asarray(positions, np.intp)]

    @property
    def criteria(self) -> list[dict[str, str]]:
        return criteria_of(self.rows.names, self.signs)

    @property
    def table(self) -> Table:
        return Table(self.rows.columns, self.signs)

    def input(self, **options: Any) -> dict[str, Any]:
        """A tool's input, without the options that are None."""
        return given(criteria=self.criteria, rows=self.table, **options)

    def labels(self) -> Labels:
        return labels_of(self.rows, self.group)

    def only(self, positions: Ints, group: str | None = None) -> "Problem":
        name = self.group if group is None else group
        return Problem(
            self.data, self.rows.take(positions), self.signs, self.how, self.warnings, self.ordered, name, self.others
        )

    def beside(self, others: Sequence["Problem"]) -> "Problem":
        return replace(self, others=[each.rows for each in others])

    def groups(self, column: str | None) -> list["Problem"]:
        """One problem for each value of `column`, or else just this one."""
        if column is None:
            return [self]
        groups = self.rows.groups(column)
        if len(groups) > _MOST_GROUPS:
            raise InvalidInput(
                f"{quote(column)} has {len(groups):,} different values; group by a column with at most {_MOST_GROUPS:,}"
            )
        return [self.only(positions, name) for name, positions in groups.items()]

    def criterion(self, name: str, argument: str) -> int:
        """The place of a criterion that an argument names, spelled as loosely as any column."""
        column = self.rows.sheet.names[self.rows.sheet.find(name.strip())]
        if column not in self.rows.names:
            as_criterion = f"name it with {option('maximize')} or {option('minimize')} too"
            advice = f"test it with {option('where')}" if argument.startswith("at_") else as_criterion
            raise InvalidInput(f"{option(argument)}: {quote(column)} is not a criterion; {advice}")
        return self.rows.names.index(column)

    def number(self, value: Any, at: int, argument: str) -> Cell:
        """A value for one criterion, in that criterion's unit. A weight has none, and an epsilon may be a share."""
        if argument == "weights":
            return number_of(value, argument, self.rows.names[at])
        scale = ColumnScale(self.rows.names[at], self.rows.units[at], self.rows.columns[at].doubles)
        text = str(value).strip()
        points = _POINTS.fullmatch(text)
        if points:
            text = value = f"{points[1]}%"
        elif argument == "epsilon" and text.endswith("%") and self._is_share(text, scale):
            return f"{amount(exact(number_of(text, argument)) * 100, 40)}%"
        number = exact(number_of(value, argument, scale.name, scale.unit))
        is_bound = argument.startswith("at_") or (argument == "epsilon" and number >= 1)
        return as_cell(on_scale(number, text, scale, option(argument), self.how, is_bound))

    def _is_share(self, text: str, scale: ColumnScale) -> bool:
        """Of percentages, 2% may also mean two points."""
        if not (scale.has_percent_signs or scale.counts_hundredths):
            return True
        doubt = Doubt(
            f"{option('epsilon')}: {quote(scale.name)} is in per cent, so {text} has two meanings",
            assuming("epsilon-is-share", "as a share of each value"),
            Interpretation("points", "as percentage points", option("epsilon", f"{scale.name}={text[:-1].strip()}pp")),
        )
        return self.how.choose(doubt) != "points"

    def per_criterion(self, values: PerCriterion, argument: str) -> list[Cell] | dict[str, Cell] | None:
        """As a tool takes them. The tool says whether they are too few or too many."""
        if values is None:
            return None
        found = values_of(values, argument)
        width = len(self.signs)
        if isinstance(found, dict):
            placed = {self.criterion(name, argument): value for name, value in found.items()}
            return {self.criteria[at]["name"]: self.number(value, at, argument) for at, value in placed.items()}
        listed = found * width if len(found) == 1 else self._in_order(found, argument)
        return [self.number(value, at % width, argument) for at, value in enumerate(listed)]

    def _in_order(self, values: list[Any], argument: str) -> list[Any]:
        """Criteria that were given as two lists have no order of their own, so the table's may be meant."""
        names = self.rows.names
        by_column = sorted(names, key=self.rows.sheet.names.index)
        if self.ordered or len(values) != len(names) or len(set(map(str, values))) == 1 or by_column == names:
            return values
        reordered = [values[by_column.index(name)] for name in names]
        if argument == "reference" and self._has_rows_within(values) and not self._has_rows_within(reordered):
            return values
        interpretations = [
            Interpretation(
                name,
                f"in the order {', '.join(order)}",
                option(argument) + repr(dict(zip(order, map(plain_number, values), strict=True))),
            )
            for name, order in (("maximised-first", names), ("column-order", by_column))
        ]
        if self.how.choose(Doubt(f"{option(argument)} is a list with no names", *interpretations)) == "maximised-first":
            return values
        return reordered

    def _has_rows_within(self, point: list[Any]) -> bool:
        try:
            ends = [exact(self.number(value, at, "reference")) for at, value in enumerate(point)]
        except InvalidInput:  # a value's unit is that of another column
            return False
        sides = zip(self.rows.columns, ends, self.signs, strict=True)
        return bool(np.all([column.compare(end) == -sign for column, end, sign in sides], axis=0).any())

    @cached_property
    def caps(self) -> dict[int, float]:
        """By the criterion's place: the most that the user says one result can be."""
        caps = {}
        for name, value in self.how.cap.items():
            at = self.criterion(name, "cap")
            caps[at] = nearest_double(exact(self.number(value, at, "cap")))
            largest = float(self._results(at).max(initial=0))
            if largest > caps[at] or caps[at] <= 0:
                seen = f"{quote(self.rows.names[at])} has a result of {amount(largest)}"
                raise InvalidInput(f"{option('cap')}: {seen}; give a cap that is above 0, and no lower than that")
        return caps

    def scale(self, at: int) -> Range | None:
        """What one result of a criterion can be: by the user's cap, by its unit, or else by its name and values."""
        results = self._results(at)
        unit = self.rows.units[at]
        least = float(results.min(initial=0))
        largest = float(results.max(initial=0))
        if at in self.caps:
            return least, self.caps[at]
        if unit is None:
            return scale_of(self.rows.names[at], self.signs[at], results)
        top = 100 if unit.per_cent else 1
        return (0, top) if (unit.per_cent or unit.sign == "%") and 0 <= least <= largest <= top else None

    def _results(self, at: int) -> Doubles:
        """A criterion's single results, or its figures where it has none."""
        found = []
        for rows in (self.rows, *self.others):
            cases = rows.cases and (rows.cases.as_run or rows.cases)
            measure = cases.measures.get(rows.names[at]) if cases else None
            found.append(rows.columns[at].doubles if measure is None else measure.column.doubles[measure.present])
        return np.concatenate(found)

    def epsilon_under_noise(self, values: PerCriterion) -> list[Cell]:
        """One for each criterion. One that spans the whole scale would pass anything, and is likely a slip."""
        found = self.per_criterion(0 if values is None else values, "epsilon")
        cells = [found.get(each["name"], 0) for each in self.criteria] if isinstance(found, dict) else list(found or ())
        if len(cells) != len(self.signs):
            advice = f"give {len(self.signs)}, one a criterion"
            raise InvalidInput(f"{option('epsilon')}: there are {len(cells)} values; {advice}")
        for at, cell in enumerate(cells):
            scale = self.scale(at)
            is_sum = self.rows.cases and getattr(self.rows.cases.measures.get(self.rows.names[at]), "how", "") == "sum"
            if str(cell).endswith("%"):
                spans_it = self.signs[at] < 0 and exact(str(cell)[:-1]) >= 100
            else:
                spans_it = scale is not None and not is_sum and exact(cell) >= scale[1] - scale[0]
            if spans_it:
                ends = f", from {amount(scale[0])} to {amount(scale[1])}" if scale else ""
                raise InvalidInput(
                    f"{option('epsilon')}: {cell} spans the whole scale of {quote(self.rows.names[at])}{ends}, so that "
                    "no loss would count; give a smaller one, or leave the criterion out"
                )
        return cells

    @property
    def all_warnings(self) -> list[str]:
        """With the doubts that arguments raised after the table was read."""
        return list(dict.fromkeys([*self.warnings, *self.how.doubts.remarks]))

    def refusal(self, message: str) -> InvalidInput:
        """An error that also says what a result would have: why rows were left out."""
        error = InvalidInput(message)
        for line in (*left_out(self.rows), *self.warnings):
            error.add_note(line)
        return error


def criteria_of(names: Sequence[str], signs: Sequence[int]) -> list[dict[str, str]]:
    return [
        {"name": name[:200], "direction": "minimize" if sign > 0 else "maximize"}
        for name, sign in zip(names, signs, strict=True)
    ]
