"""Exact numbers: what a cell means, and how an exact value is written back."""

import math
import operator
from decimal import Decimal
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from paretoq_specs.cells import Cell

_is_under_limit = partial(operator.gt, 2**53)


def exact(cell: Cell) -> Fraction:
    """The value of a checked cell. A float means its shortest decimal, so 0.1 is one tenth."""
    if isinstance(cell, int):
        return Fraction(cell)
    if isinstance(cell, float):
        return Fraction(Decimal(float.__repr__(cell)))
    return Fraction(cell) if "/" in cell else Fraction(Decimal(cell))


def are_doubles(cells: Any, count: int) -> bool:
    """Whether this is a list of so many valid cells, each of which a double holds."""
    is_list = type(cells) is list and len(cells) == count
    return is_list and {int, float}.issuperset(map(type, cells)) and all(map(_is_under_limit, map(abs, cells)))


def integer(number: int | float) -> int:
    """A whole JSON number. Written as a float, it too means its shortest decimal."""
    return number if isinstance(number, int) else int(exact(number))


def nearest_double(value: Fraction) -> float:
    """The correctly rounded double, or an infinity past the doubles' range."""
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def canonical(value: Fraction) -> str:
    """The one spelling of a rational: an integer, or p/q in lowest terms."""
    # Through Decimal, because str() refuses integers of more than 4,300 digits.
    numerator = format(Decimal(value.numerator), "f")
    return numerator if value.denominator == 1 else f"{numerator}/{Decimal(value.denominator):f}"


def as_cell(value: Fraction) -> Cell:
    """A cell that means exactly `value`: a JSON number where one does, otherwise a string."""
    if value.denominator == 1 and abs(value) <= 2**53:
        return value.numerator
    double = nearest_double(value)
    if math.isfinite(double) and abs(double) < 2**53 and exact(double) == value:
        return double
    places = value.denominator.bit_length()
    digits, rest = divmod(value.numerator * 10**places, value.denominator)
    if rest:
        return canonical(value)
    while digits % 10 == 0 and places > -400:
        digits //= 10
        places -= 1
    decimal = Decimal(f"{canonical(Fraction(digits))}e{-places}")
    return str(decimal) if abs(places) > 20 else format(decimal, "f")


def plain_number(value: Any) -> Any:
    """A NumPy scalar, a Decimal or a Fraction as the cell that means the same. Anything else stays as it is."""
    if isinstance(value, np.floating):
        return float(str(value)) if value.itemsize <= 8 else str(value)
    if isinstance(value, np.generic):
        return value.item()
    return str(value) if isinstance(value, Decimal | Fraction) else value
