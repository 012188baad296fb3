"""A column of dates and times as instants. One without a zone is taken as UTC."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime

from paretoq_specs.errors import quote
from paretoq_tables.cells.numerals import absence
from paretoq_tables.sheet import Sheet

_EPOCH = re.compile(r"([0-9]{9,10}(?:\.[0-9]+)?)|([0-9]{12,13})(?:\.0)?")
_YEAR_FIRST = re.compile(r"([0-9]{4})[/.-]([0-9]{1,2})[/.-]([0-9]{1,2})(.*)")
_YEAR_LAST = re.compile(r"([0-9]{1,2})([/.-])([0-9]{1,2})\2([0-9]{4})(.*)")
_WITH_MONTH_NAME = ("%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%b %d, %Y", "%B %d, %Y")


def read_moments(sheet: Sheet, at: int, rows: Sequence[int]) -> list[datetime | None]:
    cells = [cell.strip() for cell in sheet.columns[at]]
    parts = [(int(match[1]), int(match[3])) for match in map(_YEAR_LAST.fullmatch, cells) if match]
    days_first = any(first > 12 for first, _ in parts)
    months_first = any(second > 12 for _, second in parts)
    moments: list[datetime | None] = []
    for row in rows:
        text = cells[row]
        if absence(text):
            moments.append(None)
            continue
        match = _YEAR_LAST.fullmatch(text)
        if match:
            first, mark, second, year, rest = match.groups()
            if days_first == months_first and mark != "." and int(first) != int(second):
                raise sheet.fault(row, at, f"{quote(text)} could have the day or the month first; write 2025-01-31")
            text = f"{year}-{first}-{second}{rest}" if months_first else f"{year}-{second}-{first}{rest}"
        moment = moment_of(text)
        if moment is None:
            raise sheet.fault(row, at, f"{quote(cells[row])} is not a date; write 2025-01-31 or 2025-01-31T14:00:00Z")
        moments.append(moment)
    return moments


def moment_of(text: str) -> datetime | None:
    epoch = _EPOCH.fullmatch(text)
    if epoch:
        return datetime.fromtimestamp(float(epoch[1]) if epoch[1] else int(epoch[2]) / 1000, UTC)
    match = _YEAR_FIRST.fullmatch(text)
    if match:
        text = f"{match[1]}-{match[2]:0>2}-{match[3]:0>2}{match[4].removesuffix(' UTC')}"
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(text.upper())
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    for layout in _WITH_MONTH_NAME:
        with suppress(ValueError):
            return datetime.strptime(text, layout).replace(tzinfo=UTC)
    return None
