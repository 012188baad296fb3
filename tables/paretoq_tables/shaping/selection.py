"""The rows of a sheet that count, with their criteria as exact numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NotRequired, TypedDict

import numpy as np
from numpy.typing import NDArray

from paretoq_engine.exact.columns import Column, Flags, Ints
from paretoq_engine.exact.numbers import as_cell
from paretoq_specs.cells import Cell
from paretoq_specs.errors import InvalidInput, quote
from paretoq_specs.options import option
from paretoq_tables.cells.column_units import ColumnUnit
from paretoq_tables.cells.computed import ComputedCells
from paretoq_tables.cells.number_columns import Numbers, read_numbers
from paretoq_tables.cells.scalars import scalar_of
from paretoq_tables.cells.unit_columns import unit_column
from paretoq_tables.doubts import Doubt, Interpretation
from paretoq_tables.exports.runs import partly_failed_runs, unfinished_runs
from paretoq_tables.options import ReadOptions
from paretoq_tables.shaping.cases import CaseResults, Measure
from paretoq_tables.shaping.conditions import Condition, RowTest, tests_of
from paretoq_tables.shaping.ids import natural_ids
from paretoq_tables.shaping.summaries import Roles, spread_rows, summary_rows
from paretoq_tables.sheet import Scalar, Sheet, shown, tidy


class MissingValue(InvalidInput):
    """A gap that `strict` does not allow."""

    fact = ""

    @classmethod
    def of_cell(cls, fact: str) -> "MissingValue":
        error = cls(f"{fact}; give it a value, or drop {option('strict', True)} to skip the row")
        error.fact = fact
        return error


class Skipped(TypedDict):
    index: int
    reason: str
    table: NotRequired[int]  # which of several, from 0


@dataclass(frozen=True, eq=False)
class Selection:
    """A position counts the kept rows; an index counts all data rows of the sheet."""

    sheet: Sheet
    names: list[str]
    columns: list[Column]
    units: list[ColumnUnit | None]
    indices: NDArray[np.intp]
    id_column: str | None
    skipped: list[Skipped]
    filtered: int  # how many rows `where` turned away
    tested: list[int]  # the columns that `where` looked at
    warnings: list[str]
    not_candidates: frozenset[int]  # the skipped rows that are totals, comments or the like

    # If its rows are candidates with several results each: those results, and the rows of a table that held them.
    cases: CaseResults | None = None
    reduced_from: "Selection | None" = None

    def __len__(self) -> int:
        return len(self.indices)

    @property
    def data(self) -> "Selection":
        """The rows of the data, which are those that `skipped` counts."""
        return self if self.reduced_from is None else self.reduced_from

    @property
    def noun(self) -> str:
        return "candidate" if self.cases else "row"

    @property
    def are_all_skipped(self) -> bool:
        """Then the data is at fault. Rows that `where` turned away only failed to qualify."""
        return not len(self) and bool(self.skipped) and not self.filtered and not self.data.filtered

    def why_none_counts(self) -> str:
        first = next((each for each in self.skipped if each["index"] not in self.data.not_candidates), self.skipped[0])
        place = self.data.sheet.place(first["index"])
        return f"{self.sheet.label}: every {self.noun} is skipped, so there is no answer; on {place}, {first['reason']}"

    @cached_property
    def unit_names(self) -> dict[str, str]:
        """By criterion: the unit that its numbers are in, where its cells named one."""
        return {name: unit.label for name, unit in zip(self.names, self.units, strict=True) if unit and unit.label}

    def id_of(self, position: int | np.integer[Any]) -> str:
        return self.ids_at([int(self.indices[position])])[0]

    def ids_at(self, indices: Sequence[int]) -> list[str]:
        """The ids of data rows, kept or not. A row without one goes by its index."""
        if self.id_column is None:
            return list(map(str, indices))
        cells = self.sheet.columns[self.sheet.names.index(self.id_column)]
        return [tidy(cells[index]) or str(index) for index in indices]

    def cells(self, position: int | np.integer[Any]) -> list[Cell]:
        return [cell_of(column, position) for column in self.columns]

    def written(self, position: int | np.integer[Any]) -> list[str]:
        """The criteria as the file writes them, each with any unit that stands beside it."""
        index = int(self.indices[position])
        columns = self.sheet.columns
        return [" ".join(shown(columns[at][index]).strip() for at in places).strip() for places in self._written_in]

    def is_computed(self, criterion: int) -> bool:
        return isinstance(self.sheet.columns[self._written_in[criterion][0]], ComputedCells)

    @cached_property
    def _written_in(self) -> list[list[int]]:
        pairs = ((at, unit_column(self.sheet, at)) for at in map(self.sheet.names.index, self.names))
        return [
            [at] if beside is None or isinstance(self.sheet.columns[at], ComputedCells) else [at, beside]
            for at, beside in pairs
        ]

    def other(self, position: int | np.integer[Any]) -> dict[str, Scalar]:
        """Every column but the criteria and the id."""
        index = int(self.indices[position])
        return {
            name: scalar_of(cells[index], self.sheet.typed)
            for name, cells in zip(self.sheet.names, self.sheet.columns, strict=True)
            if name not in self.names and name != self.id_column
        }

    def record(self, index: int, typed: bool) -> list[Scalar]:
        """A whole data row.

        Criteria without units are as they were understood, so that they read back with no option.
        """
        cells: list[Scalar] = [
            scalar_of(cells[index], self.sheet.typed) if typed and name != self.id_column else cells[index]
            for name, cells in zip(self.sheet.names, self.sheet.columns, strict=True)
        ]
        position = self._positions[index]
        if position >= 0:
            for name, cell in zip(self.names, self.cells(position), strict=True):
                at = self.sheet.names.index(name)
                if name not in self.unit_names and not isinstance(self.sheet.columns[at], ComputedCells):
                    cells[at] = cell
        return cells

    @cached_property
    def _positions(self) -> list[int]:
        positions = np.full(len(self.sheet), -1)
        positions[self.indices] = np.arange(len(self))
        return list(positions.tolist())

    def measures(self) -> list[Measure]:
        """Each criterion's results by case, for a question about noise."""
        assert self.cases is not None
        for name in self.names:
            if name in self.cases.totals_only:
                raise InvalidInput(
                    f"the noise of {quote(name)} needs results by case, but {self.cases.totals_only[name]}"
                )
            if name not in self.cases.measures:
                advice = "make its columns the criteria"
                raise InvalidInput(f"the noise of the derived {quote(name)} cannot be bounded; {advice}")
        return [self.cases.measures[name] for name in self.names]

    def results_left_out(self, position: int | np.integer[Any]) -> dict[str, int]:
        """By criterion: how many missing results this candidate's figure ignores."""
        left_out = self.cases.left_out if self.cases else {}
        index = int(self.indices[position])
        return {name: left_out[name][index] for name in self.names if index in left_out.get(name, ())}

    def skipping(self, reasons: dict[int, str]) -> "Selection":
        """Without the rows at these indices."""
        if not reasons:
            return self
        skipped = [*self.skipped, *(Skipped(index=index, reason=reason) for index, reason in reasons.items())]
        kept = self.take(np.flatnonzero(~np.isin(self.indices, list(reasons))))
        return replace(kept, skipped=sorted(skipped, key=lambda each: each["index"]))

    def take(self, positions: Ints) -> "Selection":
        columns = [column.take(positions) for column in self.columns]
        return replace(self, columns=columns, indices=self.indices[positions])

    def groups(self, column: str) -> dict[str, NDArray[np.intp]]:
        """The positions that share each value of a column, in the order in which the values first appear."""
        members, codes = self.sheet.labels(column, self.indices)
        parts = np.split(np.argsort(members, kind="stable"), np.cumsum(np.bincount(members)))
        return dict(zip(codes, parts, strict=False))


