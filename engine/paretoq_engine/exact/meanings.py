"""What a column's name and values say of the values that it could hold."""

import re

import numpy as np

from paretoq_engine.exact.columns import Doubles

# The least and the most that a single result can be.
Range = tuple[float, float]

_MONEY = re.compile(r"cost|price|spend|(?<![a-z])(?:fees?|usd|eur|cents)(?![a-z])|dollar|[$€£¥]", re.IGNORECASE)
_SCORE = re.compile(
    r"score|accura|rating|grade|quality|precision|recall|percent|(?<![a-z])(?:acc|f1|pct)(?![a-z])", re.I
)
_FAILURE_RATE = re.compile(r"rate|fail|toxic|halluc|(?<![a-z])(?:error|wer|cer)(?![a-z])", re.IGNORECASE)
_TIME = re.compile(r"time|duration|latency|elapsed|minutes|seconds|wall|(?<![a-z])eta\b", re.IGNORECASE)
_EFFORT = re.compile(r"token|energy|joule|flops?|(?<![a-z])(?:calls|requests|steps|turns)(?![a-z])", re.IGNORECASE)
# A time-out is a failure, and an amount for each unit of something is not paid again at each step.
_NOT_AN_AMOUNT = re.compile(r"timed?[ _-]?out|(?<![a-z])(?:per[ _-]?(?:tok|sec)|ratio(?![a-z]))", re.IGNORECASE)
_FULL_MARKS = (1, 5, 10, 100)


def is_money(name: str) -> bool:
    return bool(_MONEY.search(name))


def is_time(name: str) -> bool:
    return bool(_TIME.search(name))


def adds_up_by_name(name: str, sign: int) -> bool | None:
    """Whether a request's calls add up in it, as in a cost and not in a score. None if the name does not say."""
    if sign < 0:
        return False
    is_amount = is_money(name) or is_time(name) or bool(_EFFORT.search(name))
    is_score = bool(_FAILURE_RATE.search(name) or _SCORE.search(name))
    return None if is_amount == is_score or _NOT_AN_AMOUNT.search(name) else is_amount


def scale_of(name: str, sign: int, values: Doubles) -> Range | None:
    """The scale of a score, a rate, or pass and fail. None for an amount with no upper end, as money always is."""
    if not len(values) or values.min() < 0 or is_money(name):
        return None
    largest = float(values.max())
    if np.isin(values, (0, 1)).all():
        return 0, 1
    if sign > 0:
        return (0, 1) if largest <= 1 and _FAILURE_RATE.search(name) else None
    tops = [top for top in _FULL_MARKS if top >= largest]
    is_a_score = tops and (tops[0] in (1, largest) or _SCORE.search(name))
    return (0, tops[0]) if is_a_score else None
