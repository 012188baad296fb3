"""Tells a candidate that cannot be evaluated just now from one that fails on a few cases.

A few failures become missing results. An outage must not: the race slows down, and in the end stops with an error.
Times are those of `time.perf_counter`.
"""

import math
import time
from dataclasses import dataclass, field
from itertools import count, takewhile

import numpy as np

from paretoq_engine.measures.racing.results import Results

# Cases in a row: from a few on the race pauses, and once its patience is used up it stops at the most.
_FEW_IN_A_ROW = 4
MOST_IN_A_ROW = 14
# Each pause is twice the one before. Ten add up to two minutes and a half, and four to two seconds.
_FIRST_PAUSE_S = 0.15
_MOST_PAUSES = 10
_MOST_PAUSES_IF_NEVER_WORKED = 4


@dataclass
class _Streak:
    """A candidate's failures since its last success."""

    places: set[int] = field(default_factory=set)
    in_a_row: int = 0
    pauses: int = 0
    # A call that began before this was under way during the last pause, and so tells nothing new.
    paused_until: float = -math.inf
    has_outlasted_pauses: bool = False

    def add(self, place: int) -> None:
        self.places.add(place)
        earlier = list(takewhile(self.places.__contains__, count(place - 1, -1)))
        later = list(takewhile(self.places.__contains__, count(place + 1)))
        self.in_a_row = max(self.in_a_row, len(earlier) + 1 + len(later))


class Outages:
    """With `allows_broken`, a candidate that has never worked is no outage, so long as another one has."""

    def __init__(self, results: Results, allows_broken: bool) -> None:
        self._has_worked: list[bool] = (~np.isnan(results.values)).any(axis=(0, 2)).tolist()
        # By candidate, when the last call that succeeded began.
        self._worked_at = [-math.inf] * len(self._has_worked)
        self._streaks: dict[int, _Streak] = {}
        self._allows_broken = allows_broken
        self._resume_at = -math.inf

    def wait(self) -> None:
        pause_s = self._resume_at - time.perf_counter()
        if pause_s > 0:
            time.sleep(pause_s)

    def succeeded(self, candidate: int, began_at: float) -> None:
        self._has_worked[candidate] = True
        self._worked_at[candidate] = max(began_at, self._worked_at[candidate])
        self._streaks.pop(candidate, None)

    def could_explain(self, candidate: int, first_failed_at: float) -> bool:
        """Whether a call's failure may be due to an outage. It is not if its candidate has worked since."""
        is_broken = self._allows_broken and not self._has_worked[candidate] and any(self._has_worked)
        return self._worked_at[candidate] < first_failed_at and not is_broken

    def failed(self, candidate: int, place: int, began_at: float) -> None:
        streak = self._streaks.setdefault(candidate, _Streak())
        streak.add(place)
        if not self.is_waiting_for(candidate) or began_at < streak.paused_until:
            return
        if streak.pauses == (_MOST_PAUSES if self._has_worked[candidate] else _MOST_PAUSES_IF_NEVER_WORKED):
            streak.has_outlasted_pauses = True
            return
        now = time.perf_counter()
        # Candidates that are down together share their pauses.
        if streak.pauses == max(each.pauses for each in self._streaks.values()):
            self._resume_at = now + _FIRST_PAUSE_S * 2**streak.pauses
        streak.pauses += 1
        streak.paused_until = max(now, self._resume_at)

    def is_waiting_for(self, candidate: int) -> bool:
        streak = self._streaks.get(candidate)
        return streak is not None and streak.in_a_row >= _FEW_IN_A_ROW and not streak.has_outlasted_pauses

    def has_given_up(self, candidate: int) -> bool:
        streak = self._streaks[candidate]
        return streak.has_outlasted_pauses and streak.in_a_row >= MOST_IN_A_ROW
