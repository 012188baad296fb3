"""One number as people write it: `1,014.45`, `0,5`, `91%`, `$0.50`, `(3)`."""

import re
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from paretoq_engine.exact.numbers import exact
from paretoq_specs.cells import check_text
from paretoq_specs.errors import InvalidInput, quote
from paretoq_specs.limits import Limits
from paretoq_specs.reading import DecimalMark
from paretoq_tables.sheet import Numeral

PLAIN = re.compile(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")

_LONGEST = 4000
_ABSENT = {
    **dict.fromkeys(("", "null", "none", "nil", "na", "n/a", "n.a.", "<na>", "nat", "\\n"), "empty"),
    **dict.fromkeys(("-", "--", "\u2014", "?", "??", "???", "#n/a", "..", "...", "\u2026", "n.a", "n/r"), "empty"),
    **dict.fromkeys(("nan", "+nan", "-nan", ".nan"), "NaN"),
    **dict.fromkeys(("#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"), "a spreadsheet error"),
    **{sign + word: "infinite" for sign in ("", "+", "-") for word in ("inf", "infinity", ".inf", "\u221e")},
}
# These may also be names and headings, so they count only among numbers.
_NOT_KNOWN = re.compile(
    r"[-?./*_ \u2014\u00d7\u2717\u2718\u274c]+|x|unk(?:nown)?|missing|tb[dac]|n\.?/?[dr]\.?|pending|no data|undefined"
    r"|not (?:known|available|applicable|reported|measured|tested|run|evaluated)"
)
_NO_RESULT = re.compile(r"oom|out of memory|dnf|time[ -]?out|timed out|fail(?:ed)?|err(?:or)?|crash(?:ed)?")
# Not NFKC, which would turn a superscript into one more digit.
_TO_ASCII = {
    **{code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)},
    **dict.fromkeys(map(ord, "\u2212\u2013\u2010\u2011"), ord("-")),
    **dict.fromkeys(map(ord, "\u00a0\u202f\u2009\u2007\u3000"), ord(" ")),
    0x2019: ord("'"),
}
_CURRENCY = r"(?:US|CA|AU|[ACR])?\$|[€£¥₹₩₽₺₪]|USD|EUR|GBP|CHF|JPY"
_SAME_SIGNS = {"A$": "AU$", "C$": "CA$", "USD": "US$", "EUR": "€", "GBP": "£", "JPY": "¥"}
_DRESSED = re.compile(
    rf"(?P<sign>[+-]?) ?(?P<before>{_CURRENCY})? ?(?P<inner>[+-]?)(?P<digits>[0-9.,](?:[0-9.,' _]*[0-9.])?)"
    rf"(?P<exponent>[eE][+-]?[0-9]{{1,6}})?(?P<trailing>-?) ?(?P<after>%|{_CURRENCY})?"
)
_RATIO = re.compile(r"[+-]?[0-9]+/[0-9]+")


def _digits_pattern(group: str, mark: str) -> re.Pattern[str]:
    thousands = rf"[1-9][0-9]{{0,2}}([{group}' _])[0-9]{{3}}(?:\2[0-9]{{3}})*"
    lakhs = rf"[1-9][0-9]?(?:[{group}][0-9]{{2}})+[{group}][0-9]{{3}}"
    return re.compile(rf"([0-9]*|{thousands}|{lakhs})(?:[{mark}]([0-9]*))?")


_WITH_POINT = _digits_pattern(",", ".")
_WITH_COMMA = _digits_pattern(".", ",")


class PlainNumber(NamedTuple):
    """The plain decimal that a text means under each decimal mark, or None where that mark cannot read it."""

    point: str | None
    comma: str | None
    unit: str = ""


def absence(text: str) -> str | None:
    """Why a cell holds no value, if that is what it says."""
    return _ABSENT.get(text.translate(_TO_ASCII).strip().lower())


def lack_of_number(text: str) -> str | None:
    """As `absence`, for a cell in a column of numbers, where more words can only mean that there is none."""
    word = text.translate(_TO_ASCII).strip().lower()
    if word in _ABSENT:
        return _ABSENT[word]
    if _NO_RESULT.fullmatch(word):
        return f"{quote(word)}, so there is no result"
    return "not known" if _NOT_KNOWN.fullmatch(word) else None


def read_numeral(text: str) -> PlainNumber | None:
    if isinstance(text, Numeral):
        return PlainNumber(text, text) if PLAIN.fullmatch(text) else None
    text = text.translate(_TO_ASCII).strip().removeprefix("'")
    if len(text) > _LONGEST:
        return None
    if _RATIO.fullmatch(text):
        return PlainNumber(text, text)
    bracketed = text.startswith("(") and text.endswith(")")
    match = _DRESSED.fullmatch(text[1:-1] if bracketed else text)
    if not match:
        return None
    signs = match["sign"] + match["inner"] + match["trailing"] + "-" * bracketed
    if len(signs) > 1 or (match["before"] and match["after"]):
        return None
    unit = match["before"] or match["after"] or ""
    point, comma = (
        _plain(pattern.fullmatch(match["digits"]), signs.strip("+"), match["exponent"] or "", unit == "%")
        for pattern in (_WITH_POINT, _WITH_COMMA)
    )
    if match["exponent"] and point and comma:  # nobody groups thousands before an exponent
        if "," in match["digits"]:
            point = None
        elif "." in match["digits"]:
            comma = None
    return PlainNumber(point, comma, unit) if point or comma else None


def _plain(match: re.Match[str] | None, sign: str, exponent: str, percent: bool) -> str | None:
    if not match or not (match[1] or match[3]):
        return None
    whole = re.sub(r"\D", "", match[1]) or "0"
    part = match[3] or ""
    if percent:  # the point moves in the text, so that no digit is rounded
        padded = whole.zfill(3)
        whole = padded[:-2]
        part = padded[-2:] + part
    return f"{sign}{whole}{'.' if part else ''}{part}{exponent}"


def is_sign(text: str) -> bool:
    return text == "%" or bool(re.fullmatch(_CURRENCY, text))


def usual_sign(sign: str) -> str:
    """One spelling for each currency."""
    usual = _SAME_SIGNS.get(sign, sign)
    return "$" if usual == "US$" else usual


def signs_differ(one: str, other: str) -> bool:
    """Of currencies and the per cent sign. A bare `$` may be any dollar, and no sign may be any."""
    signs = {_SAME_SIGNS.get(sign, sign) for sign in (one, other) if sign}
    return len(signs) == 2 and not ("$" in signs and all(sign.endswith("$") for sign in signs))


def is_above_one(plain: str) -> bool:
    return "/" not in plain and Decimal(plain).copy_abs() > 1


def typed_number(text: str, reading: PlainNumber, limits: Limits, decimal: DecimalMark | None = None) -> Fraction:
    """A number in an option. A point is always decimal there, and a comma where it can be nothing else."""
    if "," in text and reading.point and reading.comma and decimal is None:
        raise InvalidInput(f"{quote(text)} can be read two ways; write {reading.point} or {reading.comma}")
    plain = (reading.comma if "," in text and decimal == "comma" else None) or reading.point or reading.comma or ""
    check_text(plain, limits)
    return exact(plain)
