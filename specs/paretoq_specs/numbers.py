"""Exact numbers: what a cell means, and how an exact value is written back."""

import math
import re
from decimal import Decimal
from fractions import Fraction

from paretoq_specs.errors import InvalidInput, LimitExceeded, quote
from paretoq_specs.settings import Limits

Cell = int | float | str

_NUMBER = re.compile(r"[+-]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE]([+-]?[0-9]+))?|[0-9]+/([0-9]+))")


def check_cell(cell: object, limits: Limits, pointer: str = "") -> None:
    """Refuse anything that `exact` could not read, or not read quickly."""
    if isinstance(cell, str):
        check_text(cell, limits, pointer)
    elif isinstance(cell, bool) or not isinstance(cell, int | float):
        raise InvalidInput.at(pointer, f'{quote(cell)} is not a number; write a JSON number or a string such as "0.95"')
    elif isinstance(cell, float):
        if not math.isfinite(cell):
            raise InvalidInput.at(pointer, f"{quote(cell)} is not finite; leave the row out or give it a value")
    elif abs(cell) >= 10**limits.max_number_bytes:
        raise LimitExceeded.at(pointer, f"an integer may have at most {limits.max_number_bytes} digits")


def check_text(text: str, limits: Limits, pointer: str = "") -> None:
    if len(text) > limits.max_number_bytes:
        raise LimitExceeded.at(
            pointer, f"{quote(text)} is {len(text)} bytes long; a number may have {limits.max_number_bytes}"
        )
    match = _NUMBER.fullmatch(text)
    if not match:
        raise InvalidInput.at(pointer, f'{quote(text)} is not a finite number; write it like "0.95", "1e-3" or "2/6"')
    exponent, denominator = match.groups()
    if exponent and abs(int(exponent)) > limits.max_exponent:
        raise LimitExceeded.at(pointer, f"the exponent of {quote(text)} must lie within ±{limits.max_exponent}")
    if denominator and int(denominator) == 0:
        raise InvalidInput.at(pointer, f"{quote(text)} divides by zero")


def exact(cell: Cell) -> Fraction:
    """The value of a checked cell. A float means its shortest decimal, so 0.1 is one tenth."""
    if isinstance(cell, int):
        return Fraction(cell)
    if isinstance(cell, float):
        return Fraction(Decimal(float.__repr__(cell)))
    return Fraction(cell) if "/" in cell else Fraction(Decimal(cell))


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
        digits, places = digits // 10, places - 1
    decimal = Decimal(f"{canonical(Fraction(digits))}e{-places}")
    return str(decimal) if abs(places) > 20 else format(decimal, "f")
