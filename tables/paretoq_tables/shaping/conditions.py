"""`where` and `escalate_if`: comparisons of a column with a value. They are parsed, never evaluated as code."""

import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from fractions import Fraction
from itertools import islice
from typing import Any, Literal, NamedTuple, cast

import numpy as np

from paretoq_engine.exact.columns import Flags
from paretoq_specs.errors import InvalidInput, quote, suggestion
from paretoq_specs.limits import Limits
from paretoq_specs.options import option
from paretoq_specs.reading import DecimalMark
from paretoq_tables.cells.column_units import in_unit
from paretoq_tables.cells.moments import moment_of, read_moments
from paretoq_tables.cells.number_columns import read_numbers
from paretoq_tables.cells.numerals import absence, read_numeral, typed_number
from paretoq_tables.cells.percentages import ColumnScale, on_scale
from paretoq_tables.cells.quantities import is_value, read_quantity
from paretoq_tables.options import ReadOptions
from paretoq_tables.sheet import Sheet, name_key, tidy

_QUOTED = r"\"[^\"]*\"|'[^']*'|`[^`]*`"
_DIGIT_OF_TRUTH = {"false": "0", "true": "1"}
_COMPARISON = re.compile(
    rf"\s*(?P<column>{_QUOTED}|[^<>=!~]+?)\s*(?P<sign><=|>=|==|!=|!~|[<>=~])\s*"
    rf"(?P<value>{_QUOTED}|[^<>=!~\"'`\s][^<>=!~]*?)\s*(?:$|\s(?:and|&&?)\s+(?=\S))",
    re.IGNORECASE,
)
_OR = re.compile(r"\sor\s|\|\|", re.IGNORECASE)
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_CLOCK = re.compile(r"[T ][0-9]{2}(:?[0-9]{2})?(:?[0-9]{2})?([.,][0-9]+)?", re.IGNORECASE)
_LENGTHS = timedelta(hours=1), timedelta(minutes=1), timedelta(seconds=1), timedelta(microseconds=1)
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


class RowTest(NamedTuple):
    """As it was typed. A value in quotes is text, whatever it looks like."""

    name: str
    sign: str
    text: str
    kind: Literal["text", "number", "time"]

    @property
    def better_sign(self) -> int:
        """1 if lower values pass, -1 if higher ones do, and otherwise 0."""
        return {"<": 1, ">": -1}.get(self.sign[0], 0)


class Tested(NamedTuple):
    passed: Flags
    absent: dict[int, str]  # the wanted rows that have no value to compare, and why
    warnings: Sequence[str] = ()


