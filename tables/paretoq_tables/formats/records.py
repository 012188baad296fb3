"""From a JSON or YAML tree to a sheet. Nested objects become columns with dotted names."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any

from paretoq_specs.errors import InvalidInput, quote
from paretoq_specs.options import option
from paretoq_tables.formats.choosing import listed_tables, pick_table
from paretoq_tables.formats.grid import blocks_of, sheet_of_grid
from paretoq_tables.formats.json_text import as_json, too_deep
from paretoq_tables.sheet import Numeral, Sheet, check_extent, fold, text_of
from paretoq_tables.sources import Source

_USUAL_KEYS = ("candidates", "data", "results", "records", "rows", "items", "runs", "benchmarks")
_DEEPEST_TABLE = 4


def sheet_of_document(document: Any, source: Source) -> Sheet:
    rows = _rows_of(_chosen(document, source), source)
    if not rows:
        raise InvalidInput(f"{source.label} holds no rows")
    if all(isinstance(row, list) for row in rows):
        numbered = ((number, [_cell(value, source) for value in row]) for number, row in enumerate(rows, 1))
        return sheet_of_grid(blocks_of(numbered), source, "record")
    return sheet_of_records(rows, source)


def sheet_of_records(records: Sequence[Any], source: Source, first: int = 1) -> Sheet:
    columns: dict[str, list[str]] = {}
    for row, record in enumerate(records):
        if not isinstance(record, Mapping):
            raise InvalidInput(
                f"{source.label}, record {row + first}: {quote(record)} is no object; give names and values"
            )
        for name, cell in _flat(record, "", source, 0):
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


def _chosen(document: Any, source: Source) -> Any:
    """The one list that holds the rows, if the document has any. A list under a usual name goes before others."""
    tables = dict(_lists_within(document, "", 0))
    listed = [(path, f"{len(rows):,} rows") for path, rows in tables.items()]
    if source.options.table is not None and tables:
        return list(tables.values())[pick_table(source, listed)]
    if not tables or _is_split(document) or _is_rows_by_name(document):
        return document
    top = [path for path in tables if path in document]
    usual = [path for path in top if path.lower() in _USUAL_KEYS] or top
    if len(usual) != 1:
        return list(tables.values())[pick_table(source, listed)]
    if len(tables) > 1 and list(tables) != ["context.caches", "benchmarks"]:  # Google Benchmark's
        read = f"{quote(usual[0])} was read, and {option('table')} picks another"
        source.notes.append(f"{source.label} holds several lists; {read}. {listed_tables(listed)}")
    return tables[usual[0]]


def _lists_within(node: Any, prefix: str, depth: int) -> Iterator[tuple[str, list[Any]]]:
    for key, value in node.items() if isinstance(node, dict) and depth < _DEEPEST_TABLE else ():
        if _is_list_of(value, dict) or _is_list_of(value, list):
            yield f"{prefix}{key}", value
        else:
            yield from _lists_within(value, f"{prefix}{key}.", depth + 1)


def _is_split(document: dict[str, Any]) -> bool:
    return isinstance(document.get("columns"), list) and _is_list_of(document.get("data"), list)


def _is_rows_by_name(document: dict[str, Any]) -> bool:
    """Objects that share a number, and may each hold a list besides."""
    if len(document) < 2 or not _is_list_of(list(document.values()), dict):
        return False
    numbers = ({key for key, value in row.items() if isinstance(value, Numeral | Decimal)} for row in document.values())
    return bool(set.intersection(*numbers))


def _rows_of(document: Any, source: Source, depth: int = 0) -> list[Any]:
    if isinstance(document, list):
        return document
    if not isinstance(document, dict):
        raise InvalidInput(f"{source.label} holds no table; give a list of objects, one a row")
    if _is_split(document):
        return [_zipped(document["columns"], row, source) for row in document["data"]]
    values = list(document.values())
    if _is_list_of(values, list):
        if len(set(map(len, values))) > 1:
            raise InvalidInput(f"{source.label}: its columns differ in length; give each one value a row")
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if not _is_list_of(values, dict):
        return [document] if document else []
    if all(key.isdigit() for value in values for key in value):  # pandas' default: columns, each by row number
        numbers = dict.fromkeys(key for value in values for key in value)
        check_extent(source.label, len(numbers), len(values), source.limits)
        return [{name: column.get(key) for name, column in document.items()} for key in numbers]
    if len(values) == 1 and depth < 3 and all(isinstance(inner, dict | list) for inner in values[0].values()):
        return _rows_of(values[0], source, depth + 1)
    return [{"id": key, **value} for key, value in document.items()]


def _zipped(names: list[Any], row: list[Any], source: Source) -> dict[str, Any]:
    if len(row) != len(names):
        raise InvalidInput(f"{source.label}: a row has {len(row)} values for {len(names)} columns; give one each")
    return dict(zip(map(str, names), row, strict=True))


def _is_list_of(value: Any, kind: type) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, kind) for item in value)


def _flat(record: Mapping[str, Any], prefix: str, source: Source, depth: int) -> list[tuple[str, str]]:
    if depth > source.limits.max_json_depth:
        raise too_deep(source)
    cells = []
    for key, value in record.items():
        if isinstance(value, dict):
            cells += _flat(value, f"{prefix}{key}.", source, depth + 1)
        else:
            cells.append((f"{prefix}{key}", _cell(value, source)))
    return cells


def _cell(value: Any, source: Source) -> str:
    return text_of(as_json(value, source) if isinstance(value, dict | list) else value)


def _join_spellings(columns: dict[str, list[str]]) -> None:
    """`Cost` in some records and `cost` in the others are one column."""
    firsts: dict[str, str] = {}
    for name in list(columns):
        first = firsts.setdefault(fold(name), name)
        if first != name and not any(map(all, zip(columns[first], columns[name], strict=True))):
            columns[first] = [a or b for a, b in zip(columns[first], columns.pop(name), strict=True)]
