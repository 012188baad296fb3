"""The labels that go with a job to a service, so that its page can speak in the terms of the caller's table."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from paretoq._display.phrases import counted
from paretoq_specs.errors import printable
from paretoq_specs.labels import LONGEST_NAME, MOST_NAMES
from paretoq_tables.shaping.selection import Selection

Labels = dict[str, Any]


def labels_of(rows: Selection, group: str | None = None, order: Sequence[int] | None = None) -> Labels:
    """`order` has the positions of the rows as the tool gets them, if that is not their own."""
    names = [f"{name} ({rows.unit_names[name]})" if name in rows.unit_names else name for name in rows.names]
    title = Path(rows.sheet.label).name + ("" if group is None else f", group {group}")
    labels = {"title": short_name(title), "criteria": list(map(short_name, names))}
    has_names = len(rows) <= MOST_NAMES
    if has_names:
        labels["rows"] = [_name_of(rows, at) for at in order or range(len(rows))]
    return labels | {"notes": list(_notes_on(rows, has_names))}


def short_name(text: str) -> str:
    return printable(text)[:LONGEST_NAME]


def _name_of(rows: Selection, position: int) -> str:
    """A row with no id goes by its place in the file."""
    return short_name(rows.id_of(position) if rows.id_column else rows.sheet.place(int(rows.indices[position])))


def _notes_on(rows: Selection, has_names: bool) -> Iterator[str]:
    is_part = len(rows) < len(rows.sheet)
    if is_part:
        yield f"The job got {len(rows):,} of the table's {counted(len(rows.sheet), rows.noun)}."
    if not has_names and (is_part or rows.cases):
        yield f"Its numbers count those {rows.noun}s from 0, and are not those of the file's rows."
