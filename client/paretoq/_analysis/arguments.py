"""The arguments that the functions share, each in the forms that Python and the command line give it."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import partial
from typing import Any, TypedDict, get_args

import numpy as np
from numpy.typing import NDArray

from paretoq_engine.exact.numbers import as_cell, exact, plain_number
from paretoq_runtime.settings import process_settings
from paretoq_specs.cells import Cell, check_cell
from paretoq_specs.errors import InvalidInput, quote, suggestion
from paretoq_specs.limits import ACCEPTED
from paretoq_specs.options import option
from paretoq_tables.options import DecimalMark, ReadOptions
from paretoq_tables.shaping.conditions import typed_number

ColumnName = str | int
Columns = ColumnName | Iterable[ColumnName] | None
Tests = str | Sequence[str] | None
Number = int | float | str | Decimal | Fraction | np.number[Any]
# One value for all criteria, one for each in their order, or values by name.
PerCriterion = Number | Sequence[Number] | NDArray[Any] | Mapping[Any, Number] | None


class Options(TypedDict, total=False):
    """Further keyword arguments of every function on a table."""

    criteria: Sequence[Mapping[str, str]] | None
    strict: bool
    decimal: DecimalMark | None
    format: str | None
    sheet: str | None
    encoding: str | None
    on_progress: Callable[[str, float | None], None] | None


def read_options(id: Columns, where: Tests, options: Options) -> ReadOptions:
    for name in options.keys() - Options.__annotations__.keys():
        known = suggestion(name, ["maximize", "minimize", "where", "group_by", "client", *Options.__annotations__])
        raise TypeError(f"there is no argument {quote(name)}; {known}")
    if (decimal := options.get("decimal")) not in (None, *get_args(DecimalMark)):
        raise InvalidInput(f"{option('decimal')}: {quote(decimal)} is not allowed; choose point or comma")
    report = options.get("on_progress")
    return ReadOptions(
        limits=process_settings(),
        format=options.get("format"),
        sheet=options.get("sheet"),
        encoding=options.get("encoding"),
        decimal=decimal,
        id=",".join(names_of(id)) or None,
        where=[where] if isinstance(where, str) else list(where or ()),
        strict=options.get("strict", False),
        progress=partial(report, "Reading") if report else lambda _: None,
    )


def names_of(columns: Columns) -> list[str]:
    if columns is None:
        return []
    return [str(columns)] if isinstance(columns, str) or not isinstance(columns, Iterable) else list(map(str, columns))


def given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def number_of(value: Any, name: str) -> Cell:
    """Text is read as people type it, so `95%` will do."""
    try:
        if not isinstance(value := plain_number(value), str):
            check_cell(value, ACCEPTED)
            return as_cell(exact(value))
        if (number := typed_number(value, process_settings())) is None:
            raise InvalidInput(f"{quote(value)} is not a number")
    except InvalidInput as error:
        raise type(error)(f"{option(name)}: {error.detail}") from None
    return as_cell(number)


def assignments(values: str | Mapping[Any, Any] | Iterable[str], name: str) -> list[tuple[str, Cell]]:
    """The names and numbers of a dict, or of text such as `cost=1,latency=2`."""
    if isinstance(values, Mapping):
        return [(str(key), number_of(value, name)) for key, value in values.items()]
    text = ",".join(names_of(values))
    pairs = [part.rpartition("=") for part in text.split(",")]
    if not all(key.strip() and key[-1] not in "<>" for key, _, _ in pairs):
        raise InvalidInput(f"{option(name)}: write {quote(text)} as NAME=NUMBER, with commas between several")
    return [(key.strip(), number_of(value, name)) for key, _, value in pairs]


def numbers_of(values: Any, name: str) -> list[Cell] | list[tuple[str, Cell]]:
    """Values by criterion: with their names if they have any."""
    if isinstance(values, str) and re.search(r"[0-9],0[0-9]", values):
        raise InvalidInput(f"{option(name)}: commas part the values in {quote(values)}; write decimals with a point")
    if hasattr(values, "items"):
        return assignments(dict(values.items()), name)
    if isinstance(values, str):
        if "=" in values:
            return assignments(values, name)
        values = re.split(r"[,;\s]+", values.strip())
    return [number_of(value, name) for value in (values if isinstance(values, Iterable) else [values])]
