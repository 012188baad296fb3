"""Which rows at the top of a grid are its header, and the one name that they give each column."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from paretoq_tables.cells.numerals import absence, is_sign, read_numeral
from paretoq_tables.cells.quantities import is_value
from paretoq_tables.cells.units import is_unit

Row = Sequence[str]

_MOST_LEVELS = 4
_UNIT = re.compile(r"[(\[].*[)\]]|units?|%|[$€£]|usd|eur|-|", re.IGNORECASE)
_UNNAMED = re.compile(r"Unnamed: \d+_level_\d+")


@dataclass
class Header:
    """`end` is the place of the first row below it. `aliases` and `units` are by the column's place."""

    names: list[str]
    end: int
    aliases: dict[int, list[str]] = field(default_factory=dict)
    units: dict[int, str] = field(default_factory=dict)


def extent(row: Row) -> int:
    return next((at for at in range(len(row), 0, -1) if row[at - 1].strip()), 0)


def header_at(top: Sequence[tuple[int, Row]], start: int, width: int) -> Header:
    """The header around the row at `start`. It takes in the rows below that are no data, and any groups above."""
    rows = [[_UNNAMED.sub("", cell).strip() for cell in (*row[:width], *[""] * (width - len(row)))] for _, row in top]
    first = start
    end = start + 1
    while (
        end - start < _MOST_LEVELS
        and end < len(rows) - 1
        and _continues(rows[start:end], rows[end], rows[end + 1 : end + 20])
    ):
        end += 1
    while start - first < 2 and first and top[first - 1][0] + 1 == top[first][0] and _is_groups(rows[first - 1]):
        first -= 1
    if first < start == end - 1 < len(rows) - 2 and not rows[start][0] and _names_the_index(rows[end], rows[end + 1 :]):
        end += 1
    own = _joined(rows[start:end])
    whole = _joined(rows[first:end])
    # A row of groups joins the names only where they need it: otherwise it may as well be a title.
    are_own_enough = all(own) and len(set(own)) == width
    header = Header(whole if not are_own_enough and _helps(own, whole) else own, end)
    if end - first > 1:
        header.aliases = {at: [whole[at], *(row[at] for row in rows[first:end] if row[at])] for at in range(width)}
    if end < len(rows) and _is_units(rows[end]):
        units = {at: cell.strip("()[] ") for at, cell in enumerate(rows[end])}
        header.units = {at: unit for at, unit in units.items() if is_unit(unit) or is_sign(unit)}
        header.end += 1
    return header


def _helps(own: Row, whole: Row) -> bool:
    return len(set(filter(None, whole))) > len(set(filter(None, own)))


def _is_groups(row: Row) -> bool:
    return any(row[1:]) and not any(map(read_numeral, row))


def _continues(levels: Sequence[Row], row: Row, below: Sequence[Row]) -> bool:
    if _is_units(row) or any(absence(cell) for cell in row if cell):
        return False
    if len(levels) > 1 and _names_the_index(row, below):
        return True
    if (
        len(set(levels[-1])) < len(row)
        and not levels[0][0]
        and len(below) > 1
        and _names_the_index(below[0], below[1:])
    ):
        return True  # a pivot table's level, which may be numbers
    numeric = [at for at in range(len(row)) if any(is_value(each[at]) for each in below)]
    if not any(map(is_value, row)):  # words over numbers
        return any(row[at] for at in numeric) and (not row[0] or _helps(_joined(levels), _joined([*levels, row])))
    # Optuna numbers its objectives: 0 and 1 under "values", "values".
    repeated = any(name and name == following for name, following in pairwise(_joined(levels)))
    names = _joined([*levels, row])
    return repeated and not row[0] and all(each[0] for each in below) and len(set(names)) == len(names)


def _names_the_index(row: Row, below: Sequence[Row]) -> bool:
    """pandas puts the names of an index on a row of their own."""
    count = extent(row)
    return (
        count < len(row)
        and all(row[:count])
        and not any(map(is_value, row))
        and extent(below[0] if below else ()) > count
    )


def _joined(levels: Sequence[Row]) -> list[str]:
    if len(levels) > 2 and _names_the_index(levels[-1], levels[:1]):
        return [own or name for own, name in zip(levels[-1], _joined(levels[:-1]), strict=True)]
    columns = [list(parts) for parts in zip(*levels, strict=True)]
    for before, parts in pairwise(columns):  # a merged cell stands only in the first column that it covers
        for level in range(len(parts) - 1):
            if not parts[level] and parts[-1] and before[-1] and parts[:level] == before[:level]:
                parts[level] = before[level]
    return [joined_name(parts) for parts in columns]


def joined_name(levels: Iterable[str]) -> str:
    parts = list(dict.fromkeys(filter(None, levels)))
    return (" " if any(" " in part for part in parts) else "_").join(parts)


def _is_units(row: Row) -> bool:
    cells = [cell.strip() for cell in row]
    return all(_UNIT.fullmatch(cell) or (is_unit(cell) and cell != "x") for cell in cells) and not any(
        map(is_value, cells)
    )


def _is_words(row: Row) -> bool:
    return not any(is_value(cell) or absence(cell) for cell in row if cell.strip()) and not _is_units(row)


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def header_place(top: Sequence[tuple[int, Row]]) -> int:
    """The first row about as wide as the data, unless a fuller or separate row of words follows it."""
    rows = [row for _, row in top]
    data = [row for row in rows if _filled(row) > 1 and any(map(is_value, row))] or rows
    usual = max(Counter(map(extent, data)).items(), key=lambda item: (item[1], item[0]))[0]
    least = min(2, max(map(_filled, data)))
    at = next((at for at, row in enumerate(rows) if extent(row) >= usual and _filled(row) >= least), 0)
    # A header that is too short for its rows must be reported as such, not replaced by the first of them.
    if not _is_words(rows[at]) and (_is_data(rows[at], rows[at + 1 :]) or (at and _is_words(rows[at - 1]))):
        above = next((row for row in range(at - 1, -1, -1) if _is_words(rows[row]) or _filled(rows[row]) < least), None)
        if above is not None and _filled(rows[above]) >= least:
            return above
    for below in range(at + 1, min(at + 8, len(rows) - 1)):
        if not _is_words(rows[below]):
            if _filled(rows[below]) > 2:
                break
            continue
        apart = top[below][0] > top[below - 1][0] + 1 and _filled(rows[below]) == _filled(rows[at])
        if (apart or (below == at + 1 and _filled(rows[below]) > _filled(rows[at]))) and not _is_words(rows[below + 1]):
            return below
    return at


def _is_data(row: Row, below: Sequence[Row]) -> bool:
    """A header may have numbers, such as years, but not in all the places where the rows below have theirs."""
    return (
        not below
        or list(map(is_value, row)) == list(map(is_value, below[0]))[: len(row)]
        or sum(map(is_value, row)) > 1
    )