def select(
    sheet: Sheet, columns: Sequence[str], options: ReadOptions, tests: Sequence[RowTest] | None = None
) -> Selection:
    """Keep the rows that meet `tests`, or else `where`, and have a finite number in each of `columns`."""
    places = [sheet.find(name) for name in columns]
    options = replace(options, asked=options.asked or columns)
    names = [sheet.names[at] for at in places]
    repeated = [name for at, name in enumerate(names) if name in names[:at]]
    if repeated:
        raise InvalidInput(f"the column {quote(repeated[0])} is named twice; give each criterion once")
    ids = natural_ids(sheet, places) if options.id is None else [sheet.find_or_join(options.id)]
    conditions = [
        Condition(sheet, sheet.find(each.name), each) for each in (tests_of(options) if tests is None else tests)
    ]
    tested = list(dict.fromkeys(condition.column for condition in conditions))

    rows = _Rows(sheet, options)
    rows.skip(sheet.excluded)
    rows.skip(spread_rows(sheet, places or sheet.places_of(options.asked)))
    grouped_by = sheet.places_of(options.group_by.split(",") if options.group_by else ())
    picked_by = [each.column for each in conditions if each.asked.kind == "text" and each.asked.sign[0] != "!"]
    rows.skip(summary_rows(sheet, rows.wanted, Roles(ids[0] if ids else None, picked_by, grouped_by), options))
    not_candidates = frozenset(rows.reasons)
    partial = sheet.partial
    if not sheet.reduced and sheet.case_table is None:
        is_by_case = options.candidate is not None or options.per_case
        partial = partly_failed_runs(sheet, tested)
        rows.skip(unfinished_runs(sheet, {*tested, *sheet.places_of(options.asked)}, is_by_case))
    filtered = rows.filter(conditions)
    numbers = [rows.read(at) for at in places]
    rows.skip_gaps()
    rows.skip(_partial_runs_to_skip(sheet, partial, rows.wanted, ids, options))

    rows.warnings += [note for at in (*places, *tested) for note in sheet.column_notes.get(sheet.names[at], ())]
    indices = np.flatnonzero(rows.wanted)
    return Selection(
        sheet=sheet,
        names=names,
        columns=[each.column if len(indices) == len(sheet) else each.column.take(indices) for each in numbers],
        units=[each.unit for each in numbers],
        indices=indices,
        id_column=sheet.names[ids[0]] if ids else None,
        skipped=[Skipped(index=row, reason=reason) for row, reason in sorted(rows.reasons.items())],
        filtered=filtered,
        tested=tested,
        warnings=list(dict.fromkeys(rows.warnings)),
        not_candidates=not_candidates,
    )


