"""Further columns from another table, such as a list of prices."""

import numpy as np

from paretoq_engine.exact.aggregates import codes_of
from paretoq_engine.exact.columns import Ints
from paretoq_specs.errors import InvalidInput, quote
from paretoq_specs.options import option
from paretoq_tables.cells.computed import TakenCells
from paretoq_tables.shaping.names import loose_key
from paretoq_tables.sheet import Sheet, check_extent, name_key, tidy

Key = tuple[str, ...]

_NAMED = 5


def join(sheet: Sheet, other: Sheet, on: str) -> None:
    """`on` names the key in both, or as `mine=theirs` in each."""
    if not len(other):
        raise InvalidInput(f"{option('join')}: {other.label} has no rows")
    own = [sheet.find(name) for name in key_names(sheet, on)]
    theirs = [other.find(name) for name in key_names(other, on.partition("=")[2].strip() or on)]
    if len(own) != len(theirs):
        raise InvalidInput(f"{option('on')}: name as many columns on each side of the =")
    added = [at for at in range(len(other.names)) if at not in theirs]
    check_extent(sheet.label, len(sheet), len(sheet.names) + len(added), sheet.limits)
    codes, keys = codes_of(list(zip(*(sheet.columns[at][:] for at in own), strict=True)))
    lookup = _Lookup(other, theirs, added)
    matches = [lookup.row_of(key) for key in keys]
    unmatched = list(
        dict.fromkeys(", ".join(map(tidy, key)) for key, row in zip(keys, matches, strict=True) if row < 0)
    )
    if unmatched:
        names = ", ".join(map(quote, unmatched[:_NAMED])) + (", ..." if len(unmatched) > _NAMED else "")
        sheet.notes.append(f"{other.label} has no row for {len(unmatched):,} of the {len(keys):,} keys: {names}")
    sheet.notes += [*lookup.notes, *other.notes]
    _add_columns(sheet, other, added, np.array(matches, np.intp)[codes])


class _Lookup:
    """The other table's rows by key. A key that is not there as it is spelled may be there in other capitals."""

    def __init__(self, table: Sheet, key_columns: list[int], added: list[int]) -> None:
        self._table = table
        self._key_column = key_columns[0]
        self._added = added
        self._by_name: dict[Key, list[int]] = {}
        self._by_likeness: dict[Key, list[int]] = {}
        self.notes: list[str] = []
        for row, key in enumerate(zip(*(table.columns[at][:] for at in key_columns), strict=True)):
            if any(map(str.strip, key)) and row not in table.excluded:
                self._by_name.setdefault(tuple(map(name_key, key)), []).append(row)
                self._by_likeness.setdefault(tuple(map(loose_key, key)), []).append(row)

    def row_of(self, key: Key) -> int:
        """-1 if there is none."""
        rows = self._by_name.get(tuple(map(name_key, key))) or self._by_likeness.get(tuple(map(loose_key, key)))
        if not rows:
            return -1
        table = self._table
        for row in rows[1:]:
            doubled = f"{quote(', '.join(map(tidy, key)))} is already on {table.place(rows[0])}"
            if any(table.columns[at][rows[0]] != table.columns[at][row] for at in self._added):
                advice = "keep one, or join on more columns"
                raise table.fault(row, self._key_column, f"{doubled}, with other values; {advice}")
            self.notes.append(f"{table.located(row)}: {doubled}, with the same values")
        return rows[0]


def _add_columns(sheet: Sheet, other: Sheet, added: list[int], matches: Ints) -> None:
    for at in added:
        name = other.names[at]
        while sheet.having(name) is not None:
            clash = f"both tables have {quote(name)}; that of {other.label} is {quote(f'joined.{name}')}"
            name = f"joined.{name}"
            sheet.column_notes.setdefault(sheet.names[sheet.find(other.names[at])], []).append(clash)
        sheet.names.append(name)
        sheet.columns.append(TakenCells(other, at, matches))


def key_names(sheet: Sheet, on: str) -> list[str]:
    """Those before any `=`."""
    names = on.partition("=")[0].strip()
    return [names] if sheet.having(names) is not None else [name.strip() for name in names.split(",")]
