"""Parquet files."""

import math
import re
from itertools import islice
from typing import Any

import numpy as np
import pyarrow
import pyarrow.compute
import pyarrow.parquet

from paretoq_specs.errors import InvalidInput, LimitExceeded, printable
from paretoq_tables.cells.arrow import ArrowCells
from paretoq_tables.cells.arrow_arrays import Chunked, as_numpy
from paretoq_tables.formats.frames import sheet_of_series
from paretoq_tables.formats.headers import joined_name
from paretoq_tables.sheet import Sheet, check_extent
from paretoq_tables.sources import Source

_TUPLE = re.compile(r"\('[^']*'(?:, '[^']*')+\)")


def read_parquet(source: Source) -> Sheet:
    try:
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(source.data))
        _check_unpacked_size(file.metadata, source)
        table = _read_within_limit(source, file)
        table.validate(full=True)
    except (pyarrow.ArrowException, OSError) as error:
        cause = printable(str(error)[:100])
        raise InvalidInput(f"{source.label} is not readable Parquet ({cause}); export it again") from None
    # pandas saves a header of several rows as the text of a tuple.
    levels = (_TUPLE.fullmatch(name) and re.findall("'([^']*)'", name) for name in table.column_names)
    names = [joined_name(each) if each else name for each, name in zip(levels, table.column_names, strict=True)]
    return sheet_of_series(source.label, names, list(map(_series, table.columns)), source.limits)


def _series(column: Chunked) -> Any:
    """A full column of numbers or texts is taken as it lies."""
    if column.null_count or not len(column):
        return column
    if column.type in (pyarrow.float64(), pyarrow.int64(), pyarrow.int32()):
        return np.concatenate([as_numpy(chunk) for chunk in column.chunks])
    if column.type in (pyarrow.string(), pyarrow.large_string()):
        return ArrowCells(column.cast(pyarrow.string()))
    return column


def _check_unpacked_size(metadata: Any, source: Source) -> None:
    """A list in a cell counts for all its items."""
    check_extent(source.label, metadata.num_rows, metadata.num_columns, source.limits)
    groups = [metadata.row_group(number) for number in range(metadata.num_row_groups)]
    chunks = [group.column(at) for group in groups for at in range(group.num_columns)]
    check_extent(source.label, 1, sum(chunk.num_values for chunk in chunks), source.limits)
    _check_bytes(sum(chunk.total_uncompressed_size for chunk in chunks), source)
    _check_bytes(
        sum(
            chunk.num_values * metadata.schema.column(at % metadata.num_columns).length
            for at, chunk in enumerate(chunks)
        ),
        source,
    )


def _read_within_limit(source: Source, file: Any) -> Any:
    """Parquet holds a repeated text once. So texts are first read in that form, to see what they would come to."""
    schema = file.metadata.schema
    texts = [schema.column(at).path for at in range(len(schema)) if schema.column(at).physical_type == "BYTE_ARRAY"]
    if texts:
        packed = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(source.data), read_dictionary=texts)
        size = 0
        may_swell = _most_repeated_bytes(packed, texts) > source.limits.max_dataset_bytes
        for batch in packed.iter_batches(columns=texts) if may_swell else ():
            size += sum(map(_text_bytes, batch.columns))
            _check_bytes(size, source)
    return file.read()


def _most_repeated_bytes(packed: Any, texts: list[str]) -> float:
    """What the texts come to if every row has the longest. A group's first row brings all those that can repeat."""
    size = 0
    for group in range(packed.num_row_groups):
        for first_row in islice(packed.iter_batches(1, [group], texts), 1):
            for column in first_row.columns:
                if not pyarrow.types.is_dictionary(column.type) or not len(column.dictionary):
                    return math.inf
                longest = pyarrow.compute.max(pyarrow.compute.binary_length(column.dictionary)).as_py()
                size += longest * packed.metadata.row_group(group).num_rows
    return size


def _text_bytes(array: Any) -> int:
    if pyarrow.types.is_dictionary(array.type):
        lengths = pyarrow.compute.binary_length(array.dictionary).take(array.indices)
        return int(pyarrow.compute.sum(lengths).as_py() or 0)
    if pyarrow.types.is_struct(array.type):
        return sum(map(_text_bytes, array.flatten()))
    return _text_bytes(array.values) if pyarrow.types.is_nested(array.type) else int(array.nbytes)


def _check_bytes(size: int, source: Source) -> None:
    most = source.limits.max_dataset_bytes
    if size > most:
        advice = "keep the columns you need, or raise PARETOQ_MAX_DATASET_BYTES"
        raise LimitExceeded(f"{source.label} unpacks to over {most:,} bytes; {advice}")
