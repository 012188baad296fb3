"""How a frontier's risk, which is 1 - confidence, is spread over its nights.

Any run of `NIGHTS` generations uses no more than all of it. The first gets a large part, so that a new frontier says
about as much as the commands do of the same file.
"""

NIGHTS = 90
_FIRST_NIGHTS_SHARE = 0.4
# Every later night's part goes half to the verdicts, and half to the shipped candidate's own results.
_LATER_SHARE = (1 - _FIRST_NIGHTS_SHARE) / NIGHTS / 2


def verdict_risk(confidence: float, is_first: bool) -> float:
    return (1 - confidence) * (_FIRST_NIGHTS_SHARE if is_first else _LATER_SHARE)


def regression_risk(confidence: float) -> float:
    return (1 - confidence) * _LATER_SHARE
