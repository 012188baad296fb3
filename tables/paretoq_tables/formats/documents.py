"""Where the table is in a JSON or YAML tree. Of the ways to lay a tree out, the one with the criteria is meant."""

from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import partial
from itertools import combinations, islice
from typing import Any

from paretoq_specs.errors import InvalidInput, LimitExceeded, quote
from paretoq_specs.options import option
from paretoq_tables.formats.choosing import TableInFile, listed_tables, pick_table, table_with_criteria
from paretoq_tables.formats.grid import blocks_of, sheet_of_grid
from paretoq_tables.formats.records import cell_of_node, flat_cells, sheet_of_records
from paretoq_tables.sheet import ID_NAMES, Numeral, Sheet, are_case_names, check_extent, fold
from paretoq_tables.sources import Source

Object = dict[str, Any]

_USUAL_KEYS = ("candidates", "data", "results", "records", "rows", "items", "runs", "benchmarks")
# Keys below a candidate that are no cases: averaging over them would mix unlike things.
_NOT_CASES = frozenset(
    ("train", "training", "test", "val", "valid", "validation", "dev", "eval", "mean", "median", "std", "min", "max")
) | {"total", "overall", "average", "avg", "all", "summary", "before", "after"}
_CANDIDATE_FIELDS = ("name", "run_name", "candidate", "variant", "model", "model_name", "model_id")
_DEEPEST_TABLE = 4


def sheet_of_document(document: Any, source: Source) -> Sheet:
    if isinstance(document, Sheet):
        return document
    lists = dict(_lists_within(document, "", 0))
    parts = [
        TableInFile(path, f"{len(rows):,} rows", partial(_of_list, document, path, rows, source))
        for path, rows in lists.items()
    ]
    asked = source.options.asked
    if source.options.table is not None and parts:
        return pick_table(source, parts)
    is_whole = not parts or _is_split(document) or _is_rows_by_name(document)
    layouts: list[Callable[[], Sheet | None]] = [partial(_of_whole, document, source)] if is_whole else []
    layouts += [
        partial(_keyed_by_candidate, document, source),
        partial(
            table_with_criteria,
            source,
            [part._replace(read=partial(_if_it_measures, document, part, lists, source)) for part in parts],
        ),
        partial(_of_record, document, source),
        partial(_with_inner_rows, document, source),
    ]
    best = None
    most_found = 0
    for layout in layouts:
        if most_found == len(asked):
            break
        sheet = layout()
        found = 0 if sheet is None else _criteria_in(sheet, asked)
        if found > most_found:
            best = sheet
            most_found = found
    if best is not None:
        return best
    return _of_whole(document, source) if is_whole else _usual_list(document, parts, source)


def _criteria_in(sheet: Sheet, asked: Sequence[str]) -> int:
    """A column of lists holds the results of another layout."""
    return sum(not sheet.columns[at][0].startswith("[") for at in sheet.places_of(asked)) if len(sheet) else 0


def _usual_list(document: Object, parts: Sequence[TableInFile], source: Source) -> Sheet:
    """With no criteria to go by, a list under a usual name goes before others."""
    top = [part for part in parts if part.name in document]
    usual = [part for part in top if part.name.lower() in _USUAL_KEYS] or top
    if len(usual) != 1:
        return pick_table(source, parts)
    if len(parts) > 1 and [part.name for part in parts] != ["context.caches", "benchmarks"]:  # Google Benchmark's
        read = f"{quote(usual[0].name)} was read, and {option('table')} picks another"
        source.notes.append(f"{source.label} holds several lists; {read}. {listed_tables(parts)}")
    return usual[0].read()


def _of_rows(rows: Sequence[Any], source: Source) -> Sheet:
    if not rows:
        raise InvalidInput(f"{source.label} holds no rows")
    if all(isinstance(row, list) for row in rows):
        numbered = ((number, [cell_of_node(value, source) for value in row]) for number, row in enumerate(rows, 1))
        return sheet_of_grid(blocks_of(numbered), source, "record")
    return sheet_of_records(rows, source)


def _of_whole(document: Any, source: Source) -> Sheet:
    return _of_rows(_rows_of(document, source), source)


def _of_record(document: Any, source: Source) -> Sheet | None:
    """The document is one run. Any lists in it are on the side."""
    return sheet_of_records([document], source) if isinstance(document, dict) else None


