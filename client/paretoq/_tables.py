"""Tables on their way to the service: small ones as rows, large ones as data sets."""

import io
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from paretoq_specs.columns import Column
from paretoq_specs.settings import ACCEPTED
from paretoq_specs.tables import Table, columns_of

_INLINE_CELLS = 20_000


def with_plain_rows(input: Mapping[str, Any], upload: Callable[[Sequence[Column]], str] | None) -> dict[str, Any]:
    """`input` as JSON data. Given `upload`, a large table is replaced by its data set's id."""
    document, criteria, rows = dict(input), input.get("criteria"), input.get("rows")
    if not isinstance(criteria, list | tuple) or not criteria:
        return document
    if isinstance(document.get("sets"), list):
        document["sets"] = [
            {**member, "rows": _rows_of(columns_from(member["rows"], criteria))}
            if isinstance(member, Mapping) and _is_table(member.get("rows"))
            else member
            for member in document["sets"]
        ]
    if isinstance(rows, list | tuple) or _is_table(rows):
        if upload and len(input["rows"]) * len(criteria) > _INLINE_CELLS:
            document["dataset"] = upload(columns_from(document.pop("rows"), criteria))
        elif _is_table(rows):
            document["rows"] = _rows_of(columns_from(rows, criteria))
    return document


def _is_table(rows: object) -> bool:
    return isinstance(rows, np.ndarray) or hasattr(rows, "columns")


def columns_from(rows: Any, criteria: Sequence[Any] = ()) -> Sequence[Column]:
    """Of a frame: the columns that the criteria name, or all of them where the criteria have no names."""
    if isinstance(rows, Table):
        return rows.columns
    if hasattr(rows, "columns"):
        from paretoq_specs.readers import read_sheet, select

        names = [each["name"] for each in criteria if isinstance(each, Mapping) and "name" in each]
        wanted = names if names and len(names) == len(criteria) else list(map(str, rows.columns))
        return select(read_sheet(rows), wanted, strict=True).columns
    return columns_of(rows, len(criteria) or (np.size(rows[0]) if len(rows) else 1), ACCEPTED)


def _rows_of(columns: Sequence[Column]) -> list[tuple[Any, ...]]:
    return list(zip(*(column.texts or column.doubles.tolist() for column in columns), strict=True))


def upload_form(columns: Sequence[Column]) -> tuple[bytes, str]:
    """The body and its type: .npy where doubles hold every cell exactly, and CSV otherwise."""
    if any(column.texts for column in columns):
        cells = (column.texts or map(repr, column.doubles.tolist()) for column in columns)
        return "\n".join(map(",".join, zip(*cells, strict=True))).encode(), "text/csv"
    file = io.BytesIO()
    np.save(file, np.array([column.doubles for column in columns]).T)
    return file.getvalue(), "application/x-npy"
