"""What the readers of evaluation tools share. Each gives a row for each candidate, or one for each case."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

from paretoq_engine.exact.numbers import exact
from paretoq_specs.errors import InvalidInput, printable
from paretoq_tables.formats.json_text import number_of
from paretoq_tables.options import ReadOptions
from paretoq_tables.sheet import Numeral
from paretoq_tables.sources import Source

Object = dict[str, Any]


class Run(NamedTuple):
    """One file, parsed."""

    source: Source
    tree: Any


@dataclass
class Records:
    """The rows of an evaluation. Each has its candidate under `id`, and with a row a case, that under `case`."""

    rows: list[Object] = field(default_factory=list)
    origins: list[str] = field(default_factory=list)
    excluded: dict[int, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    column_notes: dict[str, list[str]] = field(default_factory=dict)

    def add(self, source: Source, row: Object, excluded: str | None = None) -> None:
        if excluded:
            self.excluded[len(self.rows)] = excluded
        self.rows.append(row)
        self.origins.append(source.label)

    def note(self, text: str, *columns: str) -> None:
        for column in columns:
            self.column_notes.setdefault(column, []).append(text)


@dataclass(frozen=True)
class Evaluator:
    name: str
    recognises: Callable[[Any], bool]
    read: Callable[[Sequence[Run], ReadOptions], Records]


@contextmanager
def layout_of(tool: str, source: Source) -> Iterator[None]:
    try:
        yield
    except (AttributeError, LookupError, TypeError, ValueError, ArithmeticError) as error:
        cause = printable(repr(error)[:100])
        raise InvalidInput(f"{source.label} departs from {tool}'s layout ({cause}); export it again") from None


def value_of(node: Any) -> Fraction | None:
    """A JSON number or truth, exactly. None for anything else."""
    if isinstance(node, bool):
        return Fraction(node)
    number = number_of(str(node)) if isinstance(node, Numeral | Decimal | int | float) else None
    return None if number is None or isinstance(number, str) else exact(number)


def mean_of(values: Sequence[Fraction | None]) -> float | None:
    """None unless every value is known."""
    return None if not values or None in values else figure(sum(filter(None, values), Fraction(0)) / len(values))


def figure(value: Fraction | None) -> float | None:
    """To 15 digits, past which the tools' own sums are only rounding."""
    return None if value is None else float(f"{float(value):.15g}")


def distinct_names(names: Sequence[str], *details: Sequence[str]) -> list[str]:
    """Names that repeat get the first of their details that tells them apart, or else a number."""
    found = list(names)
    for detail in details:
        kinds = Counter(name for name, _ in set(zip(found, detail, strict=True)))
        found = [f"{name} [{each}]" if kinds[name] > 1 else name for name, each in zip(found, detail, strict=True)]
    uses = Counter(found)
    return [name if uses[name] == 1 else f"{name} #{number}" for number, name in enumerate(found, 1)]