def _of_list(document: Object, path: str, rows: list[Any], source: Source) -> Sheet:
    """The fields that stand beside the list belong to each of its rows, and are added where the rows need them."""
    sheet = _of_rows(rows, source)
    for name in sheet.names:
        sheet.aliases.setdefault(name, []).append(f"{path}.{name}")
    options = source.options
    named = [*options.asked, *filter(None, (options.id, options.candidate, options.group_by))]
    beside = {name: cell for name, cell in flat_cells(document, source, with_lists=False) if sheet.having(name) is None}
    gains_an_id = sheet.having(*ID_NAMES) is None and not {*map(fold, beside)}.isdisjoint(map(fold, ID_NAMES))
    tested = " ".join(options.where)
    if gains_an_id or len(sheet.places_of(named)) < len(named) or any(name in tested for name in beside):
        check_extent(source.label, len(sheet), len(sheet.names) + len(beside), source.limits)
        own_places = sheet.places_of(named)
        for name, cell in beside.items():
            sheet.names.append(name)
            sheet.columns.append([cell] * len(sheet))
            if not set(own_places) <= set(sheet.places_of(named)):  # the rows' own column of that name is meant
                del sheet.names[-1], sheet.columns[-1]
    return sheet


def _if_it_measures(document: Object, part: TableInFile, lists: dict[str, list[Any]], source: Source) -> Sheet:
    """A list that holds none of the criteria itself is on the side, as a list of references is.

    So is a list of nameless rows, such as epochs, in a run that has a name and the criteria of its own.
    """
    own = _of_rows(lists[part.name], source)
    own.aliases = {name: [*own.aliases.get(name, ()), f"{part.name}.{name}"] for name in own.names}
    asked = source.options.asked
    run = sheet_of_records([document], source)
    is_history = run.having(*ID_NAMES) is not None and own.having(*ID_NAMES) is None
    if is_history and all(run.having(name) is not None for name in asked):
        raise InvalidInput(f"{part.name} is on the side")
    return part.read() if own.places_of(asked) else own


def _keyed_by_candidate(document: Any, source: Source) -> Sheet | None:
    """Each key is a candidate, over its results: by case, as a list, or as a list for each criterion."""
    for _ in range(_DEEPEST_TABLE):
        if not isinstance(document, dict):
            break
        results = {name: _results_of(own) for name, own in document.items()}
        if len(results) > 1 and all(results.values()) and _NOT_CASES.isdisjoint(map(str.lower, results)):
            return _of_results(results, source)
        inner = [value for key, value in document.items() if key.lower() in _USUAL_KEYS or len(document) == 1]
        document = inner[0] if inner else None
    return None


