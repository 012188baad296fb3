"""The unit of a column: from its heading, from a column of units beside it, or from its cells."""

import re
from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from paretoq_engine.exact.meanings import is_time
from paretoq_engine.exact.numbers import as_cell, exact
from paretoq_specs.cells import check_text
from paretoq_specs.errors import InvalidInput, quote
from paretoq_specs.limits import Limits
from paretoq_specs.options import option
from paretoq_specs.reading import DecimalMark
from paretoq_tables.cells.money import scaled_money
from paretoq_tables.cells.numerals import is_sign, signs_differ, typed_number
from paretoq_tables.cells.quantities import read_quantity
from paretoq_tables.cells.units import TWO_WAYS, Unit, is_unit, unit_named
from paretoq_tables.doubts import Doubt, Interpretation, assuming
from paretoq_tables.options import ReadOptions
from paretoq_tables.sheet import BRACKETED, ORNAMENTS, Sheet, shown

_COUNTED = re.compile(r"param|token|count|download|rows|samples|flop|context|ctx", re.IGNORECASE)
_SIZED = re.compile(r"byte|mem|\bram\b|disk|alloc|rss|file", re.IGNORECASE)
_NAMED_UNIT = re.compile(r"(?<![_ ]per)[_ ](ns|us|ms|s|secs?|seconds|minutes|hours|bytes|[kmg]i?b)$", re.IGNORECASE)
_NAMED_COUNT = re.compile(r"[_ ]([kmb])$", re.IGNORECASE)
_NAMED_SIGN = re.compile(r"[_ ]([km]?(?:usd|eur|gbp|chf|jpy)|cents|pct|percent)$|[_ ]?([%$€£¥])$", re.IGNORECASE)
# A bare number under this, beside counts in millions or more, may have lost its letter.
_LEAST_PLAIN_COUNT = 1000


class ColumnUnit(NamedTuple):
    """What the numbers of a column are in, once read. `mixed` if its cells were converted to that from several.

    `sign` is its currency, or its cells' per cent sign. With `per_cent`, 91 means 91%, as the heading says.
    """

    unit: Unit
    written: bool = False
    mixed: bool = False
    sign: str = ""
    per_cent: bool = False

    @property
    def is_only_a_sign(self) -> bool:
        return not (self.written or self.unit.name)

    @property
    def label(self) -> str:
        """Empty where the cells said nothing, so that the column's name says all there is."""
        return self.unit.name if self.written else ""


def kind_by_name(name: str) -> str | None:
    """The base unit that a column's name suggests: seconds, bytes, or "" for a count."""
    if is_time(name):
        return "s"
    if _COUNTED.search(name):
        return ""
    return "B" if _SIZED.search(name) else None


def stated_unit(sheet: Sheet, at: int) -> Unit | None:
    """The one given as an option or in a row of units, or else in the heading: `Mean [ms]`, `latency_ms`."""
    text = stated_unit_name(sheet, at)
    money = scaled_money(text)
    if money is not None:
        return money[1]
    return unit_named(text, kind_by_name(sheet.names[at])) if text and not is_sign(text) else None


def stated_unit_name(sheet: Sheet, at: int) -> str:
    """The same as text, which may also be a currency or the per cent sign."""
    name = sheet.names[at]
    return sheet.units[name] if name in sheet.units else split_heading(name)[1]


def split_heading(name: str) -> tuple[str, str]:
    """`latency (ms)` as "latency" and "ms". Arrows and marks of footnotes are dropped."""
    bare = name.strip(ORNAMENTS)
    found = BRACKETED.search(bare) or _NAMED_UNIT.search(bare) or _NAMED_SIGN.search(bare)
    if not found or not found.start():
        return bare, ""
    text = found[found.lastindex or 0].strip().removeprefix("in ")
    if text.lower() in ("pct", "percent", "per cent"):
        text = "%"
    stem = bare[: found.start()].strip(ORNAMENTS)
    if is_sign(text.upper()):
        return stem, text.upper()
    return (stem, text) if is_unit(text) or scaled_money(text) else (bare, "")


def unit_of_heading(sheet: Sheet, at: int) -> ColumnUnit | None:
    text = stated_unit_name(sheet, at)
    if is_sign(text):
        return ColumnUnit(Unit("", ""), sign="" if text == "%" else text, per_cent=text == "%")
    stated = stated_unit(sheet, at)
    money = scaled_money(text)
    return stated and ColumnUnit(stated, sign=money[0] if money else "")


