"""Answers as people read them: names for indices, the file's own digits, and tables of a readable length."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Sequence
from decimal import Context
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from paretoq._cli.terminal import note, print_json, print_table, say
from paretoq_specs.errors import printable

if TYPE_CHECKING:
    from paretoq._cli.analysis.loading import Problem
    from paretoq_specs.numbers import Cell
    from paretoq_specs.readers import Selection

_ON_TERMINAL, _IN_PIPE = 50, 1000
_LONGEST_NAME = 100


def show(
    headers: Sequence[str],
    items: Sequence[Any],
    row_of: Callable[[Any], Sequence[str]],
    title: str | None = None,
    most: int | None = None,
) -> None:
    """Print the first items as a table. Only those are turned into text."""
    most = most or (_ON_TERMINAL if sys.stdout.isatty() else _IN_PIPE)
    print_table(list(headers), [list(row_of(item)) for item in items[:most]], title)
    if len(items) > most:
        say(f"... and {len(items) - most:,} more; --output FILE.csv writes them all")


def print_outputs(outputs: dict[str | None, dict[str, Any]]) -> None:
    """A tool's output, or with groups `{"groups": [{"group", ...}]}`."""
    grouped = [{"group": group, **output} for group, output in outputs.items()]
    print_json(outputs.get(None, {"groups": grouped}))


def by_index(rows: Selection, positions: Sequence[int]) -> list[int]:
    """A tool counts the rows that it was given; the commands count the file's data rows."""
    indices: list[int] = rows.indices[list(positions)].tolist()
    return indices


def headers_of(rows: Selection) -> list[str]:
    return [rows.id_column or "index", *rows.names]


def line_of(rows: Selection, position: int) -> list[str]:
    return [name_of(rows, position), *rows.written(position)]


def name_of(rows: Selection, position: int) -> str:
    name = rows.id_of(position)
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 3] + "..."


def titled(text: str, column: str | None, group: str | None) -> str:
    return text if group is None else printable(f"{column} = {group or '(empty)'}: {text}")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def amount(value: Fraction | Cell, digits: int = 6) -> str:
    """A number to so many significant digits, with an exponent only where it is very large or small."""
    from paretoq_specs.numbers import exact

    fraction = value if isinstance(value, Fraction) else exact(value)
    context = Context(prec=max(digits, len(str(int(fraction))) if abs(fraction) < 10**15 else 0))
    rounded = context.divide(fraction.numerator, fraction.denominator).normalize(context)
    return format(rounded, "f" if -7 < rounded.adjusted() < 15 else "e")


def point_of(names: Sequence[str], values: Iterable[Cell]) -> str:
    pairs = zip(map(beside_a_number, names), values, strict=True)
    return printable(", ".join(f"{name} {amount(value, 15)}" for name, value in pairs))


def beside_a_number(name: str) -> str:
    return f"column {name}:" if name.isdigit() else name


def lead(rows: Selection, winner: int, loser: int) -> str:
    """How one row differs from another, such as `accuracy +0.02, cost -0.5`."""
    gaps = [column.exact(winner) - column.exact(loser) for column in rows.columns]
    return ", ".join(
        f"{beside_a_number(name)} {'+' if gap > 0 else ''}{amount(gap)}"
        for name, gap in zip(rows.names, gaps, strict=True)
        if gap
    )


def warn_of_zeros(problem: Problem, positions: Sequence[int] | None) -> None:
    from paretoq_specs.readers import zero_warnings

    for warning in zero_warnings(problem.rows, problem.signs, positions):
        note(f"Warning: {warning}")


def row_key(rows: Selection) -> dict[str, list[int]]:
    """Where rows were left out, says which data row each entry of a by-row list such as `ranks` belongs to."""
    return {} if len(rows) == len(rows.sheet) else {"indices": rows.indices.tolist()}
