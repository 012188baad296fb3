"""pandas and Polars frames and Arrow tables, known by their methods so that none of them is imported."""

from collections.abc import Sequence
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from paretoq_specs.errors import InvalidInput
from paretoq_specs.readers.sheet import Numeral, Sheet, check_extent, text_of
from paretoq_specs.settings import Limits


class ArrayCells(Sequence[str]):
    """A column that is numbers already. Its text is made only for the cells that someone looks at."""

    def __init__(self, array: NDArray[Any]) -> None:
        self._array = array
        self.doubles = np.asarray(array, np.float64)

    def __len__(self) -> int:
        return len(self._array)

    @overload
    def __getitem__(self, row: int) -> str: ...
    @overload
    def __getitem__(self, row: slice) -> list[str]: ...
    def __getitem__(self, row: int | slice) -> str | list[str]:
        found = self._array[row].tolist()
        return list(map(Numeral, found)) if isinstance(row, slice) else Numeral(found)


def sheet_of_frame(frame: Any, limits: Limits, label: str = "the frame") -> Sheet:
    if hasattr(frame, "iloc") and hasattr(frame, "columns"):
        if any(frame.index.names) or frame.index.dtype.kind not in "iu":  # an index that says something
            frame = frame.reset_index(allow_duplicates=True, names=[name or "name" for name in frame.index.names])
        names = ["_".join(filter(None, map(str, name))) if isinstance(name, tuple) else name for name in frame.columns]
        series = [frame.iloc[:, at] for at in range(len(names))]
    elif hasattr(frame, "get_columns"):
        names, series = frame.columns, frame.get_columns()
    elif hasattr(frame, "column_names"):
        names, series = frame.column_names, frame.columns
    else:
        raise InvalidInput(f"a {type(frame).__name__} is no table; give a file name, or a pandas or Polars DataFrame")
    check_extent(label, len(frame), len(names), limits)
    return Sheet(label, list(map(str, names)), list(map(_cells, series)), range(len(frame)), limits, "row")


def _cells(series: Any) -> Sequence[str]:
    array = np.asarray(series)
    numeric = array.ndim == 1 and array.dtype.kind in "fiu"
    # Integers with gaps arrive as doubles too, so large ones are fetched again as they are.
    if numeric and (np.abs(array[np.isfinite(array)].astype(np.float64)) < 2.0**53).all():
        # A narrow float means its own shortest decimal: 0.1, not 0.10000000149.
        narrow = array.dtype.kind == "f" and array.dtype.itemsize < 8
        return ArrayCells(array.astype(str).astype(np.float64) if narrow else array)
    values = series.to_pylist() if hasattr(series, "to_pylist") else series.to_list()
    if hasattr(series, "isna"):
        values = [None if gap else value for value, gap in zip(values, series.isna().to_list(), strict=True)]
    return list(map(text_of, values))
