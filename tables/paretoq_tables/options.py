"""How to read a table, and which of its rows count."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from paretoq_specs.limits import Limits

DecimalMark = Literal["point", "comma"]


@dataclass(frozen=True)
class ReadOptions:
    limits: Limits = field(default_factory=Limits)
    format: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    decimal: DecimalMark | None = None
    id: str | None = None
    where: Sequence[str] = ()
    strict: bool = False
    # Told the share of a file that has been read.
    progress: Callable[[float], None] = lambda _: None
