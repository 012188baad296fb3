"""xlsx workbooks. openpyxl parses with defusedxml, which refuses entities; the sizes are bounded here."""

import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils import column_index_from_string

from paretoq_specs.errors import InvalidInput, LimitExceeded, ParetoqError, printable, quote, suggestion
from paretoq_specs.limits import MIB
from paretoq_specs.options import option
from paretoq_tables.cells.quantities import is_value
from paretoq_tables.formats.choosing import MOST_TRIED, TableInFile, table_with_criteria
from paretoq_tables.formats.grid import blocks_of, sheet_of_grid
from paretoq_tables.formats.headers import Row
from paretoq_tables.formats.number_formats import unit_of_format
from paretoq_tables.sheet import Numeral, Sheet, Uncomputed, fold, text_of, with_unit
from paretoq_tables.sources import Source

_LAST_ROW = 1_048_576
_LONGEST_CELL = 32_767
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Real workbooks shrink about tenfold.
_MOST_EXPANSION = 100
# A merge is copied into every row below it, so one far to the right could make a small file a huge table.
_MERGED_COLUMNS = 100
# Two things that openpyxl does not tell when it streams a sheet's values.
_MERGE = re.compile(rb'mergeCell ref="([A-Z]{1,3})([0-9]{1,7}):([A-Z]{1,3})([0-9]{1,7})"')
_FORMULA = rb'<c r="([A-Z]{1,3})([0-9]{1,7})"[^<>]*><f[^<>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>%b)?</c>'
_UNCOMPUTED = re.compile(_FORMULA % b"")
_UNCOMPUTED_OR_ZERO = re.compile(_FORMULA % b"|<v>0</v>")


class _StruckName(str):
    __slots__ = ()


def read_workbook(source: Source) -> Sheet:
    try:
        _check_unpacked_size(source)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which do not touch the values
            book = openpyxl.load_workbook(io.BytesIO(source.data), read_only=True, data_only=True, keep_links=False)
            with closing(book):
                return _chosen(book, source)
    except ParetoqError:
        raise
    except Exception as error:  # openpyxl passes on whatever zip, XML or its own parsing raises
        cause = printable(str(error.__cause__ or error)[:100])
        raise InvalidInput(f"{source.label} is not a readable workbook ({cause}); save it again as xlsx") from None


def _check_unpacked_size(source: Source) -> None:
    # zipfile stops at a member's declared size, so the declarations can be trusted.
    with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
        size = sum(member.file_size for member in archive.infolist())
    if size > min(source.limits.max_dataset_bytes, _MOST_EXPANSION * len(source.data) + 4 * MIB):
        raise LimitExceeded(f"{source.label} unpacks to {size:,} bytes, which is too much; save the table as CSV")


def _chosen(book: Any, source: Source) -> Sheet:
    """The sheet that the user named, or that has the columns asked for, or else the first visible one with a table."""
    pages = book.worksheets
    has_styles = any(map(unit_of_format, _number_formats(book))) or any(font.strike for font in book._fonts)
    name = source.options.sheet or source.options.table
    if name is not None:
        for page in pages:
            if fold(page.title) == fold(name):
                return _read_page(page, source, has_styles)
        titles = [page.title for page in pages]
        raise InvalidInput(f"{source.label} has no sheet {quote(name)}; {suggestion(name, titles)}")
    shown = [page for page in pages if page.sheet_state == "visible"] or pages
    if len(shown) == 1:
        return _read_page(shown[0], source, has_styles)
    parts = [
        TableInFile(page.title, f"sheet {at}", partial(_read_page, page, source, has_styles))
        for at, page in enumerate(shown, 1)
    ]
    fitting = table_with_criteria(source, parts, "sheet")
    if fitting is not None:
        return fitting
    if source.options.asked and len(shown) > MOST_TRIED:
        raise InvalidInput(f"{source.label} has {len(shown)} sheets; pick one with {option('sheet')}")
    page = next((page for page in shown if _holds_table(page, source)), shown[0])
    read = f"{quote(page.title)} was read, and {option('sheet')} picks another"
    source.notes.append(f"{source.label} has {len(shown)} sheets; {read}")
    return _read_page(page, source, has_styles)


def _number_formats(book: Any) -> list[str]:
    """Those that any cell may use. openpyxl has no public way to ask."""
    built_in = [BUILTIN_FORMATS.get(style.numFmtId, "") for style in book._cell_styles]
    return [*built_in, *book._number_formats]


