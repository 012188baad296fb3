"""Derived columns. A formula is parsed into numbers, columns and the four operations; nothing in it is ever run."""

import ast
import operator
import re
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from paretoq_engine.exact.aggregates import AGGREGATE
from paretoq_engine.exact.columns import Flags
from paretoq_engine.exact.numbers import exact
from paretoq_specs.errors import InvalidInput, LimitExceeded, quote
from paretoq_specs.options import option
from paretoq_tables.cells.column_units import ColumnUnit
from paretoq_tables.cells.computed import ComputedCells, operands_of
from paretoq_tables.cells.number_columns import Numbers, read_numbers
from paretoq_tables.doubts import Doubt, assuming
from paretoq_tables.options import ReadOptions
from paretoq_tables.shaping.formula_units import Dimension, UnitClash, added, finished, may_convert, unit_in_name
from paretoq_tables.sheet import Sheet

Operation = Callable[[Fraction, Fraction], Fraction]
# A number, a column's name, or an operation on two terms.
Term = Fraction | str | tuple[Operation, "Term", "Term"]

_OPERATIONS: dict[type, Operation] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_NUMBER = re.compile(r"[0-9.]{1,40}(?:[eE][-+]?[0-9]{1,2})?")
_LONGEST = 300
_LARGEST = 10**300
_MOST_BITS = 20_000


@dataclass(frozen=True)
class Formula:
    name: str
    term: Term

    @classmethod
    def parse(cls, text: str) -> "Formula":
        name, _, source = (part.strip() for part in text.partition("="))
        source = re.sub(r"`([^`]*)`", lambda found: repr(found[1]), source)
        try:
            if not name or len(source) > _LONGEST:
                raise ValueError
            with warnings.catch_warnings(action="ignore"):
                return cls(" ".join(name.split()), _term(ast.parse(source, mode="eval").body, source))
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            raise InvalidInput(
                f"{option('derive', text[:_LONGEST])} is not a formula; write NAME = ARITHMETIC, with columns, "
                "numbers, "
                f"+ - * / and brackets, in at most {_LONGEST} characters. Put quotes around a name that is not one word"
            ) from None

    @property
    def operands(self) -> list[str]:
        return list(dict.fromkeys(name for name, _ in _signed_names(self.term, 1)))

    def renamed(self, names: Mapping[str, str]) -> "Formula":
        return Formula(self.name, _renamed(self.term, names))

    @property
    def operand_signs(self) -> dict[str, int]:
        """For each column, 1 if the formula rises with it and -1 if it falls, where all columns are positive."""
        return dict(reversed(list(_signed_names(self.term, 1))))

    def add_to(self, sheet: Sheet, wanted: Flags, options: ReadOptions) -> None:
        if sheet.having(self.name) is not None:
            raise InvalidInput(f"{option('derive')}: {sheet.label} has a column {quote(self.name)}; choose a new name")
        places = {name: sheet.find(name) for name in self.operands}
        # Whoever converts by hand counts on the units that the file has.
        in_base_units = options.base_units and not any(map(may_convert, _constants(self.term)))
        how = replace(options, base_units=in_base_units)
        read = {name: read_numbers(sheet, at, wanted, how) for name, at in places.items()}
        units = {name: read[name].unit or unit_in_name(sheet, sheet.names[at]) for name, at in places.items()}
        term, unit = self._in_one_unit(units, options)
        gaps = {row: f"unknown, as {name} is {why}" for name in read for row, why in read[name].absent.items()}
        getters = {name: _exact_values(sheet.columns[at], read[name]) for name, at in places.items()}
        values: list[Fraction | str] = []
        for row, counts in enumerate(wanted.tolist()):
            if counts and row not in gaps:
                values.append(self._cell(term, {name: get(row) for name, get in getters.items()}, sheet, row))
            else:
                values.append(gaps.get(row, "empty"))
        notes = [note for name, at in places.items() if not operands_of(sheet.columns[at]) for note in read[name].notes]
        notes += [note for at in places.values() for note in sheet.column_notes.get(sheet.names[at], ())]
        notes += [
            f"{self.name} takes {name} in {each.unit.label}"
            for name, each in read.items()
            if unit is None and each.unit and each.unit.mixed and each.unit.label
        ]
        cells = ComputedCells(values, unit, notes)
        cells.operands = {
            name: numbers
            for operand, at in places.items()
            for name, numbers in (operands_of(sheet.columns[at]) or {sheet.names[at]: read[operand]}).items()
        }
        sheet.names.append(self.name)
        sheet.columns.append(cells)

    def _in_one_unit(
        self, units: Mapping[str, ColumnUnit | None], options: ReadOptions
    ) -> tuple[Term, ColumnUnit | None]:
        """The term with the conversions that it needs, and the unit of its values."""
        try:
            term, dimension = _Converter(units, options).converted(self.term)
        except UnitClash as clash:
            raise InvalidInput(f"{option('derive')}, {quote(self.name)}: {clash}") from None
        unit, multiplier = finished(dimension, list(filter(None, units.values())))
        return _scaled(term, multiplier), unit

    def _cell(self, term: Term, operands: Mapping[str, Fraction], sheet: Sheet, row: int) -> Fraction | str:
        try:
            value = _value(term, operands)
        except ZeroDivisionError:
            return "a division by zero"
        except OverflowError:
            raise LimitExceeded(
                f"{sheet.located(row)}: {quote(self.name)} takes too many digits; simplify it"
            ) from None
        if abs(value) >= _LARGEST:
            raise LimitExceeded(f"{sheet.located(row)}: {quote(self.name)} is over 1e300; scale its formula down")
        return value