def _results_of(own: Any) -> list[Object]:
    if _is_list_of(own, dict):
        return list(own)
    if not isinstance(own, dict):
        return []
    values = list(own.values())
    if _is_list_of(values, dict) and _NOT_CASES.isdisjoint(map(str.lower, own)):
        return [{"case": case, **fields} for case, fields in own.items()]
    lists = [value for value in values if _is_list_of(value, dict)]
    if lists:
        beside = {name: value for name, value in own.items() if not isinstance(value, list)}
        return [beside | row for row in lists[0]] if len(lists) == 1 else []
    columns = {name: value for name, value in own.items() if isinstance(value, list)}
    if len(set(map(len, columns.values()))) != 1:
        return []
    return [own | dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _of_results(results: dict[str, list[Object]], source: Source) -> Sheet | None:
    """None where the rows name candidates of their own, so that each key is a table, such as that of a data set."""
    rows = [{"key": key, **row} for key, own in results.items() for row in own]
    sheet = sheet_of_records(rows, source)
    options = source.options
    if len(sheet.places_of(options.asked)) < len(options.asked):
        return None
    if options.candidate is not None and sheet.has(options.candidate):
        return sheet
    if sheet.having(*_CANDIDATE_FIELDS) is not None:
        return sheet if options.group_by or options.case else None
    has_cases = all("case" in row for row in rows)
    inner_keys = sheet.columns[sheet.find("case")] if has_cases else []
    if has_cases and len(set(inner_keys)) == len(inner_keys) and not are_case_names(inner_keys):
        sheet.names[sheet.find("case")] = "candidate"  # such as models under their vendors
        return sheet
    is_case_first = has_cases and are_case_names(results) and not are_case_names(inner_keys)
    if has_cases and (is_case_first or options.across):
        sheet.names[sheet.find("case")] = "candidate"
        sheet.names[0] = "case"
    else:
        own_id = sheet.having("id", "item", "prompt", "label")
        if not has_cases and own_id is not None and not are_case_names(sheet.columns[own_id]):
            raise InvalidInput(
                f"{source.label}: its keys may be candidates, or tables whose rows are named by "
                f"{quote(sheet.names[own_id])}. Say which with {option('candidate', 'key')} or {option('table')}"
            )
        sheet.names[0] = "candidate"
    sheet.roles = ("candidate", "case" if has_cases else None)
    sheet.aliases["candidate"] = ["id", "name", "model", "key"]
    return sheet


def _with_inner_rows(document: Any, source: Source) -> Sheet | None:
    """A record for each candidate, with a list of its results by case."""
    records = _rows_of(document, source) if isinstance(document, list) else _listed_records(document)
    if not _is_list_of(records, dict):
        return None
    paths = dict.fromkeys(path for record in records for path, _ in _lists_within(record, "", 0))
    for path in islice(paths, 20):
        rows = []
        for record in records:
            outer = dict(flat_cells(record, source, with_lists=False))
            inner = [each for each in dict(_lists_within(record, "", 0)).get(path, ()) if isinstance(each, dict)]
            for row in inner or [{}]:
                rows.append(outer | {f"{path}.{name}" if name in outer else name: value for name, value in row.items()})
            if len(rows) > source.limits.max_rows:
                raise LimitExceeded(
                    f"{source.label} has more than {source.limits.max_rows:,} rows; raise PARETOQ_MAX_ROWS"
                )
        sheet = sheet_of_records(rows, source)
        if len(sheet.places_of(source.options.asked)) == len(source.options.asked):
            names = [name for name in ID_NAMES if all(name in record for record in records)]
            is_distinct = names and len({str(record[names[0]]) for record in records}) == len(records)
            sheet.roles = (names[0], None) if is_distinct and len(rows) > len(records) else None
            return sheet
    return None


def _listed_records(document: Any) -> list[Any]:
    lists = [value for value in document.values() if _is_list_of(value, dict)] if isinstance(document, dict) else []
    return lists[0] if len(lists) == 1 else []


def _lists_within(node: Any, prefix: str, depth: int) -> Iterator[tuple[str, list[Any]]]:
    if not isinstance(node, dict) or depth >= _DEEPEST_TABLE:
        return
    for key, value in node.items():
        if _is_list_of(value, dict) or _is_list_of(value, list):
            yield f"{prefix}{key}", value
        else:
            yield from _lists_within(value, f"{prefix}{key}.", depth + 1)


def _is_split(document: Object) -> bool:
    return isinstance(document.get("columns"), list) and _is_list_of(document.get("data"), list)


def _is_rows_by_name(document: Object) -> bool:
    """Objects that share a number, and may each hold a list besides."""
    if len(document) < 2 or not _is_list_of(list(document.values()), dict):
        return False
    numbers = ({key for key, value in row.items() if isinstance(value, Numeral | Decimal)} for row in document.values())
    return bool(set.intersection(*numbers))


def _rows_of(document: Any, source: Source, depth: int = 0) -> list[Any]:
    if isinstance(document, list):
        return document
    if not isinstance(document, dict):
        raise InvalidInput(f"{source.label} is not a table; give a list of objects, one a row")
    if _is_split(document):
        return [_zipped(document["columns"], row, source) for row in document["data"]]
    values = list(document.values())
    if _is_list_of(values, list):
        if len(set(map(len, values))) > 1:
            raise InvalidInput(f"{source.label}: its columns differ in length; give each one value a row")
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if not _is_list_of(values, dict):
        return [document] if document else []
    if all(key.isdigit() for value in values for key in value) and not _is_list_of(list(values[0].values()), dict):
        numbers = dict.fromkeys(key for value in values for key in value)  # pandas' default: columns, by row number
        check_extent(source.label, len(numbers), len(values), source.limits)
        return [{name: column.get(key) for name, column in document.items()} for key in numbers]
    if len(values) == 1 and depth < 3 and all(isinstance(inner, dict | list) for inner in values[0].values()):
        return _rows_of(values[0], source, depth + 1)
    if len(values) > 1 and all(one.keys().isdisjoint(other) for one, other in combinations(values[:20], 2)):
        return [document]  # the parts of one run, such as its config and its metrics
    return [{"id": key, **value} for key, value in document.items()]


def _zipped(names: list[Any], row: list[Any], source: Source) -> Object:
    if len(row) != len(names):
        raise InvalidInput(f"{source.label}: a row has {len(row)} values for {len(names)} columns; give one each")
    return dict(zip(map(str, names), row, strict=True))


def _is_list_of(value: Any, kind: type) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, kind) for item in value)
