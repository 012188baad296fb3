"""A column of units, as benchmark tools write it, and which columns of numbers it is about."""

import re

from paretoq_engine.exact.meanings import is_money
from paretoq_tables.cells.column_units import kind_by_name, stated_unit
from paretoq_tables.cells.quantities import is_value
from paretoq_tables.cells.units import is_unit, unit_named
from paretoq_tables.sheet import BRACKETED, Sheet

_SPREAD = r"error|err|std|std ?dev|stdev|sd|sem|ci"
_STATISTIC = re.compile(r"mean|median|average|avg|min|max|std|std ?dev|stdev|p\d\d?(?:\.\d+)?", re.IGNORECASE)
_BARE_SPREAD = re.compile(_SPREAD, re.IGNORECASE)
_OF_ANOTHER = re.compile(rf"(.+?)[ _.]?(?:{_SPREAD}|{_STATISTIC.pattern})", re.IGNORECASE)
_GENERIC = re.compile(r"value|result|score", re.IGNORECASE)
_LOOKED_AT = 1000


def unit_column(sheet: Sheet, at: int) -> int | None:
    """The column that surely holds this one's unit for each row."""
    name = sheet.names[at]
    currency = sheet.having(f"{name} currency", "currency", "ccy") if is_money(name) else None
    if currency is not None and len({cell.strip() for cell in sheet.columns[currency]} - {""}) > 1:
        return currency
    own = _own_unit_column(sheet, name)
    if own is not None or (sheet.having("unit", "units", "time_unit") is None and not _has_nested_units(sheet)):
        return own
    if stated_unit(sheet, at):
        return None
    measured = _column_described_by(sheet, at)
    if measured is not None:
        return unit_column(sheet, measured)
    prefix, dot, last = name.rpartition(".")
    is_timing = kind_by_name(name) == "s" or _STATISTIC.fullmatch(last) or last.lower() in ("value", "result")
    if is_timing and sheet.having("time_unit") is not None:
        return sheet.having("time_unit")
    shared = sheet.having(f"{prefix}{dot}unit", f"{prefix}{dot}units")
    if shared is None or not _units_in(sheet, shared):
        return None
    return shared if _STATISTIC.fullmatch(last) or at in _owners(sheet, shared) else None


def doubtful_unit_column(sheet: Sheet, at: int) -> int | None:
    """For a column with no sure one: a column of several units that may be about it too."""
    shared = sheet.having("unit", "units", "time_unit")
    if shared is None or stated_unit(sheet, at) or len(_units_in(sheet, shared)) < 2:
        return None
    return shared if _fits(sheet, at, shared) or not _owners(sheet, shared) else None


def _own_unit_column(sheet: Sheet, name: str) -> int | None:
    """`latency_unit` is about `latency`, and about `latency_error` too."""
    of_another = _OF_ANOTHER.fullmatch(BRACKETED.sub("", name))
    for stem in (name, of_another[1]) if of_another else (name,):
        found = sheet.having(f"{stem} unit", f"{stem} units", f"{stem}.unit", f"unit {stem}")
        if found is not None:
            return found
    return None


def _has_nested_units(sheet: Sheet) -> bool:
    return any(name.lower().endswith((".unit", ".units")) for name in sheet.names)


def _column_described_by(sheet: Sheet, at: int) -> int | None:
    """`Score Error` describes `Score`, and a bare `Error` the column before it."""
    name = BRACKETED.sub("", sheet.names[at])
    if _BARE_SPREAD.fullmatch(name):
        return at - 1 if at and _holds_numbers(sheet, at - 1) else None
    of_another = _OF_ANOTHER.fullmatch(name)
    return sheet.having(of_another[1]) if of_another else None


def _owners(sheet: Sheet, shared: int) -> list[int]:
    """The columns that the units are about: by their names, and failing that the one before them."""
    columns = [at for at in range(len(sheet.names)) if at != shared and _holds_numbers(sheet, at)]
    columns = [at for at in columns if not stated_unit(sheet, at) and _column_described_by(sheet, at) is None]
    last_names = {at: sheet.names[at].rpartition(".")[2] for at in columns}
    fitting = [at for at in columns if _fits(sheet, at, shared)]
    generic = [at for at in columns if _GENERIC.fullmatch(last_names[at])]
    # A score beside a latency is a quality. Alone, it is what a benchmark calls its measurement.
    values = [at for at in generic if last_names[at].lower() != "score"]
    before = [at for at in columns if at < shared][-1:]
    if set(before) & set(fitting):
        stem = _first_word(sheet.names[before[0]])
        return [at for at in fitting if _first_word(sheet.names[at]) == stem]
    if values or len(fitting) == 1:
        return values or fitting
    if fitting:
        return []
    statistics = [at for at in columns if _STATISTIC.fullmatch(last_names[at])]
    return statistics or generic or before


def _first_word(name: str) -> str:
    return re.split(r"[ _.]", name.lower())[0]


def _fits(sheet: Sheet, at: int, shared: int) -> bool:
    """Whether the column's name says that it holds what the units measure, as `latency` does for ms."""
    kind = kind_by_name(sheet.names[at])
    units = (unit_named(name, kind) for name in _units_in(sheet, shared))
    return kind is not None and any(unit and unit.base.partition("/")[0] == kind for unit in units)


def _units_in(sheet: Sheet, at: int) -> set[str]:
    return set(filter(is_unit, {cell.strip() for cell in sheet.columns[at][:_LOOKED_AT]}))


def _holds_numbers(sheet: Sheet, at: int) -> bool:
    return any(is_value(sheet.columns[at][row]) for row in range(min(len(sheet), 20)))
