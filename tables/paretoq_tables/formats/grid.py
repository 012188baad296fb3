"""From rows of cells to a sheet.

A row that holds data either counts or is reported; only empty ones and remarks go unsaid.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from paretoq_specs.errors import InvalidInput, quote
from paretoq_tables.cells.numerals import absence, read_numeral
from paretoq_tables.cells.quantities import is_value
from paretoq_tables.doubts import Doubt, assuming
from paretoq_tables.formats.headers import Header, Row, extent, header_at, header_place
from paretoq_tables.sheet import Sheet, check_extent, fold
from paretoq_tables.sources import Source

# Some rows, and the line on which each starts.
Block = tuple[Sequence[Row], Sequence[int]]

# Fewer than the 700 new containers that start a garbage collection, which would walk the growing columns each time.
BLOCK_ROWS = 250
_TOP_ROWS = 60
# A row whose first cell starts like this may be empty, a comment or a ruled line.
SUSPECT_START = "[ \t\xa0]*(?:$|#|[-=_:]{3})"
_SUSPECT_LINE = re.compile("\n" + SUSPECT_START, re.MULTILINE)
_RULE = re.compile(r"[-=_:+ ]*")


def blocks_of(numbered: Iterable[tuple[int, Row]]) -> Iterator[Block]:
    rows = iter(numbered)
    while block := list(islice(rows, BLOCK_ROWS)):
        yield [row for _, row in block], [line for line, _ in block]


def sheet_of_grid(blocks: Iterator[Block], source: Source, unit: str = "line", *, header_first: bool = False) -> Sheet:
    """With `header_first` the format marks the header, and has no comments."""
    top: list[tuple[int, Row]] = []
    for rows, numbers in blocks:
        top += [
            (line, row)
            for line, row in zip(numbers, rows, strict=True)
            if (header_first and not top) or not _is_filler(row)
        ]
        if len(top) >= _TOP_ROWS:
            break
    if not top:
        raise InvalidInput(f"{source.label} is empty")
    start = 0 if header_first else header_place(top[:_TOP_ROWS])
    first = top[start][1]
    if unit == "row" and not first[0].strip():  # its last cell may be merged over columns that the next row shows
        first = [*first, *[""] * (max(extent(row) for _, row in top[start : start + 2]) - len(first))]
    # A column may lack a heading, but only if the header has a place for it.
    width = min(len(first), max(extent(row) for _, row in top[start:]))
    has_header = header_first or not all(map(read_numeral, first[: extent(first)]))
    header = header_at(top[:_TOP_ROWS], start, width) if has_header else Header([""] * width, start)
    if not has_header:
        source.notes.append(f"{source.label} starts with numbers, not a header, so its columns are named 1 to {width}")
    above = [(line, row) for line, row in top[:start] if _is_like(row, top[header.end : header.end + 1], width)]
    if above and source.options.choose(_doubt_above(source, unit, above[0][0])) == "skip-rows":
        above = []
    body = _Body(source, unit, [*first[:width], *[""] * (width - len(first))] if has_header else header.names)
    for rows, numbers in chain(blocks_of([*above, *top[header.end :]]), blocks):
        body.add(rows, numbers)

    used = [at for at, name in enumerate(header.names) if name or any(map(str.strip, body.columns[at]))]
    names = [header.names[at] or str(at + 1) for at in used]
    columns = [body.columns[at] for at in used]
    sheet = Sheet(source.label, names, list(columns), body.lines, source.limits, unit, has_header=has_header)
    named = dict(zip(used, sheet.names, strict=True))
    sheet.aliases = {named[at]: aliases for at, aliases in header.aliases.items() if at in named}
    sheet.units = {named[at]: name for at, name in header.units.items() if at in named}
    if unit == "line" and not header_first:
        _exclude_comments(sheet, body.hashed, source)
    return sheet


def _is_like(row: Row, below: Sequence[tuple[int, Row]], width: int) -> bool:
    """Whether a row has a name, and numbers just where the first row of data has."""
    pattern = list(map(is_value, row[:width]))
    is_full = sum(pattern) > 1 and extent(row) == width and bool(row[0].strip())
    return is_full and any(list(map(is_value, data[:width])) == pattern for _, data in below)


def _doubt_above(source: Source, unit: str, line: int) -> Doubt:
    fact = f"{source.label}, {unit} {line} looks like a row, but stands above the header"
    return Doubt(fact, assuming("skip-rows", "as a title"), assuming("keep-rows", "as a candidate"))


class BrokenTable(InvalidInput):
    """The header could be read, and a row below it could not."""

    names: Sequence[str] = ()

    def has(self, columns: Sequence[str]) -> bool:
        return any(fold(column) in fold(name) for column in columns for name in self.names)


class _Body:
    """The rows below the header, by column. `hashed` are those that start with #."""

    def __init__(self, source: Source, unit: str, header: list[str]) -> None:
        self._source = source
        self._unit = unit
        self._header = header
        self.columns: list[list[str]] = [[] for _ in header]
        self.lines: list[int] = []
        self.hashed: list[int] = []

    def add(self, rows: Sequence[Row], numbers: Sequence[int]) -> None:
        width = len(self._header)
        if self._unit == "row":  # in a workbook, a cell beside the table is a remark, not a sign of shifted cells
            rows = [row[:width] for row in rows]
        if not self._is_regular(rows):
            rows, numbers = self._tidied(rows, numbers)
        for column, cells in zip(self.columns, zip(*rows, strict=True), strict=False):
            column += cells
        self.lines += numbers
        check_extent(self._source.label, len(self.lines), width, self._source.limits)

    def _is_regular(self, rows: Sequence[Row]) -> bool:
        if set(map(len, rows)) != {len(self._header)}:
            return False
        firsts = [row[0] for row in rows]
        return self._header[0] not in firsts and not _SUSPECT_LINE.search("\n" + "\n".join(firsts))

    def _tidied(self, rows: Sequence[Row], numbers: Sequence[int]) -> Block:
        kept: list[Row] = []
        lines = []
        width = len(self._header)
        for row, line in zip(rows, numbers, strict=True):
            cells = [*row[:width], *[""] * (width - len(row))]
            hashed = _is_hashed(row)
            is_remark = hashed and len(row) != width and not any(map(is_value, (row[0].lstrip("# "), *row[1:])))
            # A header comes again where files were joined end to end.
            if _is_filler(row) or cells == self._header or is_remark:
                continue
            if extent(row) > width and not (hashed and _is_commented(row[0])):
                error = BrokenTable(
                    f"{self._source.label}, {self._unit} {line}: {quote(row[extent(row) - 1])} is in column "
                    f"{extent(row)}, "
                    f"but the header has {width}; name that column, "
                    "or put quotes around a cell that holds the separator"
                )
                error.names = self._header
                raise error
            if hashed:
                self.hashed.append(len(self.lines) + len(kept))
            kept.append(cells)
            lines.append(line)
        return kept, lines


