"""What the watch carries from one generation to the next. It is stored as JSON."""

from typing import Any

from pydantic import BaseModel, ConfigDict

from paretoq_specs.cells import Cell
from paretoq_specs.frontier_models import Regression

# By criterion. An end is None where the data set no bound.
Intervals = dict[str, list[float | None]]


_STORED_NAMES = {
    "measurements": "marks",
    "pending_changes": "untold",
    "reported_rivals": "told_rivals",
    "pending_defeat": "untold_defeat",
}
_AS_STORED = ConfigDict(
    alias_generator=lambda name: _STORED_NAMES.get(name, name), validate_by_name=True, serialize_by_alias=True
)


class Measurement(BaseModel):
    """Where a candidate stood on one night. Only one that was judged by its cases has the last two."""

    values: dict[str, Cell]
    intervals: Intervals | None = None
    verdict: str | None = None


class Baseline(BaseModel):
    """The shipped candidate, in its stored form, as it was when it was shipped."""

    shipped_at: str
    candidate: dict[str, Any]
    intervals: Intervals | None = None

    @property
    def measurement(self) -> Measurement:
        return Measurement(values=self.candidate["values"], intervals=self.intervals)


class PendingChange(BaseModel):
    """A change that may have been noise, and where those concerned stood before it."""

    model_config = _AS_STORED

    change: dict[str, Any]
    measurements: dict[str, Measurement]


class Streak(BaseModel):
    """Measurements in a row that were worse than the baseline. Cases are counted by their place in it."""

    length: int
    always_worse: set[int]
    ever_better: set[int]


class WatchState(BaseModel):
    model_config = _AS_STORED

    pending_changes: list[PendingChange] = []

    # The rest is about the shipped candidate, and starts afresh whenever one is shipped.
    baseline: Baseline | None = None
    is_missing: bool = False
    regressions: list[Regression] = []
    streaks: dict[str, Streak] = {}
    last_measured_at: str | None = None
    # Those that were said to beat it, since it was last surely on the front.
    reported_rivals: list[str] = []
    # While it is beaten by what may be jitter: where it and its rivals stood before that.
    pending_defeat: dict[str, Measurement] | None = None

    def after_shipping(self, baseline: Baseline | None) -> "WatchState":
        return WatchState(pending_changes=self.pending_changes, baseline=baseline)
