"""Whether a challenger is no worse than a baseline. Losses are positive here, whatever a criterion's direction."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import ROUND_CEILING, Context
from fractions import Fraction
from typing import Any, Literal, NamedTuple

import numpy as np

from paretoq_engine.exact.columns import Ints
from paretoq_engine.exact.meanings import Range
from paretoq_engine.exact.numbers import nearest_double
from paretoq_engine.measures.trials import Measured

Verdict = Literal["no_worse", "worse", "undecided"]
Ends = tuple[float, float]

# A gap under this share of the margin would take more cases than anyone has.
_HOPELESS = 0.01


class Allowance(NamedTuple):
    """The loss allowed: an amount, or a share of the baseline's value."""

    size: Fraction
    is_share: bool = False


class Estimate(NamedTuple):
    """What is known of one criterion. With no `change`, the two values are exact."""

    before: Fraction
    after: Fraction
    # Intervals for the challenger's value less the baseline's, and for the baseline's own.
    change: Ends | None = None
    baseline: Ends = (-math.inf, math.inf)
    cases: int | None = None
    missing: int = 0
    largest_unseen: float | None = None


def overall(verdicts: Sequence[Verdict]) -> Verdict:
    if "worse" in verdicts:
        return "worse"
    return "undecided" if "undecided" in verdicts else "no_worse"


def ends_of(interval: Sequence[float | None]) -> Ends:
    low, high = interval
    return -math.inf if low is None else low, math.inf if high is None else high


@dataclass(frozen=True)
class Requirement:
    """What one criterion must meet. `scale` is what a single result can be, if that is known."""

    name: str | int
    sign: int
    allowance: Allowance
    scale: Range | None

    def judged(self, estimate: Estimate) -> dict[str, Any]:
        """An entry of candidates-check's `criteria`."""
        allowance = self.allowance
        loss = self.sign * (estimate.after - estimate.before)
        allowed = allowance.size * (abs(estimate.before) if allowance.is_share else 1)
        entry: dict[str, Any] = {
            "name": self.name,
            "baseline": nearest_double(estimate.before),
            "challenger": nearest_double(estimate.after),
            "change": nearest_double(estimate.after - estimate.before),
            "interval": estimate.change and [end if math.isfinite(end) else None for end in estimate.change],
            "allowed": nearest_double(allowed),
            "verdict": "no_worse" if loss <= allowed else "worse",
        }
        if estimate.change is None:
            return entry
        entry |= {"missing": estimate.missing, "largest_unseen": estimate.largest_unseen}
        least_loss, most_loss = sorted(self.sign * end for end in estimate.change)
        low, high = estimate.baseline
        is_scaled = allowance.is_share and allowance.size > 0
        least_size, most_size = (max(0, low, -high), max(-low, high)) if is_scaled else (1, 1)
        if most_loss <= float(allowance.size) * least_size or least_loss > float(allowance.size) * most_size:
            return entry
        margin = most_loss - loss if loss < allowed else loss - least_loss
        return entry | {
            "verdict": "undecided",
            "more_cases": _more_cases(estimate, float(margin), abs(float(allowed - loss))),
            "least_epsilon": self._least_epsilon(most_loss, least_size if is_scaled else None),
        }

    def _least_epsilon(self, most_loss: float, least_size: float | None) -> float | str | None:
        """Rounded up, and in the form in which it was given. None if no epsilon that is allowed would pass."""
        scale = self.scale
        if not math.isfinite(most_loss) or least_size == 0 or (scale and most_loss >= scale[1] - scale[0]):
            return None
        upwards = Context(prec=3, rounding=ROUND_CEILING)
        if least_size is None:
            return float(upwards.create_decimal_from_float(most_loss))
        return f"{upwards.create_decimal_from_float(100 * most_loss / least_size):f}%"


def _more_cases(estimate: Estimate, margin: float, gap: float) -> int | None:
    """If the estimates are the true values. A margin shrinks with the root of the cases."""
    if estimate.cases is None or estimate.missing or not gap > _HOPELESS * margin:
        return None
    growth = max((margin / gap) ** 2 - 1, 0.1)
    return int(float(f"{math.ceil(estimate.cases * growth):.2g}"))


def flipped_cases(criterion: Measured, baseline: int) -> dict[str, Ints] | None:
    """For a criterion that is pass or fail: the cases that went one way for the baseline, and now go the other."""
    values = criterion.column.doubles
    design = criterion.design
    if design.cases is None or not np.isin(values, (0, 1)).all():
        return None
    width = int(design.cases.max()) + 1
    cells = (design.owners != baseline) * width + design.cases
    with np.errstate(invalid="ignore"):
        means = np.bincount(cells, values, 2 * width) / np.bincount(cells, minlength=2 * width)
    losses = criterion.sign * (means[width:] - means[:width])
    return {"worse": np.flatnonzero(losses > 0), "better": np.flatnonzero(losses < 0)}