class Conversion:
    """Brings the rows of a column to one unit. `names` has each row's unit as it is written, or "" for none."""

    def __init__(self, sheet: Sheet, at: int, names: Mapping[int, str], texts: list[str], options: ReadOptions) -> None:
        self._sheet = sheet
        self._at = at
        # A stated letter with two meanings is settled together with the cells that have it.
        letter = stated_unit_name(sheet, at) if stated_unit_name(sheet, at) in TWO_WAYS else ""
        self._names = {row: name or letter for row, name in names.items()}
        self._texts = texts
        self._stated = stated_unit(sheet, at)
        self._firsts = {name: row for row, name in reversed(self._names.items()) if name}
        self._options = options

    def run(self, to_base: bool) -> ColumnUnit:
        """Rewrites the texts in the unit that it returns."""
        units = self._units()
        first = min(units, key=self._firsts.__getitem__)
        for name, unit in units.items():
            if unit.base != units[first].base:
                other = (
                    f"{quote(shown(self._sheet.columns[self._at][self._firsts[first]]))} "
                    f"({self._sheet.place(self._firsts[first])})"
                )
                raise self._fault(
                    self._firsts[name], f"is not in the unit of {other}; write the whole column in one unit"
                )
        base = units[first].base
        stated = self._stated
        mixed = len({unit.factor for unit in units.values()}) > 1
        if stated and stated.base == base:
            target = stated
        else:
            self._settle_bare(units[first])
            target = Unit(base, base) if mixed or to_base or not base else units[first]
        for row, name in self._names.items():
            if name and units[name].factor != target.factor:
                try:
                    check_text(self._texts[row], self._sheet.limits)
                except InvalidInput as error:
                    raise self._sheet.fault(row, self._at, error.detail, type(error)) from None
                self._texts[row] = str(as_cell(exact(self._texts[row]) * units[name].factor / target.factor))
        return ColumnUnit(target, written=True, mixed=mixed and target is not stated)

    def _units(self) -> dict[str, Unit]:
        """A letter with two meanings follows the column's other cells, or else its heading."""
        plain = [unit_named(name, None) for name in self._firsts]
        kinds = [unit.base for unit in (*plain, self._stated) if unit]
        kind = kinds[0] if kinds else kind_by_name(self._sheet.names[self._at])
        units = {}
        if kind in (None, "B") and "B" in self._firsts and {"k", "K"} & self._firsts.keys():
            kind = ""
        if kind is None and "B" in self._firsts:  # 7B parameters, but 512 B
            kind = "B" if " B" in self._sheet.columns[self._at][self._firsts["B"]] else ""
        for name, row in self._firsts.items():
            unit = unit_named(name, kind)
            if unit is None:
                column = self._sheet.names[self._at]
                advice = f"say which with {option('unit', f'{column}=min')} or {option('unit', f'{column}=M')}"
                raise self._fault(row, f"could be minutes or millions; {advice}")
            units[name] = unit
        if kind == "" and "B" in units and {"k", "K"} & units.keys() and self._b_is_bytes():
            units["B"] = Unit("B", "")
        return units

    def _b_is_bytes(self) -> bool:
        """`512B` beside `2K` is how `ls` writes bytes."""
        kind = kind_by_name(self._sheet.names[self._at])
        if kind is not None:
            return kind == "B"
        fact = self._fault(self._firsts["B"], "stands beside K").detail
        doubt = Doubt(fact, assuming("billions", "as billions"), assuming("bytes", "as bytes"))
        return self._options.choose(doubt) == "bytes"

    def _settle_bare(self, unit: Unit) -> None:
        """A bare number among units is a slip, unless it is 0 or a count."""
        bare = [row for row, name in self._names.items() if not name and self._texts[row].strip("+-.0")]
        name_it = option("unit", f"{self._sheet.names[self._at]}={unit.name}")
        if bare and unit.base:
            cell = f"{quote(self._sheet.columns[self._at][bare[0]])} ({self._sheet.place(bare[0])})"
            advice = f"give it one, or name that of bare numbers with {name_it}"
            raise self._fault(min(self._firsts.values()), f"has a unit, and {cell} has none; {advice}")
        small = [row for row in bare if len(self._texts[row].partition(".")[0]) < len(str(_LEAST_PLAIN_COUNT))]
        if small and unit.factor > _LEAST_PLAIN_COUNT:
            doubt = Doubt(
                self._fault(small[0], f"has no unit, beside cells in {unit.name}").detail,
                assuming("plain-counts", "as a plain count"),
                Interpretation("scaled-counts", f"in {unit.name}", name_it),
            )
            if self._options.choose(doubt) == "scaled-counts":
                self._names |= dict.fromkeys(small, unit.name)

    def _fault(self, row: int, complaint: str) -> InvalidInput:
        return self._sheet.fault(row, self._at, f"{quote(shown(self._sheet.columns[self._at][row]))} {complaint}")


def in_unit(
    text: str, unit: ColumnUnit | None, name: str, limits: Limits, decimal: DecimalMark | None = None
) -> Fraction | None:
    """A value that someone typed, such as `200ms`, in the unit of the column `name`. None if it is no value."""
    quantity = read_quantity(text)
    if quantity is None:
        return None
    value = typed_number(text, quantity.number, limits, decimal)
    if unit and quantity.number.unit != "%" and signs_differ(unit.sign, quantity.number.unit):
        raise InvalidInput(f"{quote(text)} does not fit {quote(name)}, which is in {unit.sign}")
    if not quantity.unit:
        if unit and unit.mixed and unit.unit.base and value:
            raise InvalidInput(
                f"{quote(name)} mixes units, so {quote(text)} needs one, as in {quote(text + unit.unit.name)}"
            )
        is_an_amount = unit is not None and quantity.number.unit not in ("", "%") and not unit.unit.base
        return value / unit.unit.factor if unit and is_an_amount else value
    letter = _NAMED_COUNT.search(name)
    if unit is None and letter:  # only a value in such a unit shows that `context_k` is no `top_k`
        unit = ColumnUnit(unit_named(letter[1].upper(), "") or Unit("", ""))
    kind: str | None
    if unit and not unit.is_only_a_sign:
        target = unit.unit
        kind = target.base
        known = f"is in {target.name or 'plain numbers'}"
    else:
        target = Unit("", "")
        kind = kind_by_name(name) or ("" if quantity.unit == "B" else None)
        known = f"has no unit; name it with {option('unit', f'{name}=UNIT')}"
    given = unit_named(quantity.unit, kind)
    if given is None or given.base != target.base:
        raise InvalidInput(f"{quote(text)} does not fit {quote(name)}, which {known}")
    return value * given.factor / target.factor
