"""Units through arithmetic: 100 ms + 5 s is 5.1 s, and dollars are not added to yen.

People also convert by hand, as in `ttft_ms / 1000 + gen_s`. So a constant that is the ratio of two units may or may not
change the unit, and a term has both possibilities until what it is added to settles which.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from paretoq_tables.cells.column_units import ColumnUnit
from paretoq_tables.cells.numerals import is_sign, usual_sign
from paretoq_tables.cells.units import Unit, known_unit
from paretoq_tables.sheet import Sheet

_RATIOS = {60, 3600, 86_400, 60_000, 3_600_000, *(base**power for base in (1000, 1024) for power in (1, 2, 3, 4))}
_ONE = Fraction(1)
# What is counted has no dimension: tokens divided by tokens a second is a time.
_NO_DIMENSION = ("", "1", "%", "tokens", "ops", "req", "it")
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")
_TIME_WORDS = ("ns", "us", "ms", "s", "sec", "secs", "seconds", "mins", "minutes", "hr", "hrs", "hours")
# As a name's last word these are units, unless the table has the column that would go with their other meaning.
_TWO_MEANINGS = {"min": "max", "h": "w"}


def unit_in_name(sheet: Sheet, name: str) -> ColumnUnit | None:
    """A time within a name, as in `ttft_ms_p50`, `genSeconds` or `tokens_per_s`. Only arithmetic leans on this."""
    words = [word.lower() for word in _WORDS.findall(name)]
    for at, word in enumerate(words[1:], 1):
        is_last = at == len(words) - 1
        is_unit = word in _TIME_WORDS or (
            is_last and word in _TWO_MEANINGS and sheet.having("".join([*words[:at], _TWO_MEANINGS[word]])) is None
        )
        unit = known_unit(f"/{word}" if words[at - 1] == "per" else word) if is_unit else None
        if unit is not None:
            return ColumnUnit(unit)
    return None


class UnitClash(Exception):
    """Two terms cannot be added."""


def may_convert(constant: Fraction) -> bool:
    return bool(constant) and not _RATIOS.isdisjoint({abs(constant), 1 / abs(constant)})


@dataclass(frozen=True)
class Dimension:
    """The unit of a term. Its numbers times `factor` are in the base units, whose `powers` it has."""

    powers: frozenset[tuple[str, int]] = frozenset()
    factor: Fraction = _ONE
    # The product of those of its constants that may convert a unit.
    by_hand: Fraction = _ONE
    # For messages. It is empty if none of its columns has a unit.
    label: str = ""
    # Whether it has a column of unknown unit or a constant as a factor, as a weighted sum's terms do.
    is_weighted: bool = False
    has_constant: bool = False
    # Whether a unit cancelled in it, as in ms / s.
    has_cancelled: bool = False
    # Whether its parts were converted to be added.
    is_mixed: bool = False

    @property
    def factors(self) -> set[Fraction]:
        return {self.factor, self.factor / self.by_hand}

    @classmethod
    def of(cls, unit: ColumnUnit | None) -> "Dimension":
        if unit is None:
            return cls(is_weighted=True)
        above, _, below = unit.unit.base.partition("/")
        powers = Counter({usual_sign(above): 1})
        powers[below] -= 1
        powers[usual_sign(unit.sign) or ("$" if unit.unit.name == "cents" else "")] += 1
        factor = unit.unit.factor / 100 if unit.per_cent else unit.unit.factor
        label = unit.sign + unit.unit.name or ("%" if unit.per_cent else "plain numbers")
        return cls(
            _powers({base: power for base, power in powers.items() if base not in _NO_DIMENSION}), factor, label=label
        )

    def times_constant(self, constant: Fraction) -> "Dimension":
        converts = may_convert(constant) or ("%" in self.label and abs(constant) in (100, Fraction(1, 100)))
        return replace(
            self,
            by_hand=self.by_hand * abs(constant) if converts else self.by_hand,
            is_weighted=True,
            has_constant=True,
        )

    def times(self, other: "Dimension", power: int) -> "Dimension":
        """The product, or with a power of -1 the quotient."""
        powers = Counter(dict(self.powers))
        cancels = bool(self.label and other.label and power < 0 and not self.powers and not other.powers)
        for base, own_power in other.powers:
            cancels |= powers[base] * own_power * power < 0
            powers[base] += own_power * power
        return Dimension(
            _powers(powers),
            self.factor * other.factor**power,
            self.by_hand * other.by_hand**power,
            (" * " if power > 0 else " / ").join(filter(None, (self.label, other.label))),
            self.is_weighted or other.is_weighted,
            self.has_constant or other.has_constant,
            self.has_cancelled or other.has_cancelled or cancels,
            self.is_mixed or other.is_mixed,
        )


def _powers(powers: dict[str, int]) -> frozenset[tuple[str, int]]:
    return frozenset((base, power) for base, power in powers.items() if power)


def added(left: Dimension, right: Dimension) -> tuple[Dimension, Fraction, Fraction]:
    """The unit of a sum or difference, and what each side must be multiplied by first."""
    if not left.label or not right.label:
        known = left if left.label else right
        return (Dimension(is_weighted=True) if known.is_weighted else known), _ONE, _ONE
    if left.powers != right.powers:
        if left.is_weighted or right.is_weighted:
            return Dimension(is_weighted=True), _ONE, _ONE
        raise UnitClash(f"it adds {left.label} to {right.label}; multiply one by what it is worth in the other")
    is_weighted = left.is_weighted and right.is_weighted
    is_mixed = left.is_mixed or right.is_mixed
    common = left.factors & right.factors
    if len(common) == 1:
        return replace(left, factor=min(common), by_hand=_ONE, is_weighted=is_weighted, is_mixed=is_mixed), _ONE, _ONE
    if common:
        return left, _ONE, _ONE
    if left.by_hand != right.by_hand and 0.9 < (left.factor / left.by_hand) / (right.factor / right.by_hand) < 1.1:
        return Dimension(is_weighted=True), _ONE, _ONE  # converted by hand, with 1024 for 1000
    if left.by_hand != 1 or right.by_hand != 1:
        raise UnitClash(
            f"it adds {left.label} to {right.label}, and its constants do not make those one unit; "
            "leave out any that convert, since units are converted for you"
        )
    return replace(left, factor=_ONE, is_weighted=is_weighted, is_mixed=True), left.factor, right.factor


def finished(result: Dimension, operands: Sequence[ColumnUnit]) -> tuple[ColumnUnit | None, Fraction]:
    """The unit of a formula's column if it is known, and what its values must be multiplied by to be in that."""
    if not result.label:
        return None, _ONE
    multiplier = _ONE
    if result.has_cancelled:
        multiplier = _ONE if _ONE in result.factors else result.factor
        result = replace(result, factor=_ONE, by_hand=_ONE)
    if result.by_hand != 1:
        return None, multiplier
    for unit in operands:
        own = Dimension.of(unit)
        is_ratio = not result.powers and result.has_cancelled
        if (own.powers, own.factor) == (result.powers, result.factor) and not is_ratio:
            return unit._replace(
                mixed=unit.mixed or result.is_mixed, written=unit.written or _was_converted(result)
            ), multiplier
    if result.powers == {("s", -1)}:
        return ColumnUnit(Unit("a rate", "/s", result.factor)), multiplier
    bases = [base for base, power in result.powers if power == 1]
    if len(bases) != 1 or len(result.powers) != 1 or result.factor != 1:
        return None, multiplier
    if is_sign(bases[0]):
        return ColumnUnit(Unit("", ""), sign=bases[0]), multiplier
    return ColumnUnit(Unit(bases[0], bases[0]), written=True, mixed=result.is_mixed), multiplier


def _was_converted(result: Dimension) -> bool:
    """Then the answer names the unit, even if the headings had it."""
    return result.is_mixed and any(not is_sign(base) for base, _ in result.powers)
