"""What a result shows: sentences, and tables of which only the rows shown are turned into text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from paretoq_specs.digits import told_apart
from paretoq_specs.errors import printable


@dataclass(frozen=True)
class Listing:
    headers: Sequence[str]
    items: Sequence[Any]
    line: Callable[[Any], Sequence[str]] = list
    title: str | None = None
    most: int | None = None

    def shown(self, most: int) -> tuple[list[list[str]], int]:
        """The lines to show, and how many more there are."""
        columns = zip(*map(self.line, self.items[: self.most or most]), strict=True)
        lines = [list(map(printable, line)) for line in zip(*map(told_apart, columns), strict=True)]
        return lines, len(self.items) - len(lines)


Block = str | Listing
