"""The rows of a sheet that count, with their criteria as exact numbers."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray

from paretoq_specs.columns import Column, Indices
from paretoq_specs.errors import InvalidInput, quote
from paretoq_specs.numbers import Cell, as_cell, exact
from paretoq_specs.readers.conditions import parse_conditions
from paretoq_specs.readers.exports import export_of, rows_that_do_not_count
from paretoq_specs.readers.number_columns import read_numbers
from paretoq_specs.readers.numerals import DecimalMark, absence, read_numeral
from paretoq_specs.readers.sheet import Numeral, Scalar, Sheet, tidy
from paretoq_specs.readers.summaries import STATISTIC, TOTAL, foot_rows

_ID_NAMES = ("id", "name", "run_name", "run_id", "candidate", "label", "variant", "item", "prompt", "model", "trial")
# Stricter than a criterion: 007 and 1e5 are more likely names than numbers.
_PLAIN_OTHER = re.compile(r"-?(?:0|[1-9][0-9]{0,20})(?:\.[0-9]{1,25}(?:e-?[0-9]{1,2})?)?")


class Skipped(TypedDict):
    index: int
    reason: str


@dataclass(frozen=True, eq=False)
class Selection:
    """A position counts the kept rows; an index counts all data rows of the sheet."""

    sheet: Sheet
    names: list[str]
    columns: list[Column]
    indices: NDArray[np.intp]
    id_column: str | None
    skipped: list[Skipped]
    # How many rows `where` turned away.
    filtered: int
    # The columns that `where` looked at, and what the user should look at again.
    tested: list[int]
    doubts: list[str]

    def __len__(self) -> int:
        return len(self.indices)

    def id_of(self, position: int | np.integer[Any]) -> str:
        return self.ids_at([int(self.indices[position])])[0]

    def ids_at(self, indices: Sequence[int]) -> list[str]:
        """The ids of data rows, kept or not. A row without one goes by its index."""
        if self.id_column is None:
            return list(map(str, indices))
        cells = self.sheet.columns[self.sheet.names.index(self.id_column)]
        return [tidy(cells[index]) or str(index) for index in indices]

    def cells(self, position: int | np.integer[Any]) -> list[Cell]:
        return [_cell(column, position) for column in self.columns]

    def written(self, position: int | np.integer[Any]) -> list[str]:
        """The criteria as the file writes them."""
        index = int(self.indices[position])
        return [self.sheet.columns[self.sheet.names.index(name)][index].strip() for name in self.names]

    def other(self, position: int | np.integer[Any]) -> dict[str, Scalar]:
        """Every column but the criteria and the id."""
        index = int(self.indices[position])
        return {
            name: scalar_of(cells[index])
            for name, cells in zip(self.sheet.names, self.sheet.columns, strict=True)
            if name not in self.names and name != self.id_column
        }

    def take(self, positions: Indices) -> "Selection":
        columns = [column.take(positions) for column in self.columns]
        return replace(self, columns=columns, indices=self.indices[positions])

    def groups(self, column: str) -> dict[str, NDArray[np.intp]]:
        """The positions that share each value of a column, in the order in which the values first appear."""
        cells = self.sheet.columns[self.sheet.find(column)]
        codes: dict[str, int] = {}
        members = np.array([codes.setdefault(tidy(cells[index]), len(codes)) for index in self.indices.tolist()], int)
        parts = np.split(np.argsort(members, kind="stable"), np.cumsum(np.bincount(members)))
        return dict(zip(codes, parts, strict=False))


def select(
    sheet: Sheet,
    columns: Sequence[str],
    *,
    id_column: str | None = None,
    where: Sequence[str] = (),
    strict: bool = False,
    decimal: DecimalMark | None = None,
) -> Selection:
    """Keep the rows that meet `where` and have a finite number in each of `columns`."""
    places = [sheet.find(name) for name in columns]
    names = [sheet.names[at] for at in places]
    if repeated := [name for at, name in enumerate(names) if name in names[:at]]:
        raise InvalidInput(f"the column {quote(repeated[0])} is named twice; give each criterion once")
    ids = [sheet.find_or_join(id_column)] if id_column is not None else natural_ids(sheet, places)
    conditions = [condition for text in where for condition in parse_conditions(text, sheet, decimal)]

    tested = list(dict.fromkeys(condition.column for condition in conditions))
    reasons = rows_that_do_not_count(sheet, set(tested))
    reasons |= dict.fromkeys(foot_rows(sheet, TOTAL), "it is the table's total")
    wanted = np.ones(len(sheet), np.bool_)
    wanted[list(reasons)] = False
    gaps: dict[int, tuple[int, str]] = {}
    # Text first, so that a row turned away by its name may hold anything in its number columns.
    for condition in sorted(conditions, key=lambda condition: condition.number is not None):
        passed, absent = condition.test(sheet, wanted, decimal)
        passed[list(absent)] = True
        wanted &= passed
        gaps = {row: (condition.column, why) for row, why in absent.items()} | gaps
    filtered = len(sheet) - len(reasons) - int(wanted.sum())

    numbers = [read_numbers(sheet, at, wanted, decimal) for at in places]
    for at, column in zip(places, numbers, strict=True):
        gaps = {row: (at, why) for row, why in column.absent.items()} | gaps
    for row, (at, why) in sorted(gaps.items()):
        if wanted[row]:
            if strict:
                raise sheet.fault(row, at, f"the cell is {why}; give it a value, or drop --strict to skip the row")
            reasons[row], wanted[row] = f"{sheet.names[at]} is {why}", False

    indices = np.flatnonzero(wanted)
    doubts = [doubt for condition in conditions if (doubt := condition.doubt(sheet))]
    for row, at in foot_rows(sheet, STATISTIC).items():
        if wanted[row]:
            mend = shlex.quote(f"{sheet.names[at]} != {sheet.columns[at][row].strip()}")
            doubts.append(f"{sheet.place(row)} may sum up the others. If so, leave it out with --where {mend}")
    return Selection(
        sheet,
        names,
        [column.column if len(indices) == len(sheet) else column.column.take(indices) for column in numbers],
        indices,
        sheet.names[ids[0]] if ids else None,
        [Skipped(index=row, reason=reason) for row, reason in sorted(reasons.items())],
        filtered,
        tested,
        doubts,
    )


def natural_ids(sheet: Sheet, criteria: Sequence[int]) -> list[int]:
    """The columns that may name the rows, likeliest first: known names, then the first column of words."""
    export = export_of(sheet)
    known = [sheet.having(name) for name in (*(export.ids if export else ()), *_ID_NAMES)]
    wordy = (at for at, cells in enumerate(sheet.columns) if at not in criteria and _is_words(cells[:20]))
    return [at for at in dict.fromkeys([*known, next(wordy, None)]) if at is not None and at not in criteria]


def scalar_of(cell: str) -> Scalar:
    """A cell as JSON: a number where that loses nothing, null where it is empty, and otherwise its text."""
    text = cell.strip()
    if isinstance(cell, Numeral) and absence(text):
        return None
    if _PLAIN_OTHER.fullmatch(text) or (isinstance(cell, Numeral) and re.fullmatch(r"-?\d(\.\d+)?e-\d\d?", text)):
        value = as_cell(exact(str(text)))
        return str(text) if isinstance(value, str) else value
    return {"": None, "true": True, "false": False}.get(text, str(cell))


def _is_words(cells: Sequence[str]) -> bool:
    return any(not read_numeral(cell) and not absence(cell) for cell in cells)


def _cell(column: Column, position: int | np.integer[Any]) -> Cell:
    double = float(column.doubles[position])
    if column.texts is not None or abs(double) >= 2**53:
        return as_cell(column.exact(position))
    return int(double) if double.is_integer() else double
