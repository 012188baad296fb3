"""Which way a file says that a column is better."""

import re
from collections.abc import Sequence

from paretoq_specs.errors import InvalidInput, quote
from paretoq_specs.options import option
from paretoq_tables.options import ReadOptions
from paretoq_tables.sheet import CALL, Sheet

_LOWER = re.compile(r"[↓⬇▼⇩]|\b(?:lower|less|smaller|low)[ _](?:is[ _]|=[ _]?)?better", re.IGNORECASE)
_HIGHER = re.compile(r"[↑⬆▲⇧]|\b(?:higher|more|larger|high)[ _](?:is[ _]|=[ _]?)?better", re.IGNORECASE)
_FLAG_SIGNS = {"higher_is_better": -1, "greater_is_better": -1, "lower_is_better": 1}
_VALUE_NAMES = ("value", "score", "result")


def check_directions(sheet: Sheet, names: Sequence[str], signs: Sequence[int], options: ReadOptions) -> None:
    for name, sign in zip(names, signs, strict=True):
        if sign and stated_sign(sheet, name) == -sign and "reversed" not in options.assume:
            stated, asked = ("higher", "minimize") if sign > 0 else ("lower", "maximize")
            right = option("maximize" if sign > 0 else "minimize", name)
            raise InvalidInput(
                f"{sheet.label} says that {stated} is better for {quote(name)}, and {option(asked)} says the opposite; "
                f"write {right}, or insist with {option('assume', 'reversed')}"
            )


def stated_sign(sheet: Sheet, name: str) -> int | None:
    """1 if less is better, and -1 if more is."""
    call = CALL.fullmatch(name)
    for spelling in (name, call[2]) if call else (name,):
        if spelling in sheet.directions:
            return sheet.directions[spelling]
    spellings = " ".join([name, *sheet.aliases.get(name, ())])
    if bool(_LOWER.search(spellings)) != bool(_HIGHER.search(spellings)):
        return 1 if _LOWER.search(spellings) else -1
    return _flagged_sign(sheet, name)


def _flagged_sign(sheet: Sheet, name: str) -> int | None:
    """By a column such as `wer.higher_is_better`, or a bare `higher_is_better` beside a `value`."""
    prefix, dot, last = name.rpartition(".")
    for flag, sign_if_true in _FLAG_SIGNS.items():
        beside_value = [f"{prefix}{dot}{flag}"] if last.lower() in _VALUE_NAMES else []
        at = sheet.having(f"{name}.{flag}", f"{name}_{flag}", f"{flag}.{name}", *beside_value)
        truths = set() if at is None else {cell.strip().lower() for cell in set(sheet.columns[at])} - {""}
        if truths in ({"true"}, {"false"}):
            return sign_if_true if truths == {"true"} else -sign_if_true
    return None
