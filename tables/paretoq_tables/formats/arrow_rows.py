"""The rows of a large file, split into columns by Arrow. Where that is not all there is to do, it gives None.

The ordinary reader then takes the file. So the rules for untidy files, and the messages for broken ones, have one home.
"""

import re
from collections.abc import Sequence

import pyarrow
from pyarrow import compute, csv

from paretoq_tables.cells.arrow import ArrowCells
from paretoq_tables.cells.arrow_arrays import Chunked, by_chunk
from paretoq_tables.formats.grid import SUSPECT_START
from paretoq_tables.sheet import Numeral, Sheet, Truth, check_extent
from paretoq_tables.sources import Source

_BLOCK_BYTES = 2 << 20
# The first bytes that SUSPECT_START can have in UTF-8.
_SUSPECT_BYTES = b"\0 \t\xc2#-=_:"
# A line of JSON between two commas: what stands before a value, the value, and what stands after.
_MEMBER = re.compile(r'( *\{? *"[^"]*" *: *)("[^"]*"|[\w.+-]+)( *\}? *)')


def with_all_rows(top: Sheet, header: Sequence[str], source: Source) -> Sheet | None:
    """`top` is the first rows of a delimited file, under a header of one line whose cells are `header`."""
    assert top.delimiter is not None
    data = source.lines_in_utf8()
    is_quoted = b'"' in data
    split = _split(data, len(header), top.delimiter, is_quoted, skipped_lines=1)
    if split is None:
        return None
    columns = list(map(ArrowCells, split))
    has_leading_spaces = any(len(cells.starting_with(b" ")) for cells in columns)
    has_line_breaks = is_quoted and any(cells.holds("\n") or cells.holds("\r") for cells in columns)
    if has_leading_spaces or has_line_breaks:
        return None
    suspects = compute.match_substring_regex(columns[0].starting_with(_SUSPECT_BYTES), pattern=f"^{SUSPECT_START}")
    if compute.any(suspects).as_py() or _has_cell(split[0], header[0]):
        return None
    return _grown(top, columns, first_line=2)


def with_all_records(top: Sheet, first_line: str, source: Source) -> Sheet | None:
    """`top` is the first record of JSON Lines. Each line must be laid out as the first, and hold no list or object."""
    members = [member for member in map(_MEMBER.fullmatch, first_line.split(",")) if member]
    data = source.lines_in_utf8()
    is_flat = len(members) == len(top.names) == first_line.count(",") + 1
    has_escapes = b"\\" in data
    if not is_flat or has_escapes:
        return None
    split = _split(data, len(members), ",", is_quoted=False, skipped_lines=0)
    if split is None:
        return None
    columns = []
    for member in members:
        cells = _values(split.pop(0), *member.groups())  # which frees each column's pieces in turn
        if cells is None:
            return None
        columns.append(cells)
    return _grown(top, columns, first_line=1)


def _split(data: bytes, width: int, delimiter: str, is_quoted: bool, skipped_lines: int) -> list[Chunked] | None:
    names = list(map(str, range(width)))
    quoting = {"quote_char": is_quoted and '"', "newlines_in_values": is_quoted}
    try:
        table = csv.read_csv(
            pyarrow.py_buffer(data),
            csv.ReadOptions(column_names=names, skip_rows=skipped_lines, block_size=_BLOCK_BYTES),
            csv.ParseOptions(delimiter=delimiter, **quoting, ignore_empty_lines=False),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pyarrow.string()), check_utf8=False),
        )
    except pyarrow.ArrowInvalid:  # such as a row of another width
        return None
    return list(table.columns)


def _has_cell(texts: Chunked, cell: str) -> bool:
    alike = texts.filter(compute.starts_with(texts, pattern=cell))
    return bool(compute.min(compute.binary_length(alike)).as_py() == len(cell.encode()))


def _values(pieces: Chunked, before: str, first_value: str, after: str) -> Sequence[str] | None:
    if first_value.startswith('"'):
        texts = _between(pieces, before + '"', '"' + after)
        cells = None if texts is None else ArrowCells(texts)
        return None if cells is None or cells.holds('"') else cells
    texts = _between(pieces, before, after)
    if texts is None:
        return None
    if first_value not in ("true", "false"):
        numbers = ArrowCells(texts, Numeral)
        if numbers.parsed and not numbers.parsed.absent:
            return numbers
    is_literal = compute.match_substring_regex(texts, pattern=r"^(?:true|false|null|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?)$")
    if not compute.all(is_literal).as_py():
        return None
    return ArrowCells(compute.replace_substring(texts, pattern="null", replacement=""), _marked)


def _marked(literal: str) -> str:
    if literal in ("true", "false"):
        return Truth(literal)
    return Numeral(literal) if literal else ""


def _between(pieces: Chunked, before: str, after: str) -> Chunked | None:
    """What stands between these in each piece, if all have them."""
    start = len(before.encode())
    stop = -len(after) or 2 * _BLOCK_BYTES  # which no line passes

    def inner(chunk: pyarrow.Array) -> pyarrow.Array | None:
        fits = compute.and_(compute.starts_with(chunk, pattern=before), compute.ends_with(chunk, pattern=after))
        if not compute.all(fits).as_py() or compute.min(compute.binary_length(chunk)).as_py() < start + len(after):
            return None
        return compute.binary_slice(chunk.view(pyarrow.binary()), start, stop).view(pyarrow.string())

    chunks = by_chunk(inner, pieces)
    return None if any(chunk is None for chunk in chunks) else pyarrow.chunked_array(chunks)


def _grown(top: Sheet, columns: Sequence[Sequence[str]], first_line: int) -> Sheet:
    rows = len(columns[0])
    check_extent(top.label, rows, len(columns), top.limits)
    sheet = top.copy()
    sheet.columns = list(columns)
    sheet.lines = range(first_line, first_line + rows)
    sheet.unit = "line"
    return sheet
