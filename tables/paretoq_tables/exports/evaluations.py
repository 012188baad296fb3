"""What the readers of evaluation tools share. Each gives its candidates, with their cases and their stated figures."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

from paretoq_specs.errors import InvalidInput, printable
from paretoq_tables.formats.json_text import number_of
from paretoq_tables.options import ReadOptions
from paretoq_tables.sheet import Numeral
from paretoq_tables.sources import Source

Object = dict[str, Any]

_PLAINEST_DENOMINATOR = 100_000
_ROUNDING = 1e-14


class ParsedFile(NamedTuple):
    """One file, parsed."""

    source: Source
    tree: Any


@dataclass(slots=True)
class Case:
    """One run of one test. A result of None is missing; a column that is not listed does not apply to this test."""

    name: str
    results: dict[str, float | None]
    # Where a column has none, each case counts once, however often it was run.
    weights: Mapping[str, float] = field(default_factory=dict)
    details: Object = field(default_factory=dict)


@dataclass
class Evaluated:
    """One candidate. All but `details` are by column."""

    source: Source
    id: str
    # What is known of it exactly, such as its model.
    details: Object
    cases: list[Case] = field(default_factory=list)
    # The export's own figures, and how many cases each rests on.
    stated: Object = field(default_factory=dict)
    sizes: dict[str, int] = field(default_factory=dict)
    # What a figure was measured under, such as a task. Figures compare only under the same.
    conditions: dict[str, str] = field(default_factory=dict)
    # Why it has no value at all.
    unknown: dict[str, str] = field(default_factory=dict)
    failure: str | None = None


@dataclass
class Evaluation:
    candidates: list[Evaluated]
    # How to get results by case from this tool.
    cases_advice: str
    # The columns that are added up over the cases. The others are averaged.
    sums: tuple[str, ...] = ()
    # By column: 1 if the export says that less is better, and -1 if more is.
    directions: dict[str, int] = field(default_factory=dict)
    # The detail of the cases that groups them, if the export says that they were drawn in groups.
    cluster: str | None = None
    # The detail of the candidates that their conditions are in.
    condition_column: str = ""
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Evaluator:
    name: str
    recognises: Callable[[Any], bool]
    read: Callable[[Sequence[ParsedFile], ReadOptions], Evaluation]


@contextmanager
def layout_of(tool: str, source: Source) -> Iterator[None]:
    try:
        yield
    except (AttributeError, LookupError, TypeError, ValueError, ArithmeticError) as error:
        cause = printable(repr(error)[:100])
        raise InvalidInput(f"{source.label} departs from {tool}'s layout ({cause}); export it again") from None


def value_of(node: Any) -> float | None:
    """A finite JSON number or a truth. None for anything else."""
    if isinstance(node, bool):
        return float(node)
    if not isinstance(node, Numeral | Decimal | int | float):
        return None
    number = number_of(str(node))
    return None if isinstance(number, str) else float(number)


def figure(value: Fraction | float) -> float:
    """Without the rounding of the tools' own sums, so that equal figures tie: a plain fraction, or else 15 digits."""
    plain = float(Fraction(value).limit_denominator(_PLAINEST_DENOMINATOR))
    return plain if math.isclose(plain, value, rel_tol=_ROUNDING) else float(f"{float(value):.15g}")


def distinct_names(names: Sequence[str], *details: Sequence[str]) -> list[str]:
    """Names that repeat get the first of their details that tells them apart, or else a number."""
    found = list(names)
    for detail in details:
        kinds = Counter(name for name, _ in set(zip(found, detail, strict=True)))
        found = [f"{name} [{each}]" if kinds[name] > 1 else name for name, each in zip(found, detail, strict=True)]
    uses = Counter(found)
    return [name if uses[name] == 1 else f"{name} #{number}" for number, name in enumerate(found, 1)]
