"""Whether tables that were read apart have their criteria in the same units."""

from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

import numpy as np

from paretoq_specs.errors import quote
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

    def mend_beside(self, other: "_Scale", name: str) -> str | None:
        """The rules are those for the cells of one column. Under a heading with `%`, a bare 85 stays 85."""
        sign = self.sign or self.heading_sign
        theirs = other.sign or other.heading_sign
        if self.unit and (self.unit[1:] != other.unit[1:] if other.unit else self.unit.base and theirs and not sign):
            return "write them alike"
        if (
            self.unit
            and self.stated
            and not self.unit.base
            and self.unit.factor != 1
            and not other.unit
            and other.has_size
        ):
            return "write them alike"
        if signs_differ(sign, theirs) or (self.sign == "%" and not other.sign and other.above_one):
            return f"write both in {sign}"
        if self.heading_sign == "%" != other.heading_sign and self.above_one and other.has_size and not other.above_one:
            return "write both as shares, or both with % in their cells"
        if self.unit and self.unit.base and not self.stated and not other.unit and other.has_size:
            return f"give its numbers a unit, or name that of bare numbers with {option('unit', f'{name}=UNIT')}"
        return None


class Scales:
    """Every way in which a table has given a criterion, or a column that one is derived from, and who did first."""

    def __init__(self) -> None:
        self._seen: dict[tuple[int, int], dict[_Scale, tuple[str, str]]] = {}

    def add(self, rows: Selection, label: str) -> None:
        sheet = rows.sheet
        for at, criterion in enumerate(rows.names if len(rows) else ()):
            operands = operands_of(sheet.columns[sheet.names.index(criterion)])
            columns = operands or {criterion: Numbers(rows.columns[at], rows.units[at])}
            for place, (name, numbers) in enumerate(columns.items()):
                self._seen.setdefault((at, place), {}).setdefault(_Scale.of(sheet, name, numbers), (label, name))

    def clashes(self) -> Iterator[str]:
        for seen in self._seen.values():
            for one, other in permutations(seen, 2):
                first, name = seen[one]
                second = seen[other][0]
                mend = one.mend_beside(other, name)
                if mend:
                    yield f"{second} has other units than {first} in {quote(name)}; {mend}"
                    break
