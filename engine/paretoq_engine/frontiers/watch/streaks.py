"""A sign test over several nights, which needs few cases and assumes nothing of their results.

If nothing has changed, then of a case's results on the baseline's night and k others, the baseline's is the single best
with a chance of at most 1 / (k + 1). So ten cases that all stay worse are proof after two nights.
"""

import math
from collections import defaultdict
from statistics import fmean

from paretoq_engine.exact.numbers import exact, nearest_double
from paretoq_engine.frontiers.cases import Cases, paired_labels
from paretoq_engine.frontiers.watch.state import Streak


def extended(streak: Streak | None, baseline: Cases, tonight: Cases, name: str, sign: int) -> Streak:
    old_labels, new_labels = paired_labels(baseline, tonight)
    old = _means(baseline, name, old_labels)
    new = _means(tonight, name, new_labels)
    if not old.keys() & new.keys():  # other cases every night are as good paired in any order
        new = dict(zip(old, new.values(), strict=False))
    losses = {place: sign * (new[label] - old[label]) for place, label in enumerate(old) if label in new}
    worse = {place for place, loss in losses.items() if loss > 0}
    better = {place for place, loss in losses.items() if loss < 0}
    if streak is None:
        return Streak(length=1, always_worse=worse, ever_better=better)
    return Streak(
        length=streak.length + 1, always_worse=streak.always_worse & worse, ever_better=streak.ever_better | better
    )


def chance_of(streak: Streak) -> float:
    """At most this, for so many cases to be always worse, among those that were that or ever better."""
    hits = len(streak.always_worse)
    misses = len(streak.ever_better)
    each = 1 / (streak.length + 1)
    odds = each / (1 - each)
    # The binomial tail's terms fall by at least this factor each, so their sum is under a geometric series.
    ratio = odds * misses / (hits + 1)
    if not hits or ratio >= 1:
        return 1
    ways = math.lgamma(hits + misses + 1) - math.lgamma(hits + 1) - math.lgamma(misses + 1)
    return math.exp(ways + hits * math.log(each) + misses * math.log1p(-each)) / (1 - ratio)


def _means(cases: Cases, name: str, labels: list[object]) -> dict[object, float]:
    results = defaultdict(list)
    for label, cell in zip(labels, cases["results"][name], strict=True):
        if cell is not None:
            results[label].append(nearest_double(exact(cell)) if isinstance(cell, str) else float(cell))
    return {label: fmean(own) for label, own in results.items()}