def _read_page(page: Any, source: Source, has_styles: bool) -> Sheet:
    with page._get_source() as member:
        xml = member.read()
    rows = _with_uncomputed(_rows(page, source, has_styles), xml, source)
    sheet = sheet_of_grid(blocks_of(_unmerged(rows, xml)), source, "row")
    for row, cell in enumerate(sheet.columns[0] if has_styles and sheet.columns else ()):
        if isinstance(cell, _StruckName):
            sheet.excluded[row] = "it is struck out"
    return sheet


def _holds_table(page: Any, source: Source) -> bool:
    rows = [[cell for cell in row if cell] for _, row in islice(_rows(page, source, False), 60)]
    return sum(len(row) > 1 and any(map(is_value, row)) for row in rows) > 1


def _rows(page: Any, source: Source, has_styles: bool) -> Iterator[tuple[int, Row]]:
    """Without `has_styles` the cells' formats are not looked at, which is quicker."""
    expected = page.max_row or _LAST_ROW
    cell_count = 0
    page.reset_dimensions()  # the declared size is often wrong, and would pad every row out to it
    for number, cells in enumerate(page.iter_rows(values_only=not has_styles), 1):
        cell_count += len(cells)
        if number > _LAST_ROW or cell_count > source.limits.max_cells:
            raise LimitExceeded(f"{source.label}, row {number}: the sheet is too large; copy the table to a new one")
        if number % 5000 == 0:
            source.options.progress(min(number / expected, 1))
        row = list(map(_formatted if has_styles else text_of, cells))
        if any(row):
            yield number, row


def _formatted(cell: Any) -> str:
    text = text_of(cell.value)
    if text and not isinstance(text, Numeral) and cell.font.strike:
        return _StruckName(text)
    unit = unit_of_format(cell.number_format) if isinstance(text, Numeral) else None
    return text if unit is None else with_unit(text, unit.name, unit.is_share)


def _with_uncomputed(rows: Iterator[tuple[int, Row]], xml: bytes, source: Source) -> Iterator[tuple[int, Row]]:
    """A program that cannot compute a formula saves nothing for it, or a 0 and a request to compute on opening."""
    with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
        settings = archive.read("xl/workbook.xml") if "xl/workbook.xml" in archive.namelist() else b""
    pattern = _UNCOMPUTED_OR_ZERO if b'fullCalcOnLoad="1"' in settings else _UNCOMPUTED
    gaps = defaultdict(set)
    for letters, number in pattern.findall(xml):
        gaps[int(number)].add(column_index_from_string(letters.decode()) - 1)
    for number, row in rows:
        if number in gaps:
            row = [Uncomputed() if at in gaps[number] else cell for at, cell in enumerate(row)]
        yield number, row


class _Merge(NamedTuple):
    columns: range
    last_row: int


def _unmerged(rows: Iterator[tuple[int, Row]], xml: bytes) -> Iterator[tuple[int, Row]]:
    """A merged cell counts in each row that it covers. In a header it counts in each column too."""
    starts = defaultdict(list)
    for left, first, right, last in _MERGE.findall(xml):
        columns = range(column_index_from_string(left.decode()) - 1, column_index_from_string(right.decode()))
        starts[int(first)].append(_Merge(columns[: max(0, _MERGED_COLUMNS - columns.start)], int(last)))
    covering: dict[int, tuple[int, str]] = {}
    is_header = True
    for number, row in rows:
        covering = {at: merge for at, merge in covering.items() if merge[0] >= number}
        is_header = is_header and not any(map(is_value, row[1:]))
        is_title = sum(map(bool, row)) == 1 and bool(row[0])
        for merge in starts.get(number, ()):
            if merge.columns and merge.columns[0] < len(row):
                covered = merge.columns if is_header and not is_title else merge.columns[:1]
                covering |= dict.fromkeys(covered, (merge.last_row, row[merge.columns[0]]))
        if covering and (is_header or any(map(is_value, row))):
            row = [*row, *[""] * (max(covering) + 1 - len(row))]
            row = [covering[at][1] if at in covering else cell for at, cell in enumerate(row)]
        yield number, row


def write_workbook(path: Path, headers: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    book = openpyxl.Workbook(write_only=True)
    page = book.create_sheet("paretoq")

    def typed(value: Any) -> Any:
        # A workbook keeps 15 digits, and a longer integer is more often an identifier than an amount.
        if isinstance(value, int) and abs(value) >= 10**15:
            value = str(value)
        if not isinstance(value, str):
            return value
        cell = WriteOnlyCell(page, _NOT_IN_XML.sub(lambda found: printable(found[0]), value)[:_LONGEST_CELL])
        cell.data_type = "s"
        return cell

    for number, row in enumerate(chain([headers], rows), 1):
        if number > _LAST_ROW:
            raise LimitExceeded(f"a sheet holds {_LAST_ROW:,} rows; write a .csv or .json file")
        page.append(list(map(typed, row)))
    book.save(path)
