"""Money that a heading counts in thousands, millions or cents: `($k)`, `(USD thousands)`, `($000)`, `_cents`."""

import re
from fractions import Fraction
from functools import lru_cache

from paretoq_tables.cells.numerals import is_sign
from paretoq_tables.cells.units import Unit

_SCALES = {
    **dict.fromkeys(("k", "000", "000s", "thousand", "thousands"), 10**3),
    **dict.fromkeys(("m", "mm", "mn", "mio", "million", "millions"), 10**6),
    **dict.fromkeys(("b", "bn", "billion", "billions"), 10**9),
}
_SCALE = "|".join(sorted(_SCALES, key=len, reverse=True))
_SIGN_FIRST = re.compile(rf"(?P<sign>.+?)[ ,']*(?:in )?(?P<scale>{_SCALE})", re.IGNORECASE)
_SCALE_FIRST = re.compile(rf"(?P<scale>{_SCALE})[ ']*(?:of )?(?P<sign>.+)", re.IGNORECASE)


@lru_cache(maxsize=1024)
def scaled_money(text: str) -> tuple[str, Unit] | None:
    """The currency, and how many of it a 1 stands for. Cents are of whichever currency the others are in."""
    if text.lower() in ("cent", "cents", "\N{CENT SIGN}"):
        return "", Unit("cents", "", Fraction(1, 100))
    for pattern in (_SIGN_FIRST, _SCALE_FIRST):
        found = pattern.fullmatch(text)
        if found and found["sign"] != "%" and is_sign(found["sign"].upper()):
            return found["sign"].upper(), Unit(found["scale"], "", Fraction(_SCALES[found["scale"].lower()]))
    return None
