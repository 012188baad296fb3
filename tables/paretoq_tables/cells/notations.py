"""Ways of writing a number that have a second meaning: `3/15`, `(3)` and `1:30`. A column is read in one way."""

import math
import re
from collections.abc import Mapping

from paretoq_engine.exact.meanings import is_money
from paretoq_engine.exact.numbers import as_cell, exact
from paretoq_specs.errors import quote
from paretoq_specs.reading import Assumption
from paretoq_tables.cells.column_units import kind_by_name
from paretoq_tables.cells.numerals import PlainNumber
from paretoq_tables.cells.quantities import Quantity
from paretoq_tables.doubts import Doubt, assuming
from paretoq_tables.options import ReadOptions
from paretoq_tables.sheet import Sheet

_OUT_OF = re.compile(r"/\s*(?:total|all|n|tests|cases|attempts)\b", re.IGNORECASE)
_ACCOUNTING = re.compile(
    r"profit|gain|net|delta|change|balance|margin|return|income|cash|npv|p&l|saving", re.IGNORECASE
)


class Notations:
    def __init__(self, sheet: Sheet, at: int, options: ReadOptions) -> None:
        self._sheet = sheet
        self._at = at
        self._name = sheet.names[at]
        self._options = options

    def settled(self, found: Mapping[int, Quantity]) -> dict[int, Quantity]:
        """The quantities by row, each as its notation is meant."""
        quantities = dict(found)
        rows: dict[str, list[int]] = {"fraction": [], "negative": [], "minutes": []}
        for row, quantity in found.items():
            if quantity.notation in rows:
                rows[quantity.notation].append(row)
        if rows["fraction"] and len(rows["fraction"]) == len(found):  # a column of pairs has nothing else
            quantities |= self._fractions(found)
        if rows["negative"]:
            quantities |= self._brackets({row: found[row] for row in rows["negative"]}, found)
        if rows["minutes"]:
            quantities |= self._clocks({row: found[row] for row in rows["minutes"]}, found)
        return quantities

    def _choose(self, row: int, complaint: str, meanings: dict[Assumption, str]) -> str:
        fact = self._sheet.fault(row, self._at, f"{quote(self._sheet.columns[self._at][row])} {complaint}").detail
        return self._options.choose(Doubt(fact, *(assuming(name, meaning) for name, meaning in meanings.items())))

    def _fractions(self, found: Mapping[int, Quantity]) -> dict[int, Quantity]:
        pairs = {row: str(quantity.number.point).split("/") for row, quantity in found.items()}
        heading_has_two = "/" in self._name and not _OUT_OF.search(self._name)
        has_two_amounts = is_money(self._name) or kind_by_name(self._name) == "s"
        has_two_amounts |= any(int(first) > int(second) for first, second in pairs.values())
        # A program that writes exact fractions writes them in lowest terms.
        is_unreduced = any(math.gcd(int(first), int(second)) > 1 for first, second in pairs.values())
        is_told = {"first-of-pair", "second-of-pair"} & set(self._options.assume)
        if not (is_told or heading_has_two or "price" in self._name.lower() or (has_two_amounts and is_unreduced)):
            return {}
        meanings: dict[Assumption, str] = {
            "fractions": "as a fraction",
            "first-of-pair": "as its first number",
            "second-of-pair": "as its second number",
        }
        choice = self._choose(next(iter(found)), "may be a pair of numbers", meanings)
        if choice == "fractions":
            return {}
        part = 0 if choice == "first-of-pair" else 1
        return {row: found[row]._replace(number=PlainNumber(pair[part], pair[part])) for row, pair in pairs.items()}

    def _brackets(self, bracketed: Mapping[int, Quantity], found: Mapping[int, Quantity]) -> dict[int, Quantity]:
        has_minus = any(_is_negative(each) for row, each in found.items() if row not in bracketed)
        is_accounting = _ACCOUNTING.search(self._name) or any(
            each.number.unit not in ("", "%") for each in found.values()
        )
        if is_accounting and not has_minus and "positive-brackets" not in self._options.assume:
            return {}
        meanings: dict[Assumption, str] = {
            "negative-brackets": "as a negative number",
            "positive-brackets": "as the number in the brackets",
        }
        if self._choose(next(iter(bracketed)), "stands in brackets", meanings) == "negative-brackets":
            return {}
        return {row: each._replace(number=_without_minus(each.number)) for row, each in bracketed.items()}

    def _clocks(self, short: Mapping[int, Quantity], found: Mapping[int, Quantity]) -> dict[int, Quantity]:
        cells = self._sheet.columns[self._at]
        heading = self._name.lower()
        if "h:mm" in heading and "mm:ss" not in heading:
            choice = "hours-minutes"
        elif "m:ss" in heading or any(":" in cells[row] for row in found if row not in short):
            choice = "minutes-seconds"  # beside 1:02:03 or 1:02.5, the hours are left out where there are none
        else:
            meanings: dict[Assumption, str] = {
                "minutes-seconds": "as minutes and seconds",
                "hours-minutes": "as hours and minutes",
            }
            choice = self._choose(next(iter(short)), "does not say what its two parts are", meanings)
        if choice == "minutes-seconds":
            return {}
        seconds = {row: str(as_cell(exact(str(each.number.point)) * 60)) for row, each in short.items()}
        return {row: short[row]._replace(number=PlainNumber(text, text)) for row, text in seconds.items()}


def _is_negative(quantity: Quantity) -> bool:
    return str(quantity.number.point or quantity.number.comma).startswith("-")


def _without_minus(number: PlainNumber) -> PlainNumber:
    return PlainNumber(
        number.point and number.point.lstrip("-"), number.comma and number.comma.lstrip("-"), number.unit
    )
