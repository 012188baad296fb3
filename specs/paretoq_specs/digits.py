"""Numbers as people read them: with few digits, yet never rounded into something that they are not."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Context, Decimal
from fractions import Fraction
from itertools import count
from typing import Self

Amount = Fraction | int | float | str

USUAL_DIGITS = 6
# A number with no more digits than this was likely written so by someone, and is not a mean.
_MOST_IN_FULL = 12
# A score that falls short of one of these must not look perfect.
_FULL_MARKS = (1, 100)
_PLAIN_EXPONENTS = range(-6, 15)


def _exact(value: Amount) -> Fraction:
    return value if isinstance(value, Fraction) else Fraction(str(value))


def _rounded(value: Fraction, digits: int) -> Decimal:
    whole_digits = len(str(int(abs(value)))) if abs(value) < 10**_PLAIN_EXPONENTS.stop else 0
    context = Context(prec=max(digits, whole_digits))
    rounded = context.divide(value.numerator, value.denominator).normalize(context)
    return _rounded(value, digits + 1) if rounded in _FULL_MARKS and value < Fraction(rounded) else rounded


def amount(value: Amount, digits: int = USUAL_DIGITS) -> str:
    """To so many significant digits, with an exponent only where it is very large or small."""
    rounded = _rounded(_exact(value), digits)
    return format(rounded, "f" if rounded.adjusted() in _PLAIN_EXPONENTS else "e")


def signed(value: Amount, digits: int = USUAL_DIGITS) -> str:
    return "+" * (_exact(value) > 0) + amount(value, digits)


def percentage(share: float, decimals: int = 0) -> str:
    """It is 0% or 100% only if it truly is."""
    texts = (f"{share:.{more}%}" for more in count(decimals))
    return next(text for text in texts if share in (0, 1) or float(text[:-1]) not in (0, 100))


class Figure(str):
    """A rounded number, and any text that is added after it. It keeps its value, for `told_apart`."""

    value: Fraction
    digits: int
    ending: str

    def __new__(cls, value: Amount, digits: int = USUAL_DIGITS, ending: str = "") -> Self:
        figure = super().__new__(cls, amount(value, digits) + ending)
        figure.value = _exact(value)
        figure.digits = digits
        figure.ending = ending
        return figure

    def __add__(self, text: str) -> "Figure":
        return Figure(self.value, self.digits, self.ending + text)


def in_full_if_short(value: Amount) -> Figure:
    """A whole number always is."""
    exact = _exact(value)
    if exact.denominator == 1:
        return Figure(exact, len(str(exact)))
    is_short = Fraction(_rounded(exact, _MOST_IN_FULL)) == exact
    return Figure(exact, _MOST_IN_FULL if is_short else USUAL_DIGITS)


def told_apart(cells: Sequence[str]) -> list[str]:
    """Figures that differ and would look equal get more digits. Other cells stay as they are."""
    shown = list(cells)
    while True:
        alike: dict[Decimal, dict[int, Figure]] = defaultdict(dict)
        for at, cell in enumerate(shown):
            if isinstance(cell, Figure):
                alike[_rounded(cell.value, cell.digits)][at] = cell
        confused = [figures for figures in alike.values() if len({each.value for each in figures.values()}) > 1]
        if not confused:
            return shown
        for figures in confused:
            for at, each in figures.items():
                shown[at] = Figure(each.value, each.digits + 1, each.ending)


def amounts(values: Sequence[Amount], digits: int = USUAL_DIGITS) -> list[str]:
    return told_apart([Figure(value, digits) for value in values])
