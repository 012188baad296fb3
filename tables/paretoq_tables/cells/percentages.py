"""A typed number set against a column of percentages, which may be written as 91%, as 91 or as 0.91."""

import re
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from paretoq_engine.exact.columns import Doubles
from paretoq_specs.errors import InvalidInput, quote
from paretoq_tables.cells.column_units import ColumnUnit
from paretoq_tables.doubts import Doubt, Interpretation
from paretoq_tables.options import ReadOptions

_RATE_NAME = re.compile(
    r"accuracy|precision|recall"
    r"|(?<![a-z])(?:acc|f1|em|wer|cer|auc|top[-_ ]?[15]|(?:pass|success|win)[_ ]?rate)(?![a-z])",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class ColumnScale:
    """A column as a typed number meets it. `values` are those of the rows that count."""

    name: str
    unit: ColumnUnit | None
    values: Doubles

    @cached_property
    def largest(self) -> float:
        return float(abs(self.values).max(initial=0))

    @property
    def has_percent_signs(self) -> bool:
        """Then its numbers are shares: 91% is 0.91."""
        return self.unit is not None and self.unit.sign == "%"

    @property
    def counts_hundredths(self) -> bool:
        """Whether 91 means 91%, by the heading or by being an accuracy or the like that runs up to 100."""
        if self.unit is not None:
            return self.unit.per_cent
        return 1 < self.largest <= 100 and bool(_RATE_NAME.search(self.name))

    def holds(self, value: Fraction) -> bool:
        """Whether the value lies among the column's, or near enough to be meant as a bound on them."""
        return len(self.values) > 0 and self.values.min() / 2 <= value <= self.values.max() * 2


def on_scale(
    value: Fraction, text: str, scale: ColumnScale, flag: str, options: ReadOptions, is_bound: bool
) -> Fraction:
    """`value` is what `text` says by itself, where 90% is 0.9. The result is in the column's own numbers."""
    if not value:
        return value
    if "%" in text:
        return _typed_in_per_cent(value, text, scale, flag, options)
    if scale.has_percent_signs:
        other = value / 100
        if is_bound and 100 >= value > 1 >= scale.largest:  # no share of this column could reach it
            return other
        is_doubtful = (
            scale.holds(other) and not scale.holds(value) if is_bound else abs(value) > 2 * max(1, scale.largest)
        )
        meanings = f"{_digits(value * 100)}%", f"{text}%"
    elif scale.counts_hundredths:
        other = value * 100
        is_doubtful = is_bound and scale.holds(other) and not scale.holds(value)
        meanings = f"{text}%", f"{_digits(other)}%"
    else:
        return value
    if not is_doubtful:
        return value
    fact = f"{flag}: {quote(scale.name)} is in per cent, and {text} has no % sign"
    return value if options.choose(_doubt(fact, *meanings)) == "as-typed" else other


def _typed_in_per_cent(value: Fraction, text: str, scale: ColumnScale, flag: str, options: ReadOptions) -> Fraction:
    if scale.has_percent_signs or (scale.unit is None and scale.largest <= 1):
        return value
    if scale.counts_hundredths and scale.largest > 1:
        return value * 100
    if scale.unit is not None and not scale.unit.per_cent:
        unit = scale.unit.sign or scale.unit.unit.name or "plain numbers"
        raise InvalidInput(f"{flag}: {quote(text)} does not fit {quote(scale.name)}, which is in {unit}")
    fact = f"{flag}: {text} is set against {quote(scale.name)}, whose cells have no % signs"
    return value * 100 if options.choose(_doubt(fact, _digits(value * 100), _digits(value))) == "as-typed" else value


def _doubt(fact: str, likelier: str, other: str) -> Doubt:
    return Doubt(
        fact,
        Interpretation("as-typed", f"as {likelier}", f"the value {likelier}"),
        Interpretation("rescaled", f"as {other}", other),
    )


def _digits(value: Fraction) -> str:
    return f"{float(value):.12g}"
