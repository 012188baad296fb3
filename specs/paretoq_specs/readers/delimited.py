"""CSV and its relatives."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import accumulate, chain, groupby, islice

from paretoq_specs.errors import InvalidInput
from paretoq_specs.readers.grid import BLOCK_ROWS, Block, sheet_of_grid
from paretoq_specs.readers.sheet import Progress, Sheet
from paretoq_specs.readers.sources import Source

# A tie goes to the earlier one: commas also turn up inside numbers.
_DELIMITERS = "\t;|,"
_DECLARED = re.compile(r'"?sep=(.)"?[^\w\n]*(?=\n)', re.IGNORECASE)
_LONGEST_CELL = 16 << 20
_STRETCH = 1 << 15


def find_delimiter(text: str) -> str | None:
    """The delimiter that gives the longest run of rows of one width, if any splits the rows at all."""
    if declared := _DECLARED.match(text):
        return declared[1]
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    sample, runs = text[: 1 << 20], {}
    for delimiter in _DELIMITERS:
        rows = islice(csv.reader(io.StringIO(sample), delimiter=delimiter, skipinitialspace=True), 200)
        widths = [len(row) for row in rows if "".join(row).strip() and not (row[0].startswith("#") and row[0] != "#")]
        split = sum(width > 1 for width in widths)
        longest = max((len(list(run)) for width, run in groupby(widths) if width > 1), default=0)
        runs[delimiter] = longest + split if split * 4 > len(widths) else 0
    best = max(runs, key=runs.__getitem__)
    return best if runs[best] else None


def read_delimited(source: Source, text: str, delimiter: str, progress: Progress) -> Sheet:
    if declared := _DECLARED.match(text):
        text = text[declared.end() :]
    lines, total = chain.from_iterable(_lines(text)), text.count("\n") + 1
    needs_parsing = '"' in text or delimiter + " " in text
    blocks = _parsed(source, lines, total, delimiter) if needs_parsing else _split(lines, delimiter)
    sheet = sheet_of_grid(_reported(blocks, total, progress), source)
    sheet.delimiter = delimiter
    return sheet


def _lines(text: str) -> Iterator[list[str]]:
    """A stretch at a time, so that the lines of a large file are never all in memory beside its cells."""
    start = 0
    while (end := text.find("\n", start + _STRETCH)) >= 0:
        yield text[start:end].split("\n")
        start = end + 1
    yield text[start:].split("\n")


def _reported(blocks: Iterator[Block], total: int, progress: Progress) -> Iterator[Block]:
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


def _parsed(source: Source, lines: Iterator[str], total: int, delimiter: str) -> Iterator[Block]:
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
                raise InvalidInput(f'{source.label}, line {starts[-1]}: a quote is never closed; add the closing "')
            yield rows, starts
    except csv.Error as error:
        raise InvalidInput(f"{source.label}, line {reader.line_num}: {error}; look for a quote left open") from None
