"""The arguments that the functions share, each in the forms that Python and the command line give it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from paretoq_engine.exact.numbers import as_cell, exact, plain_number
from paretoq_runtime.settings import process_settings
from paretoq_specs.cells import Cell, check_cell
from paretoq_specs.errors import InvalidInput, quote
from paretoq_specs.limits import ACCEPTED
from paretoq_specs.options import option
from paretoq_tables.cells.column_units import ColumnUnit, in_unit
from paretoq_tables.formats.headers import joined_name

ColumnName = str | int
Columns = ColumnName | Iterable[ColumnName] | None
Tests = str | Sequence[str] | None
Number = int | float | str | Decimal | Fraction | np.number[Any]
# One value for all criteria, one for each in their order, or values by name.
PerCriterion = Number | Sequence[Number] | NDArray[Any] | Mapping[Any, Number] | None
# A function's further keyword arguments: the reading options, `criteria` and `on_progress`.
Options = Mapping[str, Any]


def names_of(columns: Columns) -> list[str]:
    if columns is None:
        return []
    if isinstance(columns, str) or not isinstance(columns, Iterable):
        return [str(columns)]
    return [joined_name(map(str, name)) if isinstance(name, tuple) else str(name) for name in columns]


def column_of(columns: Columns) -> str | None:
    """One name, which joins several."""
    return None if columns is None else ",".join(names_of(columns)) or None


def given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def number_of(value: Any, name: str, column: str = "it", unit: ColumnUnit | None = None) -> Cell:
    """Text is read as people type it, so `95%` will do, and so will `200ms` for a column that has a unit."""
    try:
        value = plain_number(value)
        if not isinstance(value, str):
            check_cell(value, ACCEPTED)
            if not (unit and unit.mixed):
                return as_cell(exact(value))
        number = in_unit(str(value), unit, column, process_settings())
        if number is None:
            raise InvalidInput(f"{quote(value)} is not a number")
    except InvalidInput as error:
        raise type(error)(f"{option(name)}: {error.detail}") from None
    return as_cell(number)


def assignments(values: Any, name: str) -> list[tuple[str, Any]]:
    """The names and values of a dict, or of text such as `cost=1,latency=2`."""
    if hasattr(values, "items"):
        return list(
            zip(names_of([key for key, _ in values.items()]), (value for _, value in values.items()), strict=True)
        )
    text = ",".join(names_of(values))
    pairs = [part.rpartition("=") for part in text.split(",") if text]
    if not all(key.strip() and key[-1] not in "<>" for key, _, _ in pairs):
        raise InvalidInput(f"{option(name)}: write {quote(text)} as NAME=NUMBER, with commas between several")
    return [(key.strip(), value) for key, _, value in pairs]


def numbers_by_name(values: str | Mapping[Any, Any], name: str) -> dict[str, Cell]:
    return {key: number_of(value, name) for key, value in assignments(values, name)}


def values_of(values: Any, name: str) -> list[Any] | dict[str, Any]:
    """Values by criterion: under their names if they have any."""
    if isinstance(values, str) and re.search(r"[0-9],0[0-9]", values):
        raise InvalidInput(f"{option(name)}: commas part the values in {quote(values)}; write decimals with a point")
    if hasattr(values, "items") or (isinstance(values, str) and "=" in values):
        return dict(assignments(values, name))
    if isinstance(values, str):
        return re.split(r"\s*[,;]\s*|\s+(?=[-+$.0-9])", values.strip())
    return list(values) if np.iterable(values) else [values[()] if isinstance(values, np.ndarray) else values]
