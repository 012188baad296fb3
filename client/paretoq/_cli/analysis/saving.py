"""`--output`: an answer as CSV, JSON or xlsx, in which text stays text and never becomes a formula."""

from __future__ import annotations

import csv
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from paretoq._cli.terminal import note
from paretoq_specs.errors import InvalidInput, LimitExceeded, printable

if TYPE_CHECKING:
    from paretoq_specs.readers import Selection

Row = Sequence[Any]

_FORMULA_STARTS = ("=", "+", "-", "@")
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_SHEET_ROWS, _SHEET_CELL = 1_048_576, 32_767


def check_output(path: Path | None, *inputs: str) -> None:
    """Refuse before the work is done, not after."""
    if path is None:
        return
    name = printable(str(path))
    if path.suffix.lower() not in (".csv", ".tsv", ".json", ".xlsx"):
        raise InvalidInput(f"--output {name}: end the name in .csv, .tsv, .json or .xlsx")
    if not path.parent.is_dir():
        raise InvalidInput(f"--output {name}: there is no such folder; create it first")
    if path.exists() and any(Path(file).exists() and path.samefile(file) for file in inputs):
        raise InvalidInput(f"--output {name} would overwrite the input; choose another name")


def save_rows(path: Path, rows: Selection, added: Sequence[str], answers: Iterable[tuple[int, Row]]) -> None:
    """Every column of the file for each data row in `answers`, followed by what the answer adds to it."""
    from paretoq_specs.readers.selection import scalar_of

    sheet, is_text = rows.sheet, path.suffix.lower() in (".csv", ".tsv")
    taken = {name.casefold() for name in sheet.names}
    headers = [*sheet.names, *(f"pareto_{name}" if name in taken else name for name in added)]
    places = [sheet.names.index(name) for name in rows.names]
    positions = {index: position for position, index in enumerate(rows.indices.tolist())}

    def lines() -> Iterator[Row]:
        for index, answer in answers:
            cells: list[Any] = [
                cells[index] if is_text or name == rows.id_column else scalar_of(cells[index])
                for name, cells in zip(sheet.names, sheet.columns, strict=True)
            ]
            if index in positions:  # as they were understood, so that the output reads back without any flag
                for at, cell in zip(places, rows.cells(positions[index]), strict=True):
                    cells[at] = cell
            yield [*cells, *answer]

    save(path, headers, lines())


def save(path: Path, headers: Sequence[str], rows: Iterable[Row]) -> None:
    suffix = path.suffix.lower()
    try:
        if suffix == ".xlsx":
            _write_workbook(path, headers, rows)
        elif suffix == ".json":
            _write_json(path, headers, rows)
        else:
            _write_delimited(path, chain([headers], rows), "\t" if suffix == ".tsv" else ",")
    except OSError as error:
        raise InvalidInput(f"cannot write {printable(str(path))}: {error.strerror}") from None
    note(f"Wrote {printable(str(path))}")


def _write_json(path: Path, headers: Sequence[str], rows: Iterable[Row]) -> None:
    with path.open("w", encoding="utf-8", errors="backslashreplace") as file:
        file.write("[")
        for at, row in enumerate(rows):
            file.write(",\n" if at else "\n")
            file.write(json.dumps(dict(zip(headers, row, strict=True)), ensure_ascii=False))
        file.write("\n]\n")


def _write_delimited(path: Path, rows: Iterable[Row], delimiter: str) -> None:
    from paretoq_specs.readers.numerals import PLAIN

    def inert(cell: Any) -> Any:
        if isinstance(cell, bool):
            return "true" if cell else "false"
        # CSV has no types, so a leading apostrophe is the only way to tell a spreadsheet that this is text.
        if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS) and not PLAIN.fullmatch(cell.strip()):
            return "'" + cell
        return cell

    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(map(inert, row) for row in rows)


def _write_workbook(path: Path, headers: Sequence[str], rows: Iterable[Row]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    page = book.create_sheet("paretoq")

    def typed(value: Any) -> Any:
        # A workbook keeps 15 digits, and a longer integer is more often an identifier than an amount.
        if isinstance(value, int) and abs(value) >= 10**15:
            value = str(value)
        if not isinstance(value, str):
            return value
        cell = WriteOnlyCell(page, _NOT_IN_XML.sub(lambda found: printable(found[0]), value)[:_SHEET_CELL])
        cell.data_type = "s"
        return cell

    for number, row in enumerate(chain([headers], rows), 1):
        if number > _SHEET_ROWS:
            raise LimitExceeded(f"a sheet holds {_SHEET_ROWS:,} rows; give --output a .csv or .json name")
        page.append(list(map(typed, row)))
    book.save(path)
