"""CSV and its relatives."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, chain, islice
from pathlib import Path
from typing import Any

from paretoq_specs.errors import InvalidInput
from paretoq_tables import bulk
from paretoq_tables.cells.numerals import PLAIN
from paretoq_tables.cells.quantities import is_value
from paretoq_tables.doubts import ReadingAttempt
from paretoq_tables.formats.grid import BLOCK_ROWS, Block, sheet_of_grid
from paretoq_tables.formats.whitespace import read_whitespace, starts_with_numbers
from paretoq_tables.sheet import Sheet
from paretoq_tables.sources import OPENING_BYTES, Source

_DELIMITERS = "\t;|,"
_DECLARED = re.compile(r'"?sep=(.)"?[^\w\n]*(?=\n)', re.IGNORECASE)
_FORMULA_STARTS = ("=", "+", "-", "@")
_LONGEST_CELL = 16 << 20
_STRETCH = 1 << 15
_SAMPLE = 1 << 13


def find_delimiter(text: str) -> str | None:
    declared = _DECLARED.match(text)
    if declared:
        return declared[1]
    sample = text[:_SAMPLE].rpartition("\n")[0] if len(text) > _SAMPLE and "\n" in text[:_SAMPLE] else text[:_SAMPLE]
    present = [delimiter for delimiter in _DELIMITERS if delimiter in sample]
    if present == [","]:  # nothing to choose between, and the sniffer is slow to load
        return ","
    import clevercsv

    dialect = clevercsv.Detector().detect(sample, delimiters=present) if present else None
    return (dialect and dialect.delimiter) or None


def read_csv(source: Source) -> Sheet:
    delimiter = find_delimiter(source.opening)
    return read_whitespace(source) if _is_bare(source, delimiter) else _read(source, delimiter or ",")


def read_tsv(source: Source) -> Sheet:
    return _read(source, "\t" if source.options.format else find_delimiter(source.opening) or ",")


def read_unnamed(source: Source) -> Sheet:
    """Text whose name does not say what parts its cells."""
    delimiter = find_delimiter(source.opening)
    return _read(source, delimiter) if delimiter and not _is_bare(source, delimiter) else read_whitespace(source)


def _is_bare(source: Source, delimiter: str | None) -> bool:
    """Tabs between bare numbers are whitespace too, and then empty lines part the sets."""
    return source.options.format is None and delimiter in (None, "\t") and starts_with_numbers(source.opening)


def _read(source: Source, delimiter: str) -> Sheet:
    whole = _read_in_bulk(source, delimiter) if len(source.data) >= bulk.LEAST_BYTES else None
    if whole is not None:
        return whole
    declared = _DECLARED.match(source.text)
    text = source.text[declared.end() :] if declared else source.text
    blocks = _reported(delimited_rows(source.label, text, delimiter), text.count("\n") + 1, source.options.progress)
    sheet = sheet_of_grid(blocks, source)
    sheet.delimiter = delimiter
    if '"' in text:
        _refuse_fused_rows(sheet, delimiter)
    return sheet


def _read_in_bulk(source: Source, delimiter: str) -> Sheet | None:
    """For a file that starts with a line of names, and then has a row on each line."""
    from paretoq_tables.formats.arrow_rows import with_all_rows

    lines = source.opening[:OPENING_BYTES].split("\n", BLOCK_ROWS)[:-1]
    quiet = replace(source, options=replace(source.options, doubts=ReadingAttempt()), notes=[])
    try:
        blocks = list(delimited_rows(source.label, "\n".join(lines), delimiter))
        top = sheet_of_grid(iter(blocks), quiet)
    except InvalidInput:
        return None
    top.delimiter = delimiter
    header = blocks[0][0][0]
    is_simple = len(header) == len(top.names) and list(top.lines) == list(range(2, BLOCK_ROWS + 1))
    return with_all_rows(top, header, source) if is_simple and not _DECLARED.match(source.opening) else None


def _refuse_fused_rows(sheet: Sheet, delimiter: str) -> None:
    """Two stray quotes make one cell of all between them. It shows in lines of that row which look like whole rows."""
    broken = {
        row for cells in sheet.columns if "\n" in "".join(cells) for row, cell in enumerate(cells) if "\n" in cell
    }
    if not broken:
        return
    usual = list(islice((row for row in range(len(sheet)) if row not in broken), 20))
    numeric = [at for at, cells in enumerate(sheet.columns) if usual and all(is_value(cells[row]) for row in usual)]

    def is_whole(line: str) -> bool:
        cells = line.rstrip(delimiter).split(delimiter)
        values = [at for at, cell in enumerate(cells) if is_value(cell)]
        return len(cells) == len(sheet.names) and bool(values) and set(numeric) <= set(values)

    for row in sorted(broken):
        lines = delimiter.join(cells[row] for cells in sheet.columns).split("\n")
        if sum(map(is_whole, lines)) > 1:
            raise InvalidInput(
                f"{sheet.label}, {sheet.place(row)}: a quote opens here and closes on line "
                f"{sheet.lines[row] + len(lines) - 1}, "
                'which makes several rows one; remove the two quotes, or write each as "" inside a quoted cell'
            )


def delimited_rows(label: str, text: str, delimiter: str) -> Iterator[Block]:
    lines = chain.from_iterable(_lines(text))
    if '"' in text or delimiter + " " in text:
        return _parsed(label, lines, text.count("\n") + 1, delimiter)
    return _split(lines, delimiter)


def _lines(text: str) -> Iterator[list[str]]:
    """A stretch at a time, so that the lines of a large file are never all in memory beside its cells."""
    start = 0
    while (end := text.find("\n", start + _STRETCH)) >= 0:
        yield text[start:end].split("\n")
        start = end + 1
    yield text[start:].split("\n")


def _reported(blocks: Iterator[Block], total: int, progress: Callable[[float], None]) -> Iterator[Block]:
    for number, (rows, starts) in enumerate(blocks):
        if number % 100 == 0:
            progress(min(starts[0] / total, 1))
        yield rows, starts


def _split(lines: Iterator[str], delimiter: str) -> Iterator[Block]:
    """Without quotes there is nothing to parse, and splitting is over twice as fast."""
    start = 1
    while rows := [line.split(delimiter) for line in islice(lines, BLOCK_ROWS)]:
        yield rows, range(start, start + len(rows))
        start += len(rows)


def allow_long_cells() -> None:
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))


def _parsed(label: str, lines: Iterator[str], total: int, delimiter: str) -> Iterator[Block]:
    allow_long_cells()
    done = 0
    # A line after the last one ends up inside a cell exactly when a quote was left open.
    ended = (line + "\n" for line in chain(lines, [""]))
    reader = csv.reader(ended, delimiter=delimiter, skipinitialspace=True)
    try:
        while rows := list(islice(reader, BLOCK_ROWS)):
            starts: range | list[int] = range(done + 1, reader.line_num + 1)
            if len(starts) != len(rows):  # some cells hold line breaks
                starts = list(accumulate(("".join(row).count("\n") + 1 for row in rows[:-1]), initial=done + 1))
            done = reader.line_num
            if done > total and rows[-1]:
                raise InvalidInput(f'{label}, line {starts[-1]}: a quote is never closed; add the closing "')
            yield rows, starts
    except csv.Error as error:
        raise InvalidInput(f"{label}, line {reader.line_num}: {error}; look for a quote left open") from None


def inert(cell: Any) -> Any:
    """A cell as it is written, so that no spreadsheet takes it for a formula."""
    if isinstance(cell, bool):
        return "true" if cell else "false"
    # CSV has no types, so a leading apostrophe is the only way to tell a spreadsheet that this is text.
    if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS) and not PLAIN.fullmatch(cell.strip()):
        return "'" + cell
    return cell


class _Lines:
    """A file for `csv.writer`, which hands each line back."""

    def write(self, line: str) -> str:
        return line.removesuffix("\r\n") + "\n"


def lines_of(rows: Iterable[Sequence[Any]], delimiter: str = ",") -> Iterator[str]:
    """Each ends in a line feed, as a shell's `read` needs. Asked for that, `csv` would not quote a carriage return."""
    writer = csv.writer(_Lines(), delimiter=delimiter)
    return (writer.writerow(map(inert, row)) for row in rows)


def write_delimited(path: Path, headers: Sequence[str], rows: Iterable[Sequence[Any]], delimiter: str) -> None:
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        file.writelines(lines_of(chain([headers], rows), delimiter))
