"""From rows of cells to a sheet: finds the header below any titles, and drops rows that hold no data."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from paretoq_specs.errors import InvalidInput, quote
from paretoq_tables.cells.numerals import absence, read_numeral
from paretoq_tables.sheet import Sheet, check_extent
from paretoq_tables.sources import Source

Row = Sequence[str]
# Some rows, and the line on which each starts.
Block = tuple[Sequence[Row], Sequence[int]]

# Fewer than the 700 new containers that start a garbage collection, which would walk the growing columns each time.
BLOCK_ROWS = 250
_SUSPECT_START = re.compile(r"\n[ \t\xa0]*(?:\n|#|[-=_:]{3})")
_RULE = re.compile(r"[-=_:+ ]*")
_UNIT = re.compile(r"\s*(?:[(\[].*[)\]]|units?|%|[$€£]|[mµun]?s|sec|min|h|[kmg]i?b|usd|eur|-)?\s*", re.IGNORECASE)


def blocks_of(numbered: Iterable[tuple[int, Row]]) -> Iterator[Block]:
    rows = iter(numbered)
    while block := list(islice(rows, BLOCK_ROWS)):
        yield [row for _, row in block], [line for line, _ in block]


def sheet_of_grid(blocks: Iterator[Block], source: Source, unit: str = "line") -> Sheet:
    top: list[tuple[int, Row]] = []
    for rows, numbers in blocks:
        top += [(line, row) for line, row in zip(numbers, rows, strict=True) if not _is_filler(row)]
        if len(top) >= 60:
            break
    if not top:
        raise InvalidInput(f"{source.label} is empty")
    start = _header_place(top[:60])
    header = top[start][1]
    has_header = not all(map(read_numeral, header[: _extent(header)]))
    body = top[start + has_header :]
    if has_header and body and _is_units(body[0][1]):
        del body[0]
    # A column may lack a heading, but only if the header has a place for it.
    width = min(len(header), max(_extent(row) for _, row in top[start:]))
    names = list(header[:width]) if has_header else [""] * width
    if not has_header:
        source.notes.append(f"{source.label} starts with numbers, not a header, so its columns are named 1 to {width}")
    columns: list[list[str]] = [[] for _ in names]
    lines: list[int] = []
    for rows, numbers in chain(blocks_of(body), blocks):
        if unit == "row":  # in a workbook, a cell beside the table is a remark, not a sign of shifted cells
            rows = [row[:width] for row in rows]
        if not _is_regular(rows, names):
            rows, numbers = _tidied(rows, numbers, names, f"{source.label}, {unit}")
        for column, cells in zip(columns, zip(*rows, strict=True), strict=False):
            column += cells
        lines += numbers
        check_extent(source.label, len(lines), width, source.limits)
    used = [at for at, name in enumerate(names) if name.strip() or any(map(str.strip, columns[at]))]
    return Sheet(
        source.label,
        [names[at].strip() or str(at + 1) for at in used],
        [columns[at] for at in used],
        lines,
        source.limits,
        unit,
        has_header=has_header,
    )


def _is_regular(rows: Sequence[Row], names: Row) -> bool:
    if set(map(len, rows)) != {len(names)}:
        return False
    firsts = [row[0] for row in rows]
    return names[0] not in firsts and not _SUSPECT_START.search("\n" + "\n".join(firsts) + "\n")


def _tidied(rows: Sequence[Row], numbers: Sequence[int], names: list[str], where: str) -> Block:
    kept, lines, width = [], [], len(names)
    for row, line in zip(rows, numbers, strict=True):
        cells = [*row[:width], *[""] * (width - len(row))]
        # A header comes again where files were joined end to end.
        if _is_filler(row) or cells == names or (len(row) != width and row[0].startswith("#")):
            continue
        if _extent(row) > width:
            raise InvalidInput(
                f"{where} {line}: {quote(row[_extent(row) - 1])} is in column {_extent(row)}, but the header has "
                f"{width}; name that column, or put quotes around a cell that holds the separator"
            )
        kept.append(cells)
        lines.append(line)
    return kept, lines


def _extent(row: Row) -> int:
    return next((at for at in range(len(row), 0, -1) if row[at - 1].strip()), 0)


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _is_filler(row: Row) -> bool:
    """An empty row, a ruled line or a comment."""
    joined = "".join(row).strip()
    if not joined or ("---" in joined.replace("=", "-") and _RULE.fullmatch(joined)):
        return True
    return row[0].lstrip().startswith("#") and len(row[0]) > 1 and _extent(row) == 1 and not absence(row[0])


def _is_units(row: Row) -> bool:
    return all(map(_UNIT.fullmatch, row)) and not any(map(read_numeral, row))


def _is_words(row: Row) -> bool:
    return not any(read_numeral(cell) or absence(cell) for cell in row if cell.strip()) and not _is_units(row)


def _header_place(top: Sequence[tuple[int, Row]]) -> int:
    """The first row about as wide as the data, unless a fuller or separate row of words follows it."""
    rows = [row for _, row in top]
    data = [row for row in rows if _filled(row) > 1 and any(map(read_numeral, row))] or rows
    usual = max(Counter(map(_extent, data)).items(), key=lambda item: (item[1], item[0]))[0]
    least = min(2, max(map(_filled, data)))
    at = next((at for at, row in enumerate(rows) if _extent(row) >= usual and _filled(row) >= least), 0)
    # A header that is too short for its rows must be reported as such, not replaced by the first of them.
    if at and not _is_words(rows[at]) and _is_words(rows[at - 1]) and _filled(rows[at - 1]) >= least:
        return at - 1
    for below in range(at + 1, min(at + 8, len(rows) - 1)):
        if not _is_words(rows[below]):
            if _filled(rows[below]) > 2:
                break
            continue
        apart = top[below][0] > top[below - 1][0] + 1 and _filled(rows[below]) == _filled(rows[at])
        if (apart or (below == at + 1 and _filled(rows[below]) > _filled(rows[at]))) and not _is_words(rows[below + 1]):
            return below
    return at
