"""Which of a file's several tables is meant."""

import operator
from collections.abc import Callable, Sequence
from typing import NamedTuple

from paretoq_specs.errors import InvalidInput, LimitExceeded, quote
from paretoq_specs.options import option
from paretoq_tables.doubts import Doubt, Interpretation
from paretoq_tables.formats.grid import BrokenTable
from paretoq_tables.sheet import Sheet, fold
from paretoq_tables.sources import Source

MOST_TRIED = 20


class TableInFile(NamedTuple):
    """One table of a file: its heading or path, a word on where or how large it is, and how to read it."""

    name: str
    place: str
    read: Callable[[], Sheet]


def listed_tables(tables: Sequence[TableInFile]) -> str:
    shown = [
        f"{number}: {quote(name) + ' ' if name else ''}({place})"
        for number, (name, place, _) in enumerate(tables[:MOST_TRIED], 1)
    ]
    return "; ".join(shown) + ("; ..." if len(tables) > MOST_TRIED else "")


def pick_table(source: Source, tables: Sequence[TableInFile]) -> Sheet:
    """The one that the user named, or the only one, or the one that has the columns asked for."""
    asked = source.options.table
    if asked is None:
        fitting = tables[0].read() if len(tables) == 1 else table_with_criteria(source, tables)
        if fitting is not None:
            return fitting
    if asked and asked.isdecimal() and len(asked) < 9 and 1 <= int(asked) <= len(tables):
        return tables[int(asked) - 1].read()
    key = fold((asked or "").strip("#$./").replace("/", "."))
    for fits in (operator.eq, operator.contains):
        found = [table for table in tables if fits(fold(table.name).replace("/", "."), key)]
        if key and len(found) == 1:
            return found[0].read()
    what = f"holds {len(tables)} tables" if asked is None else f"has no one table {quote(asked)}"
    raise InvalidInput(
        f"{source.label} {what}; pick one by number or name with {option('table')}. {listed_tables(tables)}"
    )


def table_with_criteria(source: Source, tables: Sequence[TableInFile], flag: str = "table") -> Sheet | None:
    """The table that has most of the columns asked for. If several have, that is a doubt."""
    sheets = {}
    unreadable = []
    for number, table in enumerate(tables if source.options.asked and len(tables) <= MOST_TRIED else (), 1):
        try:
            sheets[table.name if flag == "sheet" else str(number)] = table, table.read()
        except LimitExceeded:
            raise
        except InvalidInput as error:
            unreadable.append(error)
    found = {key: len(sheet.places_of(source.options.asked)) for key, (_, sheet) in sheets.items()}
    best = [key for key in found if found[key] and found[key] == max(found.values())]
    # A table of something else need not be readable, but one that names a criterion may be the one meant.
    if unreadable and any(isinstance(error, BrokenTable) and error.has(source.options.asked) for error in unreadable):
        return None
    if len(best) < 2:
        return sheets[best[0]][1] if best else None
    names = {key: quote(sheets[key][0].name) if sheets[key][0].name else f"table {key}" for key in best}
    doubt = Doubt(
        f"{source.label} has these columns in {len(best)} tables",
        *(Interpretation(key, f"from {names[key]} ({sheets[key][0].place})", option(flag, key)) for key in best),
    )
    return sheets[source.options.choose(doubt)][1]
