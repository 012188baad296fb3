"""Further columns from another table, such as a list of prices."""

import numpy as np

from paretoq_engine.exact.aggregates import codes_of
from paretoq_engine.exact.columns import Ints
from paretoq_specs.errors import InvalidInput, quote
from paretoq_specs.options import option
from paretoq_tables.cells.computed import TakenCells
from paretoq_tables.sheet import Sheet, check_extent, tidy

_NAMED = 5


def join(sheet: Sheet, other: Sheet, on: str) -> None:
    """`on` names the key in both, or as `mine=theirs` in each. Keys must be the same text."""
    mine, _, theirs = (part.strip() for part in on.partition("="))
    theirs, width = theirs or mine, len(other.names)
    if not len(other):
        raise InvalidInput(f"{option('join')}: {other.label} has no rows")
    own, parts = _key_columns(sheet, mine), _key_columns(other, theirs)
    if len(own) != len(parts):
        raise InvalidInput(f"{option('on')}: name as many columns on each side of the =")
    spellings, written = codes_of(list(zip(*(sheet.columns[at][:] for at in own), strict=True)))
    codes, keys = codes_of([tuple(map(tidy, cells)) for cells in written])
    used, rows, added = set(keys), dict[tuple[str, ...], int](), [at for at in range(width) if at not in parts]
    for row in range(len(other)):
        name = tuple(tidy(other.columns[at][row]) for at in parts)
        if any(name) and name in used and row not in other.excluded and (first := rows.setdefault(name, row)) != row:
            doubled = f"{quote(', '.join(name))} is already on {other.place(first)}"
            if any(other.columns[at][first] != other.columns[at][row] for at in added):
                raise other.fault(row, parts[0], f"{doubled}, with other values; keep one, or join on more columns")
            sheet.notes.append(f"{other.located(row)}: {doubled}, with the same values")
    if unmatched := [", ".join(name) for name in keys if name not in rows]:
        names = ", ".join(map(quote, unmatched[:_NAMED])) + (", ..." if len(unmatched) > _NAMED else "")
        sheet.notes.append(f"{other.label} has no row for {len(unmatched):,} of the {len(keys):,} keys: {names}")
    check_extent(sheet.label, len(sheet), len(sheet.names) + len(added), sheet.limits)
    matches = np.array([rows.get(name, -1) for name in keys], np.intp)[codes[spellings]]
    sheet.notes += other.notes
    _add_columns(sheet, other, added, matches)


def _add_columns(sheet: Sheet, other: Sheet, added: list[int], matches: Ints) -> None:
    for at in added:
        name = other.names[at]
        while sheet.having(name) is not None:
            clash = f"both tables have {quote(name)}; that of {other.label} is {quote(name := f'joined.{name}')}"
            sheet.column_notes.setdefault(sheet.names[sheet.find(other.names[at])], []).append(clash)
        sheet.names.append(name)
        sheet.columns.append(TakenCells(other, at, matches))


def _key_columns(sheet: Sheet, names: str) -> list[int]:
    return [sheet.find(name.strip()) for name in ([names] if sheet.having(names) is not None else names.split(","))]
