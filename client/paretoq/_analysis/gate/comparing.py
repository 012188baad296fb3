"""One baseline against one challenger. Losses are positive here, whatever a criterion's direction."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import ROUND_CEILING, Context
from fractions import Fraction
from statistics import NormalDist
from typing import Any, Literal, NamedTuple

import numpy as np

from paretoq._analysis.gate.matching import Pair
from paretoq._analysis.judging import judge_cases
from paretoq._analysis.problems import Problem
from paretoq._analysis.running import Runner
from paretoq._display.verdicts import assumptions
from paretoq_engine.exact.numbers import nearest_double
from paretoq_tables.shaping.cases import CaseResults, Measure
from paretoq_tables.shaping.pairs import paired_cases
from paretoq_tables.shaping.reducing import figures_of
from paretoq_tables.shaping.spreads import spread_of

Verdict = Literal["no_worse", "worse", "undecided"]
Basis = Literal["cases", "spreads", "exact"]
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


@dataclass(frozen=True)
class Comparison:
    pair: Pair
    basis: Basis
    criteria: list[dict[str, Any]]
    # The criteria that were taken to have no noise, and all that was assumed in words.
    constant: Sequence[str] = ()
    assumed: Sequence[str] = ()
    is_clustered: bool = False

    @property
    def verdict(self) -> Verdict:
        return overall([each["verdict"] for each in self.criteria])


def overall(verdicts: Sequence[Verdict]) -> Verdict:
    if "worse" in verdicts:
        return "worse"
    return "undecided" if "undecided" in verdicts else "no_worse"


@dataclass(frozen=True)
class Gate:
    """`problem` is the baseline's. Each of `pair_count` comparisons takes its share of the risk."""

    problem: Problem
    allowances: Sequence[Allowance]
    confidence: float
    pair_count: int
    runner: Runner

    def compare(self, pair: Pair) -> Comparison:
        if pair.baseline.rows.cases is not None:
            cases = paired_cases(pair.baseline, pair.challenger, self.problem.how)
            if cases.cases is not None or len(cases.owners) > 2 or self._is_measured(cases):
                return self._by_case(pair, cases)
        estimates = [self._of_summaries(pair, at) for at in range(len(self.allowances))]
        basis: Basis = "spreads" if any(each.change for each in estimates) else "exact"
        return Comparison(pair, basis, [self._entry(at, each) for at, each in enumerate(estimates)])

    @staticmethod
    def _is_measured(cases: CaseResults) -> bool:
        return any(measure.is_measured for measure in cases.measures.values())

    def _by_case(self, pair: Pair, cases: CaseResults) -> Comparison:
        # Only one end of each interval can mislead. An allowance that is a share rests on the baseline's interval too.
        ends_that_matter = 2 if any(each.is_share for each in self.allowances) else 1
        share = 2 / ends_that_matter / self.pair_count
        ids = ["baseline", "challenger"]
        output = judge_cases(self.runner, self.problem, cases, ids, self.confidence, share, baseline=ids[0])
        old, new = output["candidates"]
        criteria = []
        for at, (name, measure) in enumerate(cases.measures.items()):
            figures = figures_of(cases, measure)
            before = figures[0]
            after = figures[1]
            estimate = Estimate(before, after)
            if name[:200] not in output["constant"]:
                missing = 0 if self.problem.how.missing else sum(cases.left_out.get(name, {}).values())
                change = _ends(new["differences"][at])
                baseline = _ends(old["intervals"][at])
                estimate = Estimate(before, after, change, baseline, new["count"], missing, new["largest_unseen"][at])
            criteria.append(self._entry(at, estimate) | _flips(cases, measure, self.problem.signs[at]))
        return Comparison(pair, "cases", criteria, output["constant"], list(assumptions(output)), output["clustered"])

    def _of_summaries(self, pair: Pair, at: int) -> Estimate:
        """A spread of any kind is at least the standard error, so taking it for that is safe."""
        before, after = _values(pair, at)
        how = self.problem.how
        spreads = [spread_of(*side, at, how) for side in (pair.baseline, pair.challenger)]
        if spreads == [None, None] or "exact" in how.assume:
            return Estimate(before, after)
        old, new = (math.inf if spread is None else spread for spread in spreads)
        level = (1 - self.confidence) / (2 * len(self.allowances) * self.pair_count)
        deviations = NormalDist().inv_cdf(1 - level)
        margin = deviations * math.hypot(old, new)
        change = nearest_double(after - before)
        value = nearest_double(before)
        return Estimate(
            before, after, (change - margin, change + margin), (value - deviations * old, value + deviations * old)
        )

    def _entry(self, at: int, estimate: Estimate) -> dict[str, Any]:
        sign = self.problem.signs[at]
        allowance = self.allowances[at]
        loss = sign * (estimate.after - estimate.before)
        allowed = allowance.size * (abs(estimate.before) if allowance.is_share else 1)
        entry: dict[str, Any] = {
            "name": self.problem.rows.names[at],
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
        least_loss, most_loss = sorted(sign * end for end in estimate.change)
        low, high = estimate.baseline
        is_scaled = allowance.is_share and allowance.size > 0
        least_size, most_size = (max(0, low, -high), max(-low, high)) if is_scaled else (1, 1)
        if most_loss <= float(allowance.size) * least_size or least_loss > float(allowance.size) * most_size:
            return entry
        margin = most_loss - loss if loss < allowed else loss - least_loss
        return entry | {
            "verdict": "undecided",
            "more_cases": _more_cases(estimate, float(margin), abs(float(allowed - loss))),
            "least_epsilon": self._least_epsilon(at, most_loss, least_size if is_scaled else None),
        }

    def _least_epsilon(self, at: int, most_loss: float, least_size: float | None) -> float | str | None:
        """Rounded up, and in the form in which it was given. None if no epsilon that is allowed would pass."""
        scale = self.problem.scale(at)
        if not math.isfinite(most_loss) or least_size == 0 or (scale and most_loss >= scale[1] - scale[0]):
            return None
        upwards = Context(prec=3, rounding=ROUND_CEILING)
        if least_size is None:
            return float(upwards.create_decimal_from_float(most_loss))
        return f"{upwards.create_decimal_from_float(100 * most_loss / least_size):f}%"


def _values(pair: Pair, at: int) -> tuple[Fraction, Fraction]:
    before, after = (rows.columns[at].exact(position) for rows, position in (pair.baseline, pair.challenger))
    return before, after


def _ends(interval: Sequence[float | None]) -> Ends:
    low, high = interval
    return -math.inf if low is None else low, math.inf if high is None else high


def _more_cases(estimate: Estimate, margin: float, gap: float) -> int | None:
    """If the estimates are the true values. A margin shrinks with the root of the cases."""
    if estimate.cases is None or estimate.missing or not gap > _HOPELESS * margin:
        return None
    growth = max((margin / gap) ** 2 - 1, 0.1)
    return int(float(f"{math.ceil(estimate.cases * growth):.2g}"))


def _flips(cases: CaseResults, measure: Measure, sign: int) -> dict[str, Any]:
    """For a criterion that is pass or fail: the cases that went one way for the baseline, and now go the other."""
    values = measure.column.doubles[measure.present]
    if cases.cases is None or not np.isin(values, (0, 1)).all():
        return {}
    width = int(cases.cases.max()) + 1
    cells = cases.owners[measure.present] * width + cases.cases[measure.present]
    with np.errstate(invalid="ignore"):
        means = np.bincount(cells, values, 2 * width) / np.bincount(cells, minlength=2 * width)
    losses = sign * (means[width:] - means[:width])
    return {"flipped": {"worse": list(_names(cases, losses > 0)), "better": list(_names(cases, losses < 0))}}


def _names(cases: CaseResults, chosen: np.ndarray[Any, Any]) -> Iterator[str]:
    assert cases.cases is not None
    numbers, firsts = np.unique(cases.cases, return_index=True)
    codes, texts = cases.labels.get("title", cases.labels["case"])
    is_numbered_anew = len(numbers) > len(cases.labels["case"].texts)
    for row in np.sort(firsts[chosen[numbers]]).tolist():
        cluster = cases.labels["cluster"] if is_numbered_anew else None
        yield texts[codes[row]] if cluster is None else f"{cluster.texts[cluster.codes[row]]}/{texts[codes[row]]}"
