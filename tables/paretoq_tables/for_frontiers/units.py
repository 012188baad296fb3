"""The units in which a frontier keeps its criteria, and bringing a file's numbers into them.

A unit is kept as it could be written in a heading: `ms`, `MB`, `$`, `USD k`, `cents`. Under `%` 91% is 91, and under
`share` it is 0.91.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from paretoq_specs.errors import InvalidInput, quote
from paretoq_specs.options import naming_fields, option
from paretoq_tables.cells.column_units import ColumnUnit, kind_by_name, split_heading
from paretoq_tables.cells.money import scaled_money
from paretoq_tables.cells.numerals import is_sign, usual_sign
from paretoq_tables.cells.units import unit_named
from paretoq_tables.sheet import CALL

SHARE = "share"
_SUFFIXES = ("%", "k", "K", "M", "G", "T", "ns", "us", "ms", "s", "min", "h", "kB", "MB", "GB", "KiB", "MiB", "GiB")
_PERCENTAGES = {"%": Fraction(1, 100), SHARE: Fraction(1)}


@dataclass(frozen=True)
class _Measure:
    """`kind` is as a `Unit`'s base, or `%`. Money is of the kind of plain counts, with a `currency`."""

    kind: str
    factor: Fraction = Fraction(1)
    currency: str = ""

    @classmethod
    def of(cls, unit: str, criterion: str) -> "_Measure":
        if unit in _PERCENTAGES:
            return cls("%", _PERCENTAGES[unit])
        if is_sign(unit):
            return cls("", currency=unit)
        money = scaled_money(unit)
        if money:
            return cls("", money[1].factor, money[0])
        known = unit_named(unit, kind_by_name(criterion) or "B")
        return cls(known.base, known.factor) if known else cls(unit)

    @property
    def is_as_bare(self) -> bool:
        """Whether its numbers are the same with no unit, as those of `$5` are."""
        return self.kind == "" and self.factor == 1


def name_of(unit: ColumnUnit | None) -> str:
    """Empty for bare numbers."""
    if unit is None:
        return ""
    if unit.per_cent:
        return "%"
    if unit.sign == "%":
        return SHARE
    if unit.unit.base or not unit.sign:
        return unit.unit.name
    return unit.sign if unit.unit.factor == 1 else f"{unit.sign} {unit.unit.name}"


def unit_by_name(criterion: str) -> str:
    """`latency_ms` is in ms, and so is `p95(latency_ms)`. Empty if the name does not say."""
    call = CALL.fullmatch(criterion)
    return split_heading(criterion)[1] or (split_heading(call[2])[1] if call else "")


def typed_units(criterion: str, stated: str) -> dict[str, Any]:
    """For a form: the criterion's `unit`, and by each suffix that may be typed after a number, its worth in that unit.

    Without `suffixes`, its numbers are bare, and nothing says what a suffix is worth beside them.
    """
    unit = stated or unit_by_name(criterion)
    if not unit:
        return {}
    own = _Measure.of(unit, criterion)
    others = {suffix: _Measure.of(suffix, criterion) for suffix in (*_SUFFIXES, unit)}
    worths = {suffix: each.factor / own.factor for suffix, each in others.items() if each.kind == own.kind}
    if own.kind == "":
        worths["B"] = worths["G"]
    # A share is no word to show, and a name that has its unit needs none beside it.
    is_shown = unit not in (SHARE, unit_by_name(criterion))
    return {"unit": unit if is_shown else "", "suffixes": {suffix: str(worth) for suffix, worth in worths.items()}}


@dataclass(frozen=True)
class KeptUnits:
    """A frontier's `units` by criterion. `samples` has some of its values, and is None while it has never had any."""

    units: Mapping[str, str]
    samples: Mapping[str, Sequence[float]] | None

    def conversion(self, criterion: str, unit: str, largest: float, label: str) -> tuple[Fraction, str]:
        """The factor for a file's numbers, of which `largest` is the largest, and the unit that they then have."""
        by_name = unit_by_name(criterion)
        kept = self.units.get(criterion) or by_name
        if not kept:
            self._require_fit_with_bare(criterion, unit, label)
            return Fraction(1), unit if self.samples is None else ""
        target = _Measure.of(kept, criterion)
        if not unit:
            if largest and not _holds_bare(target, largest, is_named=kept == by_name):
                advice = f"give them a unit, or say which they are in with {option('unit', 'COLUMN=UNIT')}"
                raise InvalidInput(
                    f"{label} has bare numbers for {quote(criterion)}, which is kept in {kept}; {advice}"
                )
            return Fraction(1), kept
        given = _Measure.of(unit, criterion)
        currencies = {usual_sign(each.currency) for each in (given, target) if each.currency}
        if given.kind != target.kind or len(currencies) > 1:
            raise InvalidInput(f"{label} has {quote(criterion)} in {unit}, and the frontier keeps it in {kept}")
        return given.factor / target.factor, kept

    def _require_fit_with_bare(self, criterion: str, unit: str, label: str) -> None:
        if not unit or self.samples is None:
            return
        given = _Measure.of(unit, criterion)
        stored = self.samples.get(criterion)
        if given.is_as_bare or (given.kind == "%" and stored and _holds_bare(given, max(stored), is_named=False)):
            return
        by_command = f'with `paretoq frontier set NAME --unit {criterion}=UNIT` or the setting "units"'
        how = "in the frontier's settings" if naming_fields() else by_command
        raise InvalidInput(
            f"{label} has {quote(criterion)} in {unit}, and the frontier's own values of it have no unit. Say which "
            f"they are in, {how}"
        )


def _holds_bare(measure: _Measure, largest: float, is_named: bool) -> bool:
    """Whether bare numbers can only be in this unit. They are if the criterion `is_named` after it."""
    if measure.kind == "%":
        return largest <= 1 if measure.factor == 1 else largest > 1
    return measure.is_as_bare or is_named
