"""Rows and numbers in words: names for indices, and the file's own digits."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from paretoq_engine.exact.columns import Ints
from paretoq_specs.cells import Cell
from paretoq_specs.digits import Figure, amount, in_full_if_short, signed
from paretoq_specs.errors import printable, quote
from paretoq_specs.options import naming_flags, option
from paretoq_tables.shaping.selection import Selection
from paretoq_tables.sheet import Sheet

_DECIMAL = re.compile(r"-?[0-9]*\.[0-9]+(?:e-[0-9]{1,3})?")
# A longer one was worked out by a program, and not written for people.
_LONGEST_DECIMAL = 14
_LONGEST_NAME = 100
_SKIPS_SHOWN = 10
_NAMES_SHOWN = 12


def headers_of(rows: Selection) -> list[str]:
    return [rows.id_column or "index", *rows.names]


def line_of(rows: Selection, position: int) -> list[str]:
    cells = list(rows.written(position))
    for at, name in enumerate(rows.names):
        if rows.is_computed(at):
            cells[at] = in_unit(Figure(rows.columns[at].exact(position)), rows.unit_names.get(name))
        elif len(cells[at]) > _LONGEST_DECIMAL and _DECIMAL.fullmatch(cells[at]):
            cells[at] = in_full_if_short(cells[at])
    return [name_of(rows, position), *with_gaps_noted(cells, rows, position)]


def with_gaps_noted(cells: Sequence[str], rows: Selection, position: int) -> list[str]:
    """A figure that leaves results out says so beside it."""
    left_out = rows.results_left_out(position)
    notes = [f" ({left_out[name]:,} missing)" if name in left_out else "" for name in rows.names]
    return [cell + note for cell, note in zip(cells, notes, strict=True)]


def row_keys(rows: Selection, positions: Sequence[int] | Ints) -> list[str]:
    """Names by which rows are known in any reading of their table: their ids, with the place where an id repeats."""
    uses = Counter(rows.ids_at(rows.indices.tolist()))
    indices = rows.indices[np.asarray(positions, np.intp)].tolist()
    return [
        printable(json.dumps(id, ensure_ascii=False)) + (f" ({rows.sheet.place(index)})" if uses[id] > 1 else "")
        for index, id in zip(indices, rows.ids_at(indices), strict=True)
    ]


def listed_briefly(names: Sequence[str]) -> str:
    shown = map(_shortened, names[:_NAMES_SHOWN])
    more = f" and {len(names) - _NAMES_SHOWN:,} more" if len(names) > _NAMES_SHOWN else ""
    return (", ".join(shown) or "nothing") + more


def name_of(rows: Selection, position: int) -> str:
    return _shortened(rows.id_of(position))


def _shortened(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 3] + "..."


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def in_unit(figure: Figure, unit: str | None) -> Figure:
    return figure + f" {unit}" if unit else figure


def point_of(rows: Selection, values: Iterable[Cell]) -> str:
    return ", ".join(measured(rows, name, amount(value, 15)) for name, value in zip(rows.names, values, strict=True))


def measured(rows: Selection, name: str, number: str) -> str:
    """A criterion with a number in its unit, such as `latency 0.2 s`."""
    return f"{beside_a_number(name)} {number} {rows.unit_names.get(name, '')}".rstrip()


def beside_a_number(name: str) -> str:
    return f"column {name}:" if name.isdigit() else name


def lead(rows: Selection, winner: int, loser: int) -> str:
    """How one row differs from another, such as `accuracy +0.02, cost -0.5`."""
    gaps = [column.exact(winner) - column.exact(loser) for column in rows.columns]
    return ", ".join(measured(rows, name, signed(gap)) for name, gap in zip(rows.names, gaps, strict=True) if gap)


def listed(names: Sequence[str]) -> str:
    return ", ".join(map(quote, names[:30])) + (", ..." if len(names) > 30 else "")


def left_out(rows: Selection) -> Iterator[str]:
    """Which rows do not count, and why."""
    sheet = rows.sheet
    if rows.reduced_from is not None:
        yield from left_out(rows.data)
        yield f"Reduced {counted(len(rows.data), 'row')} to {counted(len(sheet), 'candidate')}"
        rows = replace(rows, skipped=[])
    for skipped in rows.skipped[:_SKIPS_SHOWN]:
        index = skipped["index"]
        name = f" ({rows.ids_at([index])[0][:80]})" if rows.id_column else ""
        yield f"Skipped {sheet.located(index)}{name}: {skipped['reason']}"
    if len(rows.skipped) > _SKIPS_SHOWN:
        whole = "front --json" if naming_flags() else "`skipped`"
        yield f"Skipped {len(rows.skipped) - _SKIPS_SHOWN:,} more rows; {whole} lists them all"
    if rows.filtered:
        yield f"{option('where')} left out {rows.filtered:,} of {len(sheet):,} {rows.noun}s"


def as_json_by() -> str:
    return "--json" if naming_flags() else "to_dict()"


def without_folders(text: str, sheet: Sheet) -> str:
    """For what is sent on: the folders above a file are nobody else's business."""
    for label in {sheet.label, *(sheet.origins or ())}:
        text = text.replace(label, Path(label).name)
    return text
