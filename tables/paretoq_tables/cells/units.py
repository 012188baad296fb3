"""Units, each an exact multiple of its kind's base unit."""

import re
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple


class Unit(NamedTuple):
    """`base` names the kind: "s", "B", "B/s", "" for a count, or a word that is only ever compared with itself."""

    name: str
    base: str
    factor: Fraction = Fraction(1)


_SECONDS = {
    **dict.fromkeys(("ps",), Fraction(1, 10**12)),
    **dict.fromkeys(("ns", "nsec", "nanosecond"), Fraction(1, 10**9)),
    **dict.fromkeys(("us", "\xb5s", "\u03bcs", "usec", "microsecond"), Fraction(1, 10**6)),
    **dict.fromkeys(("ms", "msec", "millisecond"), Fraction(1, 1000)),
    **dict.fromkeys(("s", "sec", "second"), Fraction(1)),
    **dict.fromkeys(("min", "minute"), Fraction(60)),
    **dict.fromkeys(("h", "hr", "hour"), Fraction(3600)),
    **dict.fromkeys(("d", "day"), Fraction(86400)),
    "week": Fraction(7 * 86400),
}
_COUNTS = {"k": 3, "K": 3, "M": 6, "G": 9, "T": 12, "b": 9, "bn": 9, "Bn": 9, "mn": 6, "Mn": 6}
_COUNTS |= {"thousand": 3, "million": 6, "billion": 9, "trillion": 12}
_SIZE = re.compile(r"(?:([kmgtp])(i?))?(b|bytes?|bits?|bps)", re.IGNORECASE)
_SCALED_WORD = re.compile(r"([kKMGT])(Hz|W|Wh|J|FLOPS?s?|ops)|(m)(W|Wh|J)")
_SAME_WORDS = {"\xd7": "x", "op": "ops", "tok": "tokens", "token": "tokens", "FLOP": "FLOPs", "FLOPS": "FLOPs"}
_KNOWN_WORDS = {"x", "ops", "tokens", "FLOPs", "Hz", "W", "Wh", "J", "fps", "it", "req"}

# What else a bare letter can mean, by the kind of its column.
TWO_WAYS = {
    "m": {"s": Unit("min", "s", Fraction(60)), "": Unit("M", "", Fraction(10**6))},
    "B": {"B": Unit("B", "B"), "": Unit("B", "", Fraction(10**9))},
}


@lru_cache(maxsize=1024)
def known_unit(name: str) -> Unit | None:
    """None also for the letters in `TWO_WAYS`."""
    top, slash, bottom = (part.strip() for part in name.partition("/"))
    if slash:
        above = Unit("B", "B") if top == "B" else known_unit(top) or (None if top in TWO_WAYS else Unit(top, top))
        below = known_unit(bottom) or Unit(bottom, bottom)
        return above and Unit(name, f"{above.base}/{below.base or 1}", above.factor / below.factor)
    if name in TWO_WAYS:
        return None
    word = name.lower().removesuffix("s")
    if name in _COUNTS or word in ("thousand", "million", "billion", "trillion"):
        return Unit(name, "", Fraction(10 ** _COUNTS[name if name in _COUNTS else word]))
    factor = _SECONDS.get(name.lower()) or (len(word) > 1 and _SECONDS.get(word))
    if factor:
        return Unit(name, "s", factor)
    size = _SIZE.fullmatch(name)
    if size:
        prefix, binary, what = size.groups("")
        # "Mb" is bits, as network people write it; "mb" is somebody's MB.
        is_bits = what.lower().startswith("bi") or what == "bps" or (what == "b" and prefix.isupper())
        scale = (1024 if binary else 1000) ** ("kmgtp".index(prefix.lower()) + 1 if prefix else 0)
        return Unit(name, "B/s" if what.lower() == "bps" else "B", Fraction(scale, 8 if is_bits else 1))
    scaled = _SCALED_WORD.fullmatch(name)
    if scaled:
        factor = Fraction(10 ** _COUNTS[scaled[1]]) if scaled[1] else Fraction(1, 1000)
        return Unit(name, _SAME_WORDS.get(scaled[2] or scaled[4], scaled[2] or scaled[4]), factor)
    same = _SAME_WORDS.get(name, name)
    return Unit(name, same) if same in _KNOWN_WORDS else None


def unit_named(name: str, kind: str | None) -> Unit | None:
    """Any word is a unit. None for a letter with two meanings that `kind` does not settle."""
    if name in TWO_WAYS:
        return None if kind is None else TWO_WAYS[name].get(kind, Unit(name, name))
    return known_unit(name) or Unit(name, name)


def is_unit(name: str) -> bool:
    return name in TWO_WAYS or known_unit(name) is not None
