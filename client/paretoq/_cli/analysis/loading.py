"""From a file and the shared flags to the table that a tool takes."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from paretoq._cli.analysis.options import Mark
from paretoq._cli.terminal import note, progress
from paretoq_specs.errors import InvalidInput, printable, quote

if TYPE_CHECKING:
    from paretoq_specs.numbers import Cell
    from paretoq_specs.readers import DecimalMark, Selection, Sheet
    from paretoq_specs.tables import Table

_SKIPS_SHOWN = 10
_MOST_GROUPS = 1000


@dataclass(frozen=True)
class Reading:
    """The flags that say how to read a file and which of its rows count."""

    id_column: str | None = None
    where: Sequence[str] | None = None
    strict: bool = False
    decimal: Mark | None = None
    format: str | None = None
    sheet: str | None = None
    encoding: str | None = None

    @property
    def mark(self) -> DecimalMark | None:
        return None if self.decimal is None else "comma" if self.decimal == Mark.COMMA else "point"

    def open(self, file: str) -> Sheet:
        from paretoq_specs.readers import read_sheet

        with progress("Reading") as advance:
            sheet = read_sheet(file, format=self.format, sheet=self.sheet, encoding=self.encoding, progress=advance)
        for remark in sheet.notes:
            note(remark)
        return sheet

    def select(self, sheet: Sheet, columns: Sequence[str]) -> Selection:
        """The rows that count. Those left out are reported on standard error."""
        from paretoq_specs.readers import select

        rows = select(
            sheet, columns, id_column=self.id_column, where=self.where or (), strict=self.strict, decimal=self.mark
        )
        report_on(rows)
        return rows


@dataclass(frozen=True)
class Problem:
    """Rows, and a sign for each of their criteria: 1 is minimised, -1 maximised."""

    rows: Selection
    signs: list[int]

    @property
    def criteria(self) -> list[dict[str, str]]:
        return [
            {"name": name[:200], "direction": "minimize" if sign > 0 else "maximize"}
            for name, sign in zip(self.rows.names, self.signs, strict=True)
        ]

    @property
    def table(self) -> Table:
        from paretoq_specs.tables import Table

        return Table(self.rows.columns, self.signs)

    def input(self, **options: Any) -> dict[str, Any]:
        """A tool's input, without the options that are None."""
        return {"criteria": self.criteria, "rows": self.table if len(self.rows) else [], **given(**options)}

    def groups(self, column: str | None) -> dict[str | None, Problem]:
        """One problem for each value of `column`, or else the whole under None."""
        if column is None:
            return {None: self}
        groups = self.rows.groups(column)
        if len(groups) > _MOST_GROUPS:
            raise InvalidInput(
                f"{quote(column)} has {len(groups):,} different values; group by a column with at most {_MOST_GROUPS:,}"
            )
        return {name: replace(self, rows=self.rows.take(positions)) for name, positions in groups.items()}

    def criterion(self, name: str, flag: str) -> int:
        """The place of a criterion that a flag names, spelled as loosely as for --max and --min."""
        column = self.rows.sheet.names[self.rows.sheet.find(name.strip())]
        if column not in self.rows.names:
            mend = "test it with --where" if flag.startswith("--at-") else "name it with --max or --min too"
            raise InvalidInput(f"{flag}: {quote(column)} is not a criterion; {mend}")
        return self.rows.names.index(column)

    def per_criterion(self, text: str | None, flag: str, *, rest: Cell | None = None) -> list[Cell] | None:
        """`1,2` or `cost=1,latency=2` as one value a criterion. One bare value stands for all of them."""
        if text is None:
            return None
        names = self.rows.names
        if re.search(r"[0-9],0[0-9]", text):
            raise InvalidInput(f"{flag}: commas part the values in {quote(text)}; write decimals with a point")
        if "=" not in text:
            values = [number_of(part, flag) for part in re.split(r"[,;\s]+", text.strip())]
            if len(values) not in (1, len(names)):
                raise InvalidInput(f"{flag} has {len(values)} values; give {len(names)}, for {_listed(names)}")
            return values * (len(names) // len(values))
        named = {self.criterion(name, flag): value for name, value in assignments(text, flag)}
        if rest is None and (absent := [name for at, name in enumerate(names) if at not in named]):
            raise InvalidInput(f"{flag} has no value for {_listed(absent)}; give one for each criterion")
        return [named.get(at, rest or 0) for at in range(len(names))]


def load(file: str, criteria: Sequence[tuple[str, int]], reading: Reading) -> Problem:
    """Read a file. With no criteria named, all columns of a table without a header are minimised."""
    from paretoq_specs.tables import check_size

    sheet = reading.open(file)
    if not criteria:
        if sheet.has_header:
            raise InvalidInput(
                f"name the criteria with --max COL and --min COL; {sheet.label} has {_listed(sheet.names)}"
            )
        criteria = [(name, 1) for name in sheet.names if name != sheet.set_column]
    rows = reading.select(sheet, [name for name, _ in criteria])
    check_size(len(rows), len(criteria), sheet.limits)
    return Problem(rows, [sign for _, sign in criteria])


def given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def number_of(text: str, flag: str) -> Cell:
    from paretoq_specs.numbers import as_cell
    from paretoq_specs.readers.conditions import typed_number
    from paretoq_specs.settings import Limits

    value = typed_number(text, Limits())
    if value is None:
        raise InvalidInput(f"{flag}: {quote(text)} is not a number")
    return as_cell(value)


def assignments(text: str, flag: str) -> list[tuple[str, Cell]]:
    """The names and numbers of `cost=1,latency=2`."""
    pairs = [part.rpartition("=") for part in text.split(",")]
    if not all(name.strip() and name[-1] not in "<>" for name, _, _ in pairs):
        raise InvalidInput(f"{flag}: write {quote(text)} as NAME=NUMBER, with commas between several")
    return [(name.strip(), number_of(value, flag)) for name, _, value in pairs]


def _listed(names: Sequence[str]) -> str:
    return ", ".join(map(quote, names[:30])) + (", ..." if len(names) > 30 else "")


def report_on(rows: Selection) -> None:
    """Say on standard error which rows were left out, and what looks like a slip."""
    sheet = rows.sheet
    for skipped in rows.skipped[:_SKIPS_SHOWN]:
        index = skipped["index"]
        name = f" ({printable(rows.ids_at([index])[0][:80])})" if rows.id_column else ""
        note(f"Skipped {sheet.label}, {sheet.place(index)}{name}: {printable(skipped['reason'])}")
    if len(rows.skipped) > _SKIPS_SHOWN:
        note(f"Skipped {len(rows.skipped) - _SKIPS_SHOWN:,} more rows; front --json lists them all")
    if rows.filtered:
        note(f"--where left out {rows.filtered:,} of {len(sheet):,} rows")
    for doubt in rows.doubts:
        note(f"Warning: {doubt}")
