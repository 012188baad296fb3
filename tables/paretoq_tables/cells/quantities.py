"""One cell that holds a number with more around it: `161ms`, `1h 3m`, `0:00:46.2`, `2.44 MB/s`, `28M`, `89.9 ± 0.6`."""

import re
from fractions import Fraction
from typing import Literal, NamedTuple

from paretoq_engine.exact.numbers import as_cell, exact
from paretoq_tables.cells.money import scaled_money
from paretoq_tables.cells.numerals import PlainNumber, is_sign, read_numeral
from paretoq_tables.cells.units import is_unit, unit_named
from paretoq_tables.sheet import InUnit, Numeral

# How a cell is written, where that has a second meaning.
Notation = Literal["negative", "fraction", "spread", "minutes"]

_LONGEST = 200
_WORDS = {"true": "1", "false": "0", "free": "0"}
_SPREAD = re.compile(r"(.*?\S)\s*[(\[]?\s*(?:±|\+/-|\+-|\\pm)\s*([^)\]]+)[)\]]?")
_BRACKETED_SPREAD = re.compile(r"(.*?[^\s(])\s*\(([^()]+)\)")
_WITH_UNIT = re.compile(r"(.*?[0-9.])\s*((?:[^\W\d_]|\xd7)+(?: ?/ ?[^\W\d_]+)?|/ ?1?[^\W\d_]+(?: tok\w*)?)")
_CLOCK = re.compile(r"(?:(-?\d+) days?,? \+?|(-))?(?:(\d+):)?(\d+):([0-5]\d(?:[.,]\d+)?)")
_STRETCH = r"(\d+(?:[.,]\d+)?) ?([^\W\d_]+),? ?"


class Quantity(NamedTuple):
    number: PlainNumber
    unit: str = ""
    notation: Notation | None = None


def read_quantity(cell: str) -> Quantity | None:
    number = read_numeral(cell)
    if number and "/" in cell:
        return Quantity(number, notation="fraction")
    if number:
        return Quantity(number, notation="negative" if "(" in cell else None)
    text = " ".join(cell.split())
    if isinstance(cell, Numeral) or len(text) > _LONGEST:
        return None
    word = _WORDS.get(text.lower())
    if word:
        return Quantity(PlainNumber(word, word))
    for pattern in (_SPREAD, _BRACKETED_SPREAD):
        parts = pattern.fullmatch(text)
        value = parts and _measure(parts[1])
        spread = parts and value and _measure(parts[2])
        if value and spread:
            # In `1.2 ± 0.1 ms` the unit is that of both.
            return Quantity(value.number, value.unit or spread.unit, None if pattern is _SPREAD else "spread")
    return _measure(text)


def with_outer_unit(quantity: Quantity, cell: InUnit) -> Quantity:
    """What the cell's own text says goes first."""
    if quantity.unit or quantity.number.unit:
        return quantity
    money = scaled_money(cell.unit)
    if money is not None:
        sign = money[0]
        factor = money[1].factor
    elif is_sign(cell.unit):
        sign = cell.unit
        factor = Fraction(1, 100 if cell.unit == "%" and not cell.is_share else 1)
    else:
        return quantity._replace(unit=cell.unit)
    point, comma = (text and str(as_cell(exact(text) * factor)) for text in quantity.number[:2])
    return quantity._replace(number=PlainNumber(point, comma, sign))


def spread_in(cell: str) -> str | None:
    """The second part of `1.2 ± 0.1 ms` or `1.2 (0.1)`, with the unit or per cent sign that both parts share."""
    for pattern in (_SPREAD, _BRACKETED_SPREAD):
        parts = pattern.fullmatch(" ".join(cell.split()))
        value, spread = (_measure(parts[1]), _measure(parts[2])) if parts else (None, None)
        if parts and value and spread:
            is_bare = not spread.unit and not spread.number.unit
            return parts[2].strip() + (value.unit or value.number.unit if is_bare else "")
    return None


def is_value(cell: str) -> bool:
    """Whether a cell looks like a measurement rather than a name."""
    found = any(map(str.isdigit, cell[:20])) and read_quantity(cell)
    return bool(found and (not found.unit or is_unit(found.unit)))


def _measure(text: str) -> Quantity | None:
    number = read_numeral(text)
    if number:
        return Quantity(number)
    clock = _CLOCK.fullmatch(text)
    if clock:
        days, sign, hours, minutes, seconds = clock.groups()
        total = 3600 * int(hours or 0) + 60 * int(minutes) + exact(seconds.replace(",", "."))
        total = 86400 * int(days or 0) + (-total if sign else total)
        is_unambiguous = hours or len(seconds) > 2
        return _seconds(total, None if is_unambiguous else "minutes")
    parts = _WITH_UNIT.fullmatch(text)
    number = read_numeral(parts[1]) if parts else None
    if parts and number and number.unit != "%":
        return Quantity(number, parts[2].replace(" ", ""), "fraction" if "/" in parts[1] else None)
    if re.fullmatch(f"(?:{_STRETCH}){{2,5}}", text):
        stretches = [
            (exact(count.replace(",", ".")), unit_named(name, "s")) for count, name in re.findall(_STRETCH, text)
        ]
        factors = [unit.factor for _, unit in stretches if unit and unit.base == "s"]
        if len(factors) == len(stretches) and factors == sorted(set(factors), reverse=True):
            return _seconds(
                sum((count * factor for (count, _), factor in zip(stretches, factors, strict=True)), Fraction(0))
            )
    return None


def _seconds(total: Fraction, notation: Notation | None = None) -> Quantity:
    text = str(as_cell(total))
    return Quantity(PlainNumber(text, text), "s", notation)
