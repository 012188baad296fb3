"""A cell that is no criterion, as a JSON value."""

import re

from paretoq_engine.exact.numbers import as_cell, exact
from paretoq_tables.cells.numerals import absence
from paretoq_tables.sheet import Numeral, Scalar, Truth

# Stricter than a criterion: 007 and 1e5 are more likely names than numbers.
_PLAIN_OTHER = re.compile(r"-?(?:0|[1-9][0-9]{0,20})(?:\.[0-9]{1,25}(?:e-?[0-9]{1,2})?)?")


def scalar_of(cell: str, typed: bool = False) -> Scalar:
    """A cell as JSON: a number where that loses nothing, null where it is empty, and otherwise its text."""
    if typed and cell and not isinstance(cell, Numeral | Truth):
        return str(cell)
    text = cell.strip()
    if isinstance(cell, Numeral) and absence(text):
        return None
    if _PLAIN_OTHER.fullmatch(text) or (isinstance(cell, Numeral) and re.fullmatch(r"-?\d(\.\d+)?e-\d\d?", text)):
        value = as_cell(exact(str(text)))
        return str(text) if isinstance(value, str) else value
    return {"": None, "true": True, "false": False}.get(text, str(cell))
