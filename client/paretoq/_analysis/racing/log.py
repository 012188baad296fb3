"""A race's log: a table with a row for each evaluation, appended as it arrives. It is CSV or JSON Lines.

Every row is one line, so that a row that a kill cut short can be told from one that was damaged.
"""

import csv
import json
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from paretoq_specs.errors import InvalidInput, printable, quote
from paretoq_specs.options import option
from paretoq_tables.formats.delimited import allow_long_cells, inert, lines_of
from paretoq_tables.formats.writing import check_destination, writing

_CSV = ".csv"
_SUFFIXES = (_CSV, ".jsonl", ".ndjson")
_OWN_COLUMNS = ("candidate", "case", "failure")


class Entry(NamedTuple):
    """A missing value is NaN. `failure` is the last error of a call that never gave a result."""

    candidate: str
    case: str
    values: Sequence[float]
    failure: str = ""


def spelled_in_csv(name: str) -> str:
    return str(inert(name.replace("\r", "\\r").replace("\n", "\\n")))


class Log:
    def __init__(self, path: Path, criteria: Sequence[str]) -> None:
        check_destination(path, (), _SUFFIXES)
        for name in set(criteria) & set(_OWN_COLUMNS):
            raise InvalidInput(f"{option('log')} has a column {quote(name)} of its own; rename that criterion")
        self._path = path
        self._label = printable(str(path))
        self._is_csv = path.suffix.lower() == _CSV
        self._criteria = criteria
        self._columns = ["candidate", "case", *criteria, "failure"]
        self._file: BinaryIO | None = None
        self._whole_bytes = 0

    def spelling(self, name: str) -> str:
        """How a name comes back from the file."""
        stored = spelled_in_csv(name) if self._is_csv else name
        return stored.encode(errors="backslashreplace").decode()

    def read(self) -> list[Entry]:
        """A last row that a kill cut short is left out, since its last number may have lost digits."""
        with writing(self._path):
            content = self._path.read_bytes() if self._path.exists() else b""
        self._whole_bytes = content.rfind(b"\n") + 1
        if not self._whole_bytes and not self._could_begin_with(content):
            raise self._refusal("it is not the log of a race")
        try:
            text = content[: self._whole_bytes].decode("utf-8-sig")
        except UnicodeDecodeError:
            raise self._refusal("it is not UTF-8") from None
        lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
        rows = self._csv_rows(lines) if self._is_csv else self._json_rows(lines)
        return [self._entry(line, row) for line, row in rows]

    def _could_begin_with(self, content: bytes) -> bool:
        beginning = self._line(self._columns) if self._is_csv else b'{"candidate"'
        return beginning.startswith(content[: len(beginning)])

    def _csv_rows(self, lines: Sequence[tuple[int, str]]) -> Iterator[tuple[int, dict[str, Any]]]:
        if not lines:
            return
        allow_long_cells()
        header = self._cells(*lines[0])
        by_spelling = {self.spelling(name): name for name in self._columns}
        if sorted(header) != sorted(by_spelling):
            raise self._refusal(f"its columns are {quote(', '.join(header))}, not {quote(', '.join(by_spelling))}")
        self._columns = [by_spelling[heading] for heading in header]
        for number, line in lines[1:]:
            cells = self._cells(number, line)
            if len(cells) != len(header):
                raise self._refusal(f"line {number} has {len(cells)} cells, not {len(header)}")
            yield number, dict(zip(self._columns, cells, strict=True))

    def _cells(self, number: int, line: str) -> list[str]:
        try:
            return next(csv.reader([line], strict=True))
        except csv.Error:
            raise self._refusal(f"line {number} has a stray quote or line break") from None

    def _json_rows(self, lines: Sequence[tuple[int, str]]) -> Iterator[tuple[int, dict[str, Any]]]:
        for number, line in lines:
            try:
                yield number, json.loads(line)
            except ValueError:
                raise self._refusal(f"line {number} is not JSON") from None

    def _entry(self, line: int, row: dict[str, Any]) -> Entry:
        try:
            values = [math.nan if row[name] in (None, "") else float(row[name]) for name in self._criteria]
            return Entry(str(row["candidate"]), str(row["case"]), values, row.get("failure") or "")
        except KeyError as error:
            raise self._refusal(f"line {line} has no {quote(error.args[0])}") from None
        except (TypeError, ValueError):
            raise self._refusal(f"line {line} has a result that is not a number") from None

    def _refusal(self, cause: str) -> InvalidInput:
        return InvalidInput(f"cannot resume from {self._label}: {cause}; mend it, or name another file as the log")

    @contextmanager
    def appending(self) -> Iterator[None]:
        """After `read`, which found where the whole rows end."""
        with writing(self._path):
            self._file = self._path.open("ab")
            self._file.truncate(self._whole_bytes)
        with self._file:
            if self._is_csv and not self._whole_bytes:
                self._write(self._line(self._columns))
            yield

    def append(self, entry: Entry) -> None:
        row: dict[str, Any] = {"candidate": entry.candidate, "case": entry.case}
        for name, value in zip(self._criteria, entry.values, strict=True):
            row[name] = None if math.isnan(value) else value
        if entry.failure:
            row["failure"] = entry.failure
        if self._is_csv:
            self._write(self._line([row.get(name) for name in self._columns]))
        else:
            row |= {name: self.spelling(row[name]) for name in _OWN_COLUMNS if name in row}
            self._write(json.dumps(row).encode() + b"\n")

    def _line(self, cells: Sequence[Any]) -> bytes:
        [line] = lines_of([[spelled_in_csv(cell) if isinstance(cell, str) else cell for cell in cells]])
        return line.encode(errors="backslashreplace")

    def _write(self, line: bytes) -> None:
        assert self._file is not None
        try:
            self._file.write(line)
            self._file.flush()
        except OSError as error:
            raise InvalidInput(f"cannot write {self._label}: {error.strerror}") from None