def _partial_runs_to_skip(
    sheet: Sheet, partial: dict[int, str], wanted: Flags, ids: Sequence[int], options: ReadOptions
) -> dict[int, str]:
    """A figure from part of the work has no cases to fill in or to share, so its run counts as it is or not at all."""
    reasons = {row: reason for row, reason in partial.items() if wanted[row]}
    if not reasons:
        return {}
    row = min(reasons)
    name = f" ({quote(sheet.columns[ids[0]][row])})" if ids else ""
    doubt = Doubt(
        f"{sheet.located(row)}{name}: {reasons[row]}",
        Interpretation("ignore", "with such runs counted as they are", option("missing", "ignore")),
        Interpretation("worst", "without them", option("missing", "worst")),
    )
    return {} if (options.missing or options.choose(doubt)) == "ignore" else reasons


class _Rows:
    """Each row is still `wanted`, or has one of the `reasons` for being skipped, or failed a condition."""

    def __init__(self, sheet: Sheet, options: ReadOptions) -> None:
        self._sheet = sheet
        self._options = options
        self.wanted = np.ones(len(sheet), np.bool_)
        self.reasons: dict[int, str] = {}
        self.warnings: list[str] = []
        # By row: the first column in which it has no value, and why. It stays wanted until all conditions are tested.
        self._gaps: dict[int, tuple[int, str]] = {}

    def skip(self, reasons: dict[int, str]) -> None:
        self.reasons = reasons | self.reasons
        self.wanted[list(reasons)] = False

    def filter(self, conditions: Sequence[Condition]) -> int:
        """How many rows fail. Text goes first, so that a row turned away by name may hold anything for a number."""
        before = int(self.wanted.sum())
        for condition in sorted(conditions, key=lambda condition: condition.asked.kind != "text"):
            passed, absent, warnings = condition.test(self.wanted, self._options)
            self.warnings += warnings
            passed[list(absent)] = True
            self.wanted &= passed
            self._note_gaps(condition.column, absent)
        return before - int(self.wanted.sum())

    def read(self, at: int) -> Numbers:
        numbers = read_numbers(self._sheet, at, self.wanted, self._options)
        self._note_gaps(at, numbers.absent)
        self.warnings += numbers.notes
        return numbers

    def skip_gaps(self) -> None:
        gaps = {row: gap for row, gap in sorted(self._gaps.items()) if self.wanted[row]}
        if gaps and self._options.strict:
            row = min(gaps)
            at, why = gaps[row]
            raise MissingValue.of_cell(self._sheet.fault(row, at, f"the cell is {why}").detail)
        self.skip({row: f"{self._sheet.names[at]} is {why}" for row, (at, why) in gaps.items()})

    def _note_gaps(self, at: int, absent: dict[int, str]) -> None:
        self._gaps = {row: (at, why) for row, why in absent.items()} | self._gaps


def cell_of(column: Column, position: int | np.integer[Any]) -> Cell:
    double = float(column.doubles[position])
    if column.texts is not None or abs(double) >= 2**53:
        return as_cell(column.exact(position))
    return int(double) if double.is_integer() else double