def _exact_values(cells: Sequence[str], numbers: Numbers) -> Callable[[int], Fraction]:
    """A column that was itself worked out gives its values as they were before any rounding."""
    if isinstance(cells, ComputedCells):
        return lambda row: Fraction(cells.values[row])
    return numbers.column.exact


class _Converter:
    def __init__(self, units: Mapping[str, ColumnUnit | None], options: ReadOptions) -> None:
        self._units = units
        self._options = options

    def converted(self, term: Term) -> tuple[Term, Dimension]:
        if not isinstance(term, tuple):
            return term, Dimension.of(self._units[term]) if isinstance(term, str) else Dimension()
        operation = term[0]
        left, left_unit = self.converted(term[1])
        right, right_unit = self.converted(term[2])
        if operation in (operator.add, operator.sub):
            left, left_unit = _on_scale_of(right, left, left_unit)
            right, right_unit = _on_scale_of(left, right, right_unit)
            left_unit = self._beside(left, left_unit, right_unit)
            right_unit = self._beside(right, right_unit, left_unit)
            unit, left_factor, right_factor = added(left_unit, right_unit)
            return (operation, _scaled(left, left_factor), _scaled(right, right_factor)), unit
        power = 1 if operation is operator.mul else -1
        if isinstance(right, Fraction) and right:
            return (operation, left, right), left_unit.times_constant(right**power)
        if isinstance(left, Fraction):
            return (operation, left, right), Dimension().times(right_unit, power).times_constant(left)
        return (operation, left, right), left_unit.times(right_unit, power)

    def _beside(self, term: Term, own: Dimension, other: Dimension) -> Dimension:
        """A term of unknown unit may be in that of the term that it is added to, such as ms, or in the base unit."""
        is_unknown = not isinstance(term, Fraction) and not own.label and not own.has_constant
        if not is_unknown or not other.label or other.factor == 1 or other.has_constant:
            return own
        base = (
            "as a share" if other.label == "%" else f"in {dict(other.powers).popitem()[0] if other.powers else 'ones'}"
        )
        what = quote(term) if isinstance(term, str) else "a term"
        doubt = Doubt(
            f"{option('derive')} adds {what}, which has no unit, to one in {other.label}",
            assuming("same-unit", f"in {other.label}"),
            assuming("base-unit", base),
        )
        return other if self._options.choose(doubt) == "same-unit" else replace(other, factor=Fraction(1))


def _on_scale_of(constant: Term, term: Term, unit: Dimension) -> tuple[Term, Dimension]:
    """The whole of a percentage is the 1 in `1 - discount`, and the 100 in `100 - accuracy`."""
    if unit.label != "%" or unit.has_constant or constant not in (1, 100):
        return term, unit
    assert isinstance(constant, Fraction)
    return _scaled(term, unit.factor * constant), replace(unit, factor=1 / constant)


def _scaled(term: Term, factor: Fraction) -> Term:
    return term if factor == 1 else (operator.mul, term, factor)


def _term(node: ast.expr, source: str) -> Term:
    written = ast.get_source_segment(source, node) or ""
    match node:
        case ast.BinOp(left, op, right) if type(op) in _OPERATIONS:
            return _combined(_OPERATIONS[type(op)], _term(left, source), _term(right, source))
        case ast.UnaryOp(ast.USub(), operand):
            return _combined(operator.sub, Fraction(0), _term(operand, source))
        case ast.Constant(str(name)):
            return name
        case ast.Constant() if _NUMBER.fullmatch(written):
            return exact(written)
        case ast.Name() | ast.Attribute() if re.fullmatch(r"[\w.]+", written):
            return written
        case ast.Call(ast.Name(how), [inner], []) if AGGREGATE.fullmatch(how):
            column = _term(inner, source)
            if isinstance(column, str):
                return f"{how}({column})"
    raise ValueError


def _combined(operation: Operation, left: Term, right: Term) -> Term:
    """Two numbers become one, so that `60 * 60` is known for the 3600 that it is."""
    if isinstance(left, Fraction) and isinstance(right, Fraction) and right:
        return operation(left, right)
    return operation, left, right


def _signed_names(term: Term, sign: int) -> Iterator[tuple[str, int]]:
    if isinstance(term, str):
        yield term, sign
    elif isinstance(term, tuple):
        operation, left, right = term
        is_product = operation in (operator.mul, operator.truediv)
        if is_product and any(isinstance(side, Fraction) and side < 0 for side in (left, right)):
            sign = -sign
        yield from _signed_names(left, sign)
        yield from _signed_names(right, -sign if operation in (operator.sub, operator.truediv) else sign)


def _constants(term: Term) -> Iterator[Fraction]:
    if isinstance(term, Fraction):
        yield term
    elif isinstance(term, tuple):
        yield from (*_constants(term[1]), *_constants(term[2]))


def _renamed(term: Term, names: Mapping[str, str]) -> Term:
    if isinstance(term, tuple):
        return term[0], _renamed(term[1], names), _renamed(term[2], names)
    return names.get(term, term) if isinstance(term, str) else term


def _value(term: Term, row: Mapping[str, Fraction]) -> Fraction:
    if not isinstance(term, tuple):
        return row[term] if isinstance(term, str) else term
    value = term[0](_value(term[1], row), _value(term[2], row))
    if value.numerator.bit_length() + value.denominator.bit_length() > _MOST_BITS:
        raise OverflowError
    return value
