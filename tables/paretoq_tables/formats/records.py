"""From a list of records to a sheet. Nested objects become columns with dotted names."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from paretoq_specs.errors import InvalidInput, LimitExceeded, quote
from paretoq_tables import bulk
from paretoq_tables.formats.json_text import as_json, read_json, too_deep
from paretoq_tables.options import ReadOptions
from paretoq_tables.sheet import Sheet, check_extent, fold, text_of
from paretoq_tables.sources import Source

_LONGEST_RECORD = 1 << 16


def read_json_or_records(source: Source) -> Any:
    """The tree. But a large file whose lines are flat records of one layout can only be a table, and gives that."""
    first_line = source.opening[:_LONGEST_RECORD].partition("\n")[0]
    if len(source.data) < bulk.LEAST_BYTES or not (first_line.startswith("{") and first_line.endswith("}")):
        return read_json(source)
    from paretoq_tables.formats.arrow_rows import with_all_records

    try:
        in_utf8 = ReadOptions(source.limits, encoding="utf-8")
        first = read_json(replace(source, data=first_line.encode(errors="replace"), options=in_utf8))
        whole = with_all_records(sheet_of_records([first], source), first_line, source)
    except LimitExceeded:
        raise
    except InvalidInput:
        whole = None
    return read_json(source) if whole is None else whole


def sheet_of_records(records: Sequence[Any], source: Source, first: int = 1) -> Sheet:
    columns: dict[str, list[str]] = {}
    for row, record in enumerate(records):
        if not isinstance(record, Mapping):
            raise InvalidInput(
                f"{source.label}, record {row + first}: {quote(record)} is no object; give names and values"
            )
        for name, cell in flat_cells(record, source):
            if name not in columns:
                check_extent(source.label, len(records), len(columns) + 1, source.limits)
                columns[name] = [""] * len(records)
            columns[name][row] = cell
    _join_spellings(columns)
    lines = [getattr(record, "line", 0) for record in records]
    if all(lines) and len(set(lines)) == len(lines):
        return Sheet(source.label, list(columns), list(columns.values()), lines, source.limits)
    return Sheet(
        source.label, list(columns), list(columns.values()), range(first, len(lines) + first), source.limits, "record"
    )


def flat_cells(
    record: Mapping[str, Any], source: Source, with_lists: bool = True, prefix: str = "", depth: int = 0
) -> list[tuple[str, str]]:
    if depth > source.limits.max_json_depth:
        raise too_deep(source)
    cells = []
    for key, value in record.items():
        if isinstance(value, dict):
            cells += flat_cells(value, source, with_lists, f"{prefix}{key}.", depth + 1)
        elif with_lists or not isinstance(value, list):
            cells.append((f"{prefix}{key}", cell_of_node(value, source)))
    return cells


def cell_of_node(value: Any, source: Source) -> str:
    return text_of(as_json(value, source) if isinstance(value, dict | list) else value)


def _join_spellings(columns: dict[str, list[str]]) -> None:
    """`Cost` in some records and `cost` in the others are one column."""
    firsts: dict[str, str] = {}
    for name in list(columns):
        first = firsts.setdefault(fold(name), name)
        if first != name and not any(map(all, zip(columns[first], columns[name], strict=True))):
            columns[first] = [a or b for a, b in zip(columns[first], columns.pop(name), strict=True)]
