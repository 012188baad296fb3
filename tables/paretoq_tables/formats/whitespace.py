"""Tables of values parted by spaces, in which an empty line or a `#` line starts a new set."""

from paretoq_specs.errors import InvalidInput
from paretoq_tables.cells.numerals import absence, read_numeral
from paretoq_tables.sheet import Numeral, Sheet, check_extent
from paretoq_tables.sources import Source


def starts_with_numbers(text: str) -> bool:
    rows = (line.partition("#")[0].split() for line in text[: 1 << 16].split("\n"))
    return all(map(read_numeral, next(filter(None, rows), [""])))


def read_whitespace(source: Source) -> Sheet:
    text = source.text
    progress = source.options.progress
    cells: list[str] = []
    lines: list[int] = []
    sets: list[str] = []
    names: list[str] = []
    current = Numeral(1)
    parted = False
    has_header = False
    total = text.count("\n") + 1
    for number, line in enumerate(text.split("\n"), 1):
        row = line.partition("#")[0].split()
        if not row:
            parted = bool(lines)
            continue
        if not names:
            has_header = not any(read_numeral(cell) or absence(cell) for cell in row)
            names = row if has_header else [""] * len(row)
            if has_header:
                continue
        if has_header and not lines and len(row) == 1 < len(names) and not read_numeral(row[0]):
            names = [*row, *names]  # pandas prints the name of an index on a line of its own
            continue
        if len(row) != len(names):
            raise InvalidInput(
                f"{source.label}, line {number}: there are {len(row)} values where the table has {len(names)} "
                "columns; give each row one value a column, or save the table as CSV"
            )
        if parted:
            current = Numeral(int(current) + 1)
            parted = False
        cells += row
        lines.append(number)
        sets.append(current)
        if len(lines) % 50_000 == 0:
            check_extent(source.label, len(lines), len(names), source.limits)
            progress(number / total)
    if not names:
        raise InvalidInput(f"{source.label} holds only comments")
    check_extent(source.label, len(lines), len(names), source.limits)
    width = len(names)
    sheet = Sheet(
        source.label, names, [cells[at::width] for at in range(width)], lines, source.limits, has_header=has_header
    )
    if current != "1" and sheet.having("set") is None:
        sheet.names.append("set")
        sheet.columns.append(sets)
        sheet.set_column = "set"
    return sheet
