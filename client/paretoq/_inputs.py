"""A tool's input as a Python program gives it, made ready for this process or for a service. Both go the same way."""

import io
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from paretoq_engine.exact.columns import Column
from paretoq_engine.exact.inline_doubles import inline
from paretoq_engine.exact.numbers import plain_number
from paretoq_engine.exact.rows import columns_of
from paretoq_engine.exact.tables import Table
from paretoq_specs.errors import InvalidInput, quote
from paretoq_specs.limits import ACCEPTED
from paretoq_tables.options import ReadOptions
from paretoq_tables.reading import read_sheet
from paretoq_tables.shaping.selection import MissingValue, Selection, select

_INLINE_CELLS = 20_000
_FEW_ROWS = 50
_PLAIN = frozenset((str, int, float, bool, type(None)))
_PLAIN_PARTS = _PLAIN | {list, np.ndarray}


def plain_input(value: Any) -> Any:
    """With plain values in place of NumPy's, Decimals and Fractions."""
    if isinstance(value, Mapping):
        return {name: each if type(each) in _PLAIN else plain_input(each) for name, each in value.items()}
    if isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim):
        return [each if type(each) in _PLAIN else plain_input(each) for each in value]
    return plain_number(value)


def with_tables(input: Any) -> Any:
    """Each frame becomes a table. The rows of it that do not count go under `skipped`, so that indices stay its own."""
    if type(input) is dict and _PLAIN_PARTS.issuperset(map(type, input.values())) and "sets" not in input:
        return input
    criteria = input.get("criteria") if isinstance(input, Mapping) else None
    if not isinstance(criteria, list | tuple) or not criteria:
        return input

    def read(holder: Any) -> Any:
        if not isinstance(holder, Mapping) or not _is_frame(holder.get("rows")):
            return holder
        rows = _rows_of_frame(holder["rows"], criteria)
        table = Table(rows.columns, [1] * len(rows.columns))
        if rows.skipped and holder.get("skipped"):
            raise InvalidInput.at("/skipped", "rows of the frame itself are skipped; pass the whole frame instead")
        return {**holder, "rows": table, **({"skipped": rows.skipped} if rows.skipped else {})}

    sets = {"sets": list(map(read, input["sets"]))} if isinstance(input.get("sets"), list) else {}
    series = {name: _unlabelled(each) for name, each in input.items() if name != "rows" and _is_series(each)}
    return {**read(input), **sets, **series}


def _is_series(value: object) -> bool:
    return hasattr(value, "iloc") and not hasattr(value, "columns")


def _unlabelled(series: Any) -> Any:
    """A pandas Series by name if its index has names, and otherwise by position."""
    return plain_input(series.to_numpy() if series.index.dtype.kind in "iu" else dict(series))


def with_plain_values(input: Any) -> Any:
    """Tables are left as they are: their cells are read as a whole."""
    if not isinstance(input, Mapping):
        return input
    converted = dict(input)
    for name, value in input.items():
        if name == "sets" and isinstance(value, list):
            converted[name] = list(map(with_plain_values, value))
        elif name != "rows":
            converted[name] = plain_input(value)
    return converted


class Outgoing(NamedTuple):
    """An input as it is sent. With `columns`, those go up first, and the input names their data set."""

    document: dict[str, Any]
    columns: Sequence[Column] | None = None


def for_the_wire(input: Mapping[str, Any], may_upload: bool) -> Outgoing:
    document = dict(with_tables(input))
    criteria = input.get("criteria")
    if not isinstance(criteria, list | tuple) or not criteria:
        return Outgoing(document)
    if isinstance(document.get("sets"), list):
        document["sets"] = [
            _inline(each, len(criteria)) if isinstance(each, Mapping) else each for each in document["sets"]
        ]
    rows = document.get("rows")
    if (
        may_upload
        and (isinstance(rows, list | tuple) or _is_table(rows))
        and len(document["rows"]) * len(criteria) > _INLINE_CELLS
    ):
        columns = columns_of(document.pop("rows"), len(criteria), ACCEPTED)
        return Outgoing(document, columns)
    if may_upload and _is_table(rows) and len(document["rows"]) > _FEW_ROWS:
        columns = columns_of(rows, len(criteria), ACCEPTED)
        if all(column.texts is None for column in columns):
            return Outgoing(document | {"rows": inline(columns)})
    return Outgoing(_inline(document, len(criteria)))


def _inline(holder: Mapping[str, Any], width: int) -> dict[str, Any]:
    if not _is_table(holder.get("rows")):
        return dict(holder)
    columns = columns_of(holder["rows"], width, ACCEPTED)
    return {**holder, "rows": list(zip(*(column.texts or column.doubles.tolist() for column in columns), strict=True))}


def _is_table(rows: object) -> bool:
    return isinstance(rows, np.ndarray | Table)


def _is_frame(rows: object) -> bool:
    return hasattr(rows, "columns") and not isinstance(rows, Table)


def _rows_of_frame(frame: Any, criteria: Sequence[Any] = ()) -> Selection:
    """The columns that the criteria name, or all of them where the criteria have no names."""
    names = [each["name"] for each in criteria if isinstance(each, Mapping) and isinstance(each.get("name"), str)]
    are_all_named = names and len(names) == len(criteria)
    wanted = names if are_all_named else list(map(str, getattr(frame, "column_names", frame.columns)))
    if criteria and len(wanted) != len(criteria):
        raise InvalidInput.at(
            "/rows", f"the frame has {len(wanted)} columns for {len(criteria)} criteria; name the criteria"
        )
    for at, each in enumerate(criteria):
        name = each.get("name") if isinstance(each, Mapping) else None
        if name in wanted and name != wanted[at]:
            raise InvalidInput.at("/criteria", f"{quote(name)} is not column {at} of the frame; name every criterion")
    how = ReadOptions(ACCEPTED, strict=True)
    try:
        return select(read_sheet(frame, how), wanted, how)
    except MissingValue as gap:
        raise InvalidInput.at(
            "/rows", f"{gap.fact}; drop the row, or call paretoq.front and the like, which skip it"
        ) from None


def columns_to_upload(rows: Any) -> Sequence[Column]:
    if not _is_frame(rows):
        return columns_of(rows, np.size(rows[0]) if len(rows) else 1, ACCEPTED)
    found = _rows_of_frame(rows)
    if found.skipped:
        each = found.skipped[0]
        raise InvalidInput(
            f"the frame, row {each['index']}: {each['reason']}, and a data set cannot skip rows; drop it"
        )
    return found.columns


def upload_form(columns: Sequence[Column]) -> tuple[bytes, str]:
    """The body and its type: .npy where doubles hold every cell exactly, and CSV otherwise."""
    if any(column.texts for column in columns):
        cells = (column.texts or map(repr, column.doubles.tolist()) for column in columns)
        return "\n".join(map(",".join, zip(*cells, strict=True))).encode(), "text/csv"
    header = io.BytesIO()
    layout = {"descr": "<f8", "fortran_order": True, "shape": (len(columns[0]), len(columns))}
    np.lib.format.write_array_header_1_0(header, layout)
    doubles = (np.ascontiguousarray(column.doubles, "<f8").data for column in columns)
    return b"".join([header.getvalue(), *doubles]), "application/x-npy"
