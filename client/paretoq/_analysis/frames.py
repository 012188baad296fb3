"""An answer as a frame: of the library that the data came from, or else of pandas or Polars, whichever is installed."""

from collections.abc import Iterable, Mapping, Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import Any


def is_frame(data: Any) -> bool:
    return hasattr(data, "iloc") or hasattr(data, "with_columns")


def rows_of_frame(frame: Any, indices: list[int], added: Mapping[str, list[Any]]) -> Any:
    if hasattr(frame, "iloc"):
        return frame.iloc[indices].assign(**added)
    series = import_module("polars").Series
    return frame[indices].with_columns([series(name, values, strict=False) for name, values in added.items()])


def new_frame(headers: Sequence[str], rows: Iterable[Sequence[Any]], like: Any = None) -> Any:
    lines = list(rows)
    columns = {name: [line[at] for line in lines] for at, name in enumerate(headers)}
    if not hasattr(like, "with_columns") and find_spec("pandas"):
        return import_module("pandas").DataFrame(columns)
    if not find_spec("polars"):
        raise ImportError("to_frame() needs pandas or Polars; install one of them, or use to_dict()")
    return import_module("polars").DataFrame(columns, strict=False)
