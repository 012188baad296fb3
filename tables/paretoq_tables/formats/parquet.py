"""Parquet files, through the optional pyarrow."""

import re

from paretoq_specs.errors import InvalidInput, printable
from paretoq_tables.formats.frames import sheet_of_frame
from paretoq_tables.formats.headers import joined_name
from paretoq_tables.sheet import Sheet, check_extent
from paretoq_tables.sources import Source

_TUPLE = re.compile(r"\('[^']*'(?:, '[^']*')+\)")


def read_parquet(source: Source) -> Sheet:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise InvalidInput(
            f"{source.label} is Parquet, which needs the extra paretoq[parquet]: pip install pyarrow"
        ) from None
    try:
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(source.data))
        check_extent(source.label, file.metadata.num_rows, file.metadata.num_columns, source.limits)
        table = file.read()
    except (pyarrow.ArrowException, OSError) as error:
        cause = printable(str(error)[:100])
        raise InvalidInput(f"{source.label} is not readable Parquet ({cause}); export it again") from None
    # pandas saves a header of several rows as the text of a tuple.
    levels = (_TUPLE.fullmatch(name) and re.findall("'([^']*)'", name) for name in table.column_names)
    names = [joined_name(each) if each else name for each, name in zip(levels, table.column_names, strict=True)]
    return sheet_of_frame(table.rename_columns(names), source.limits, source.label)