def _exclude_comments(sheet: Sheet, hashed: Sequence[int], source: Source) -> None:
    """If every row starts with #, that is how its name is written. `#2` among other names may be either."""
    if len(hashed) == len(sheet):
        return
    commented = [row for row in hashed if _is_commented(sheet.columns[0][row])]
    numbered = [row for row in hashed if not _is_commented(sheet.columns[0][row])]
    if numbered:
        doubt = Doubt(
            f"{sheet.located(numbered[0])}: {quote(sheet.columns[0][numbered[0]])} starts with #",
            assuming("keep-rows", "as a name"),
            assuming("skip-rows", "as a comment"),
        )
        commented += numbered if source.options.choose(doubt) == "skip-rows" else []
    sheet.excluded |= dict.fromkeys(commented, "it is commented out with #")


def _is_hashed(row: Row) -> bool:
    return bool(row) and row[0].lstrip().startswith("#") and not absence(row[0])


def _is_commented(cell: str) -> bool:
    return not cell.lstrip()[1:2].isdigit()


def _is_filler(row: Row) -> bool:
    """An empty row, a ruled line, or a comment that is all in one cell."""
    joined = "".join(row).strip()
    if not joined or ("---" in joined.replace("=", "-") and _RULE.fullmatch(joined)):
        return True
    return _is_hashed(row) and len(row[0]) > 1 and extent(row) == 1