@dataclass(frozen=True)
class Condition:
    sheet: Sheet
    column: int
    asked: RowTest
    # The option that messages name.
    argument: str = "where"

    def test(self, wanted: Flags, options: ReadOptions) -> Tested:
        if self._is_a_truth_on_digits():
            as_digit = self.asked._replace(text=_DIGIT_OF_TRUTH[self.asked.text.lower()], kind="number")
            return replace(self, asked=as_digit).test(wanted, options)
        if self.asked.kind != "text" and not self._is_about_a_name(options):
            try:
                return self._numbers(wanted, options) if self.asked.kind == "number" else self._times(wanted)
            except InvalidInput:
                # `version = 3` is a fair question about a column that also holds "beta".
                cells = self.sheet.columns[self.column]
                if self.asked.sign[0] in "<>" or all(read_numeral(cell) or absence(cell) for cell in cells):
                    raise
        return self._texts()

    def _is_a_truth_on_digits(self) -> bool:
        """As in `passed = false`, where the cells are 0 and 1."""
        if self.asked.text.lower() not in _DIGIT_OF_TRUTH or "~" in self.asked.sign:
            return False
        cells = {cell.strip().removesuffix(".0") for cell in set(self.sheet.columns[self.column]) if not absence(cell)}
        return bool(cells) and cells <= {"0", "1"}

    def _is_about_a_name(self, options: ReadOptions) -> bool:
        """The versions 3.1 and 3.10 are not equal."""
        names = self.sheet.places_of(filter(None, (options.id, options.candidate)))
        is_a_name = self.column in names or "version" in self.sheet.names[self.column].lower()
        return is_a_name and self.asked.sign[0] in "=!" and self.asked.text in self.sheet.columns[self.column]

    def _numbers(self, wanted: Flags, options: ReadOptions) -> Tested:
        sheet = self.sheet
        _, sign, text, _ = self.asked
        name = self.sheet.names[self.column]
        numbers = read_numbers(sheet, self.column, wanted, replace(options, base_units=False))
        try:
            bound = in_unit(text, numbers.unit, name, sheet.limits, options.decimal) or Fraction(0)
        except InvalidInput as error:
            raise InvalidInput(f"{option(self.argument)}: {error.detail}") from None
        counting = wanted.copy()
        counting[list(numbers.absent)] = False
        scale = ColumnScale(name, numbers.unit, numbers.column.doubles[counting])
        bound = on_scale(bound, text, scale, option(self.argument), options, is_bound=True)
        return Tested(_TESTS[sign](numbers.column.compare(bound), 0), numbers.absent, numbers.notes)

    def _times(self, wanted: Flags) -> Tested:
        """A bound lasts as long as its last unit, so a day includes all of its times."""
        start = cast(datetime, moment_of(self.asked.text))
        rows = np.flatnonzero(wanted).tolist()
        clock = _CLOCK.match(self.asked.text, len("2025-01-31"))
        length = _LENGTHS[clock.lastindex or 0] if clock else timedelta(days=1)
        passed = np.zeros(len(self.sheet), np.bool_)
        absent = {}
        for row, moment in zip(rows, read_moments(self.sheet, self.column, rows), strict=True):
            if moment is None:
                absent[row] = "empty"
            else:
                passed[row] = _TESTS[self.asked.sign]((moment - start) // length, 0)
        return Tested(passed, absent)

    def _texts(self) -> Tested:
        cells = self.sheet.columns[self.column]
        _, sign, text, kind = self.asked
        key = tidy if "~" in sign else name_key
        sought = key(text).casefold()
        verdicts = {cell: _TESTS[sign](key(cell).casefold(), sought) for cell in dict.fromkeys(cells)}
        passed = np.fromiter(map(verdicts.__getitem__, cells), np.bool_, len(cells))
        if kind == "text" and set(verdicts.values()) == {sign[0] == "!"}:  # more likely a slip than a test
            known = suggestion(text, dict.fromkeys(map(tidy, islice(verdicts, 1000))))
            return Tested(passed, {}, [f"no row has {quote(text)} in {quote(self.sheet.names[self.column])}; {known}"])
        return Tested(passed, {})


def tests_of(options: ReadOptions) -> list[RowTest]:
    return [each for text in options.where for each in comparisons(text, options.limits, options.decimal)]


def comparisons(text: str, limits: Limits, decimal: DecimalMark | None, argument: str = "where") -> list[RowTest]:
    """This much can be checked without the file."""
    found: list[RowTest] = []
    at = 0
    shown = option(argument, text[:200])
    while at < len(text) or not found:
        match = _COMPARISON.match(text, at) if len(text) <= 2000 else None
        if not match or (match["value"] == _unquoted(match["value"]) and _OR.search(match["value"])):
            raise InvalidInput(
                f"{shown} is not a comparison; write COLUMN SIGN VALUE, such as 'accuracy >= 0.9', with one of "
                '< <= > >= = != ~ !~, and join several with "and". There is no "or"; quote a value that has it'
            )
        sign = match["sign"]
        value = _unquoted(match["value"])
        at = match.end()
        orders = sign[0] in "<>"
        bare = value == match["value"] and "~" not in sign
        asked = RowTest(_unquoted(match["column"]), sign, value, "text")
        quantity = read_quantity(value) if bare else None
        if quantity and (read_numeral(value) or orders or is_value(value)):
            typed_number(value, quantity.number, limits, decimal)
            asked = asked._replace(kind="number")
        elif (bare or orders) and _DATE.match(value) and moment_of(value):
            asked = asked._replace(kind="time")
        elif orders:
            raise InvalidInput(f"{shown}: {sign} needs a number, or a date like 2025-01-31, without quotes")
        found.append(asked)
    return found


def _unquoted(text: str) -> str:
    return text[1:-1] if re.fullmatch(_QUOTED, text) else text
