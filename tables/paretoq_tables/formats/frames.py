"""Data that is in memory. Frames and Arrow tables are known by their methods, so that none is imported."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from paretoq_engine.exact.columns import widened
from paretoq_specs.errors import InvalidInput, quote
from paretoq_specs.limits import Limits
from paretoq_tables.bulk import BulkCells
from paretoq_tables.cells.arrays import ArrayCells
from paretoq_tables.cells.numerals import absence
from paretoq_tables.formats.headers import joined_name
from paretoq_tables.formats.records import sheet_of_records
from paretoq_tables.options import ReadOptions
from paretoq_tables.sheet import Sheet, check_extent, fold, text_of
from paretoq_tables.sources import Source


def sheet_of_object(data: Any, limits: Limits) -> Sheet:
    """Rows count from 0, and so do the columns of an array, which have no names."""
    if isinstance(data, np.ndarray):
        return _sheet_of_array(data, limits)
    if isinstance(data, Mapping):
        if not all(isinstance(cells, Sized) and not isinstance(cells, str | Mapping) for cells in data.values()):
            raise InvalidInput("a dict must hold a list of values under each column's name")
        return sheet_of_series("the dict", list(data), list(data.values()), limits)
    if isinstance(data, list | tuple | Iterator):
        return _sheet_of_rows(list(data), limits)
    return sheet_of_frame(data, limits)


def _sheet_of_array(array: NDArray[Any], limits: Limits) -> Sheet:
    if array.ndim == 1 and array.dtype.names:
        return sheet_of_series("the array", array.dtype.names, [array[name] for name in array.dtype.names], limits)
    if array.ndim != 2:
        raise InvalidInput(
            f"the array has shape {array.shape}; give a row for each candidate and a column for each criterion"
        )
    columns = array.T if isinstance(array, np.ma.MaskedArray) else np.asarray(array).T
    return sheet_of_series("the array", range(array.shape[1]), list(columns), limits, has_header=False)


def _sheet_of_rows(rows: list[Any], limits: Limits) -> Sheet:
    rows = [row._asdict() if hasattr(row, "_asdict") else row for row in rows]
    if not rows:
        raise InvalidInput("the list holds no rows")
    if isinstance(rows[0], Mapping):
        sheet = sheet_of_records(rows, Source("the list", "", b"", ReadOptions(limits)), first=0)
        sheet.unit = "row"
        return sheet
    for at, row in enumerate(rows):
        if not isinstance(row, list | tuple | np.ndarray) or len(row) != len(rows[0]):
            raise InvalidInput(f"the list, row {at}: this is {quote(row)}; give dicts, or lists of one length")
    return sheet_of_series("the list", range(len(rows[0])), list(zip(*rows, strict=True)), limits, has_header=False)


def sheet_of_frame(frame: Any, limits: Limits) -> Sheet:
    if hasattr(frame, "iloc") and hasattr(frame, "columns"):
        frame = _with_index(frame)
        names = [joined_name(map(str, name)) if isinstance(name, tuple) else name for name in frame.columns]
        series = [frame.iloc[:, at] for at in range(len(names))]
    elif hasattr(frame, "get_columns"):
        names = frame.columns
        series = frame.get_columns()
    elif hasattr(frame, "column_names"):
        names = frame.column_names
        series = frame.columns
    else:
        kinds = "a path, a pandas or Polars DataFrame, a list of dicts or a NumPy array"
        raise InvalidInput(f"a {type(frame).__name__} is no table; give {kinds}")
    return sheet_of_series("the frame", names, series, limits)


def _with_index(frame: Any) -> Any:
    """An index that says something becomes a column, unless it only repeats one."""
    index = frame.index
    taken = {fold(str(name)) for name in frame.columns}
    if not any(index.names) and index.dtype.kind in "iu":
        return frame
    if all(name is not None and name in frame.columns for name in index.names):
        return frame
    names = [name or ("index" if "name" in taken else "name") for name in index.names]
    return frame.reset_index(allow_duplicates=True, names=names)


def sheet_of_series(
    label: str, names: Iterable[Any], series: Sequence[Any], limits: Limits, has_header: bool = True
) -> Sheet:
    columns = [
        column
        for name, cells in zip(names, series, strict=True)
        for column in _flat(str(name), cells, limits.max_json_depth)
    ]
    names = [name for name, _ in columns]
    series = [cells for _, cells in columns]
    lengths = set(map(len, series)) or {0}
    if len(lengths) > 1:
        raise InvalidInput(f"{label}: its columns differ in length; give each one value a row")
    count = lengths.pop()
    check_extent(label, count, len(series), limits)
    return Sheet(
        label, list(map(str, names)), list(map(_cells, series)), range(count), limits, "row", has_header=has_header
    )


def _flat(name: str, series: Any, depth: int) -> Iterator[tuple[str, Any]]:
    """A column of structs or dicts as a column for each field, named as in JSON."""
    parts: list[tuple[str, Any]] = []
    kind = getattr(series, "dtype", None)
    if hasattr(kind, "to_schema"):
        parts = [(each.name, each) for each in series.struct.unnest().get_columns()]
    elif str(getattr(series, "type", "")).startswith("struct<"):
        parts = [(each.name, cells) for each, cells in zip(series.type, series.flatten(), strict=True)]
    elif (isinstance(series, list | tuple) or str(kind).startswith(("object", "struct<"))) and all(
        isinstance(each, dict) or absence(text_of(each)) for each in series
    ):
        rows = [each if isinstance(each, dict) else {} for each in series]
        parts = [(key, [row.get(key) for row in rows]) for key in dict.fromkeys(chain(*rows))]
    if not parts or not depth:
        yield name, series
        return
    for key, cells in parts:
        yield from _flat(f"{name}.{key}", cells, depth - 1)


def _cells(series: Any) -> Sequence[str]:
    if isinstance(series, BulkCells):
        return series
    if isinstance(series, list | tuple):
        return list(map(text_of, series))
    if isinstance(series, np.ma.MaskedArray):
        return [
            "" if gap else text_of(value) for value, gap in zip(series.data, np.ma.getmaskarray(series), strict=True)
        ]
    array = np.asarray(series)
    if array.ndim == 1 and array.dtype.kind in "fiu" and array.dtype.itemsize <= 8:
        doubles = widened(array)
        kind = str(getattr(series, "dtype", getattr(series, "type", ""))).lower()
        # Integers with gaps arrive as doubles too, so large ones are fetched again as they are.
        if not (np.isfinite(doubles) & (np.abs(doubles) >= 2.0**53)).any():
            return ArrayCells(doubles, "int" in kind) if array.dtype.kind == "f" else ArrayCells(array)
        if "float" in kind or kind == "double":
            return ArrayCells(doubles)
    if isinstance(series, np.ndarray):
        return list(map(text_of, series))
    values = series.to_pylist() if hasattr(series, "to_pylist") else series.to_list()
    if hasattr(series, "isna"):
        values = [None if gap else value for value, gap in zip(values, series.isna().to_list(), strict=True)]
    return list(map(text_of, values))
