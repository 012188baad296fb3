"""How to read a table, and which of its rows count."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from paretoq_specs.limits import Limits

DecimalMark = Literal["point", "comma"]


@dataclass(frozen=True)
class ReadOptions:
    limits: Limits = field(default_factory=Limits)
    format: str | None = None
    sheet: str | None = None
    table: str | None = None
    encoding: str | None = None
    # By column: the unit of its bare numbers.
    units: Mapping[str, str] = field(default_factory=dict)
    # Convert even a column that is all in one unit, so that tables read apart agree.
    base_units: bool = False
    # For an evaluation's export: a row for each case, and the price of 1,000 tokens where it has none.
    per_case: bool = False
    price: float | None = None
    decimal: DecimalMark | None = None
    id: str | None = None
    where: Sequence[str] = ()
    strict: bool = False
    # Another table, and the columns by which its rows are matched.
    join: Any = None
    on: str | None = None
    # Each as NAME = ARITHMETIC.
    derive: Sequence[str] = ()
    # The columns that say whose result a row is, of which test, and with which others that test belongs.
    candidate: str | None = None
    case: str | None = None
    cluster: str | None = None
    # Rows that differ in this column are reduced apart.
    group_by: str | None = None
    # The question is about cases, so an evaluation's export gives them, and names its own candidates.
    needs_cases: bool = False
    # Told the share of a file that has been read.
    progress: Callable[[float], None] = lambda _: None
