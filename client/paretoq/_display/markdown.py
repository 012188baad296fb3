"""Markdown in which users' text stays text."""

import re
from collections.abc import Iterable, Sequence

from paretoq_specs.errors import printable


def code(text: str) -> str:
    """A code span, because a backslash does not stop a code host from linking @names and addresses."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    gap = " " * (len(fence) > 1)
    return f"{fence}{gap}{printable(text)}{gap}{fence}"


def table(headers: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    rows = [headers, ["---"] * len(headers), *lines]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in rows)
