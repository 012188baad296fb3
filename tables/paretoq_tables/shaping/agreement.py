"""Whether tables that were read apart have their criteria in the same units."""

from itertools import permutations
from typing import NamedTuple

import numpy as np

from paretoq_specs.errors import InvalidInput, quote
from paretoq_specs.options import option
from paretoq_tables.cells.column_units import stated_unit
from paretoq_tables.cells.computed import operands_of
from paretoq_tables.cells.number_columns import Numbers
from paretoq_tables.cells.numerals import is_sign, signs_differ
from paretoq_tables.cells.units import Unit
from paretoq_tables.shaping.selection import Selection
from paretoq_tables.sheet import BRACKETED, Sheet


class _Scale(NamedTuple):
    """How one table gives one column. `stated` is a heading's or an option's word on what bare numbers are in."""

    unit: Unit | None
    stated: bool
    sign: str
    heading_sign: str
    has_size: bool
    above_one: bool

    @classmethod
    def of(cls, sheet: Sheet, name: str, numbers: Numbers) -> "_Scale":
        unit = numbers.unit
        largest = float(np.abs(numbers.column.doubles).max(initial=0))
        found = BRACKETED.search(name)
        bracketed = found[1].strip() if found else ""
        return cls(
            unit=unit.unit if unit and not unit.is_only_a_sign else None,
            stated=bool(stated_unit(sheet, sheet.names.index(name))),
            sign=unit.sign if unit else "",
            heading_sign=bracketed if is_sign(bracketed) else "",
            has_size=largest > 0,
            above_one=largest > 1,
        )

    def advice_beside(self, other: "_Scale", name: str) -> str | None:
        """None if they agree, by the rules for one column's cells. Under a heading with `%`, a bare 85 stays 85."""
        sign = self.sign or self.heading_sign
        other_sign = other.sign or other.heading_sign
        other_is_bare = not other.unit and other.has_size
        unit = self.unit
        if unit:
            units_differ = other.unit and (unit.base, unit.factor) != (other.unit.base, other.unit.factor)
            stands_beside_money = unit.base and not sign and not other.unit and other_sign
            is_scaled_by_heading = self.stated and not unit.base and unit.factor != 1
            if units_differ or stands_beside_money or (is_scaled_by_heading and other_is_bare):
                return "write them alike"
        if signs_differ(sign, other_sign) or (self.sign == "%" and not other.sign and other.above_one):
            return f"write both in {sign}"
        only_this_is_in_per_cent = self.heading_sign == "%" and other.heading_sign != "%"
        if only_this_is_in_per_cent and self.above_one and other.has_size and not other.above_one:
            return "write both as shares, or both with % in their cells"
        if unit and unit.base and not self.stated and other_is_bare:
            return f"give its numbers a unit, or name that of bare numbers with {option('unit', f'{name}=UNIT')}"
        return None


class Scales:
    """Every way in which a table has given a criterion, or a column that one is derived from, and who did first."""

    def __init__(self) -> None:
        self._seen: dict[tuple[int, int], dict[_Scale, tuple[str, str]]] = {}

    def add(self, rows: Selection, label: str) -> None:
        sheet = rows.sheet
        if not len(rows):
            return
        for at, criterion in enumerate(rows.names):
            operands = operands_of(sheet.columns[sheet.names.index(criterion)])
            columns = operands or {criterion: Numbers(rows.columns[at], rows.units[at])}
            for place, (name, numbers) in enumerate(columns.items()):
                self._seen.setdefault((at, place), {}).setdefault(_Scale.of(sheet, name, numbers), (label, name))

    def check(self) -> None:
        for seen in self._seen.values():
            for one, other in permutations(seen, 2):
                first_label, name = seen[one]
                second_label, _ = seen[other]
                advice = one.advice_beside(other, name)
                if advice:
                    raise InvalidInput(f"{second_label} has other units than {first_label} in {quote(name)}; {advice}")
