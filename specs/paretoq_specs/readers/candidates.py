"""Candidates for a frontier or for objectives-evaluate, from a table or from a file that holds them already."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from paretoq_specs.errors import InvalidInput, quote
from paretoq_specs.numbers import as_cell, check_text, exact
from paretoq_specs.readers.documents import as_json
from paretoq_specs.readers.formats import is_file, read_sheet, sheet_of_source
from paretoq_specs.readers.moments import read_moments
from paretoq_specs.readers.numerals import DecimalMark
from paretoq_specs.readers.promptfoo import evaluation_of, is_promptfoo
from paretoq_specs.readers.selection import Selection, natural_ids, select
from paretoq_specs.readers.sheet import Numeral, tidy
from paretoq_specs.readers.sources import Source, open_source
from paretoq_specs.readers.trees import tree_of

Object = dict[str, Any]


def read_candidates(
    source: str | Path | Any,
    columns: Mapping[str, str],
    *,
    id_column: str | None = None,
    measured_at_column: str | None = None,
    where: Sequence[str] = (),
    strict: bool = False,
    decimal: DecimalMark | None = None,
    sheet: str | None = None,
    format: str | None = None,
    encoding: str | None = None,
) -> tuple[list[Object], Selection | None]:
    """The candidates, and the rows that they came from if from a table. `columns` maps criteria to columns."""
    if is_file(source):
        opened = open_source(source, encoding)
        if (held := _held(tree_of(opened, format))) is not None:
            if where:
                raise InvalidInput(f"{opened.label} holds candidates, which are taken as they are; leave out --where")
            return [_as_written(candidate, opened) for candidate in held], None
        table = sheet_of_source(opened, format, sheet)
    else:
        table = read_sheet(source)
    rows = select(table, list(columns.values()), id_column=id_column, where=where, strict=strict, decimal=decimal)
    _check_ids(rows)
    indices = rows.indices.tolist()
    dated = None if measured_at_column is None else table.find(measured_at_column)
    moments = [None] * len(rows) if dated is None else read_moments(table, dated, indices)
    candidates = []
    for position, (name, moment) in enumerate(zip(rows.ids_at(indices), moments, strict=True)):
        metadata = {key: value for key, value in rows.other(position).items() if value is not None}
        candidate = {"id": name, "values": dict(zip(columns, rows.cells(position), strict=True)), "metadata": metadata}
        candidates.append(candidate | ({"measured_at": moment} if moment else {}))
    return candidates, rows


def read_evaluation(source: str | Path) -> Object:
    """An input for objectives-evaluate, from promptfoo's output or from such an input in JSON or YAML."""
    opened = open_source(source)
    tree = tree_of(opened)
    if is_promptfoo(tree):
        return evaluation_of(tree, opened)
    if (held := _held(tree)) is None:
        raise InvalidInput(
            f'{opened.label} holds no runs; give promptfoo\'s JSON output, or {{"candidates": [{{"id", "runs"}}]}}'
        )
    settings = {key: value for key, value in tree.items() if key != "candidates"} if "candidates" in tree else {}
    return {**as_json(settings, opened), "candidates": [_as_written(candidate, opened) for candidate in held]}


def _held(tree: Any) -> list[Object] | None:
    listed = tree.get("candidates", [tree]) if isinstance(tree, dict) else tree
    if not isinstance(listed, list) or not all(isinstance(item, dict) and "id" in item for item in listed):
        return None
    shaped = all(isinstance(item.get("values"), dict) or isinstance(item.get("runs"), list) for item in listed)
    return listed if shaped else None


def _as_written(candidate: Object, source: Source) -> Object:
    plain: Object = as_json(candidate, source)
    if isinstance(candidate["id"], Numeral):
        plain["id"] = str(candidate["id"])
    for name, value in candidate["values"].items() if isinstance(candidate.get("values"), dict) else ():
        if isinstance(value, Numeral):  # more digits than a double holds are kept, as a string
            try:
                check_text(value, source.limits)
            except InvalidInput as error:
                place = f"{source.label}, candidate {quote(plain['id'])}, {quote(name)}"
                raise type(error)(f"{place}: {error.detail}") from None
            plain["values"][name] = as_cell(exact(str(value)))
    return plain


def _check_ids(rows: Selection) -> None:
    """Falling back on a column that happens to differ would give one candidate two ids in two files."""
    sheet = rows.sheet
    if rows.id_column is None:
        raise InvalidInput(f"{sheet.label} has no column that names its rows; add one, or pick one with --id")
    if fault := _id_fault(rows, at := sheet.find(rows.id_column)):
        distinct = (at for at in natural_ids(sheet, list(map(sheet.find, rows.names))) if not _id_fault(rows, at))
        example = next((f", such as {quote(sheet.names[at])}," for at in distinct), "")
        mend = f"pick another column{example} with --id, or join several as in --id a,b"
        raise sheet.fault(fault[0], at, f"{fault[1]}; {mend}")


def _id_fault(rows: Selection, at: int) -> tuple[int, str] | None:
    sheet, seen = rows.sheet, dict[str, int]()
    for index in rows.indices.tolist():
        if not (name := tidy(sheet.columns[at][index])):
            return index, "the id is empty"
        if (first := seen.setdefault(name, index)) != index:
            return index, f"the id {quote(name)} is already on {sheet.place(first)}"
    return None
