"""`where`: comparisons of a column with a value. They are parsed, never evaluated as code."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from typing import Any

import numpy as np

from paretoq_engine.exact.columns import Flags
from paretoq_engine.exact.numbers import exact
from paretoq_specs.cells import check_text
from paretoq_specs.errors import InvalidInput, quote, suggestion
from paretoq_specs.limits import Limits
from paretoq_specs.options import option
from paretoq_tables.cells.number_columns import read_numbers
from paretoq_tables.cells.numerals import absence, read_numeral
from paretoq_tables.options import DecimalMark
from paretoq_tables.sheet import Sheet, tidy

_QUOTED = r"\"[^\"]*\"|'[^']*'|`[^`]*`"
_COMPARISON = re.compile(
    rf"\s*(?P<column>{_QUOTED}|[^<>=!~]+?)\s*(?P<sign><=|>=|==|!=|!~|[<>=~])\s*"
    rf"(?P<value>{_QUOTED}|[^<>=!~\"'`\s][^<>=!~]*?)\s*(?:$|\s(?:and|&&?)\s+(?=\S))",
    re.IGNORECASE,
)
_OR = re.compile(r"\sor\s|\|\|", re.IGNORECASE)
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_TESTS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "==": operator.eq,
    "!=": operator.ne,
    "~": operator.contains,
    "!~": lambda cell, part: part not in cell,
}
_Test = tuple[str, str, Fraction | None]


@dataclass(frozen=True)
class Condition:
    column: int
    sign: str
    text: str
    number: Fraction | None

    @property
    def orders(self) -> bool:
        return self.sign[0] in "<>"

    def test(self, sheet: Sheet, wanted: Flags, decimal: DecimalMark | None) -> tuple[Flags, dict[int, str]]:
        """Which rows pass, and which of the `wanted` ones have no value to compare."""
        cells, holds = sheet.columns[self.column], _TESTS[self.sign]
        if self.number is not None:
            try:
                numbers = read_numbers(sheet, self.column, wanted, decimal)
            except InvalidInput:
                # `version = 3` is a fair question about a column that also holds "beta".
                if self.orders or all(read_numeral(cell) or absence(cell) for cell in cells):
                    raise
            else:
                if "%" in self.text and numbers.column.doubles.max(initial=0) > 1 and not any("%" in c for c in cells):
                    raise InvalidInput(
                        f"{option('where')}: {self.text} means {float(self.number):g}, but "
                        f"{quote(sheet.names[self.column])} has values above 1 and no % signs; "
                        f"write {float(self.number * 100):g} or {float(self.number):g}"
                    )
                return holds(numbers.column.compare(self.number), 0), numbers.absent
        if self.orders:
            return self._test_dates(sheet, wanted)
        text = tidy(self.text).casefold()
        verdicts = {cell: holds(tidy(cell).casefold(), text) for cell in set(cells)}
        return np.fromiter(map(verdicts.__getitem__, cells), np.bool_, len(cells)), {}

    def doubt(self, sheet: Sheet) -> str | None:
        """Text that no row has is more likely a slip than a test."""
        if self.number is not None or self.orders:
            return None
        text, values = tidy(self.text).casefold(), dict.fromkeys(map(tidy, sheet.columns[self.column]))
        if not values or any(_TESTS[self.sign.lstrip("!")](value.casefold(), text) for value in values):
            return None
        known = suggestion(self.text, islice(values, 1000))
        return f"no row has {quote(self.text)} in {quote(sheet.names[self.column])}; {known}"

    def _test_dates(self, sheet: Sheet, wanted: Flags) -> tuple[Flags, dict[int, str]]:
        passed, absent = np.zeros(len(sheet), np.bool_), {}
        for row in np.flatnonzero(wanted).tolist():
            cell = sheet.columns[self.column][row].strip()
            if why := absence(cell):
                absent[row] = why
            elif _DATE.match(cell):
                # Cut to the bound's own precision, so that a day includes all of its times.
                passed[row] = _TESTS[self.sign](cell[: len(self.text)].replace("T", " "), self.text.replace("T", " "))
            else:
                raise sheet.fault(
                    row, self.column, f"{quote(cell)} is not a date like 2025-01-31, as {option('where')} needs"
                )
        return passed, absent


def parse_conditions(text: str, sheet: Sheet, decimal: DecimalMark | None) -> list[Condition]:
    return [Condition(sheet.find(name), *test) for name, test in comparisons(text, sheet.limits, decimal)]


def comparisons(text: str, limits: Limits, decimal: DecimalMark | None) -> list[tuple[str, _Test]]:
    """Each column's name and its test. This much can be checked without the file."""
    conditions, at = list[tuple[str, _Test]](), 0
    while at < len(text) or not conditions:
        match = _COMPARISON.match(text, at) if len(text) <= 2000 else None
        if not match or (match["value"] == _unquoted(match["value"]) and _OR.search(match["value"])):
            raise InvalidInput(
                f"{option('where', text[:200])} is not a comparison; write COLUMN SIGN VALUE, "
                "such as 'accuracy >= 0.9', "
                'with one of < <= > >= = != ~ !~, and join several with "and". '
                'There is no "or"; quote a value that has it'
            )
        sign, value, at = match["sign"], match["value"], match.end()
        bare = value == _unquoted(value)
        number = typed_number(value, limits, decimal) if bare and "~" not in sign else None
        if sign[0] in "<>" and number is None and not _DATE.match(_unquoted(value)):
            raise InvalidInput(
                f"{option('where', text[:200])}: {sign} needs a number, or a date like 2025-01-31, without quotes"
            )
        conditions.append((_unquoted(match["column"]), (sign, _unquoted(value), number)))
    return conditions


def typed_number(text: str, limits: Limits, decimal: DecimalMark | None = None) -> Fraction | None:
    """A number from the command line. A point is always decimal there, and a comma where it can be nothing else."""
    reading = read_numeral(text)
    if reading is None:
        return None
    if "," in text and reading.point and reading.comma and decimal is None:
        raise InvalidInput(f"{quote(text)} can be read two ways; write {reading.point} or {reading.comma}")
    plain = (reading.comma if "," in text and decimal == "comma" else None) or reading.point or reading.comma or ""
    check_text(plain, limits)
    return exact(plain)


def _unquoted(text: str) -> str:
    return text[1:-1] if re.fullmatch(_QUOTED, text) else text
