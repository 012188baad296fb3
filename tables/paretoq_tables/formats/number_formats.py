"""The unit that a workbook's number format shows beside a cell's number, as in `0" ms"` or `[$¥-411]#,##0`."""

import re
from functools import lru_cache
from typing import NamedTuple

from paretoq_tables.cells.numerals import is_sign
from paretoq_tables.cells.units import is_unit

# Text in quotes, an escaped character, a currency in brackets, and then what shows nothing: padding and colours.
_PIECE = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|[_*].|\[[^\]]*\]|General|[eE][+-]|(.)')
_PLACEHOLDERS = "0#?.,()+- @"
# A comma after the last digit shows thousands, so a letter after it is no unit of the number that is held.
_SCALING = re.compile(r"[0#?],(?![0#?])")


class FormatUnit(NamedTuple):
    name: str
    # A true percentage shows 0.91 as 91%. A per cent sign in quotes shows 91 so.
    is_share: bool = False


@lru_cache(maxsize=1024)
def unit_of_format(number_format: str) -> FormatUnit | None:
    literal = ""
    code = ""
    for quoted, escaped, currency, plain in _PIECE.findall(number_format):
        if plain == ";":  # the first section is that of positive numbers
            break
        code += plain
        literal += quoted + escaped + currency + ("" if plain in _PLACEHOLDERS else plain)
    literal = literal.strip()
    if "%" in code:
        return FormatUnit("%", is_share=True)
    if _SCALING.search(code):
        literal = literal.rstrip("kKMB ")
    return FormatUnit(literal) if is_sign(literal) or is_unit(literal) else None
