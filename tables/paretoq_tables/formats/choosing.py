"""Which of a file's several tables is meant."""

import operator
from collections.abc import Sequence

from paretoq_specs.errors import InvalidInput, quote
from paretoq_specs.options import option
from paretoq_tables.sheet import fold
from paretoq_tables.sources import Source


def listed_tables(tables: Sequence[tuple[str, str]]) -> str:
    shown = [
        f"{number}: {quote(name) + ' ' if name else ''}({place})" for number, (name, place) in enumerate(tables[:20], 1)
    ]
    return "; ".join(shown) + ("; ..." if len(tables) > 20 else "")


def pick_table(source: Source, tables: Sequence[tuple[str, str]]) -> int:
    """`tables` has each one's heading or path, and a word on where or how large it is."""
    asked, names = source.options.table, [fold(name) for name, _ in tables]
    if asked is None and len(tables) == 1:
        return 0
    if asked and asked.isdecimal() and len(asked) < 9 and 1 <= int(asked) <= len(tables):
        return int(asked) - 1
    key = fold((asked or "").strip("#$./").replace("/", "."))
    for fits in (operator.eq, operator.contains) if key else ():
        if len(found := [at for at, name in enumerate(names) if fits(name.replace("/", "."), key)]) == 1:
            return found[0]
    what = f"holds {len(tables)} tables" if asked is None else f"has no one table {quote(asked)}"
    raise InvalidInput(
        f"{source.label} {what}; pick one by number or name with {option('table')}. {listed_tables(tables)}"
    )
