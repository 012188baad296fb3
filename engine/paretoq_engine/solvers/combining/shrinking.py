"""Each candidate's mean in each group, drawn toward its mean on all cases, so that a route does not chase noise.

What is drawn in is how much better than usual a candidate does in a group, beside the others. A group of n cases keeps
n / (n + prior) of that. The prior is an empirical Bayes estimate, from an analysis of variance over all candidates.
"""

from fractions import Fraction

import numpy as np

from paretoq_engine.solvers.combining.goals import Numbers
from paretoq_engine.solvers.context import Doubles, Ints


def squared_deviations(values: Doubles) -> Doubles:
    """From values by criterion, candidate and case. By criterion: the squared distances from each case's mean."""
    deviations = values - values.mean(axis=1, keepdims=True)
    return np.asarray((deviations * deviations).sum(axis=(1, 2)))


def prior_cases(sums: Doubles, counts: Ints, squares: float) -> int | None:
    """`sums` is by group and candidate. None if the groups differ no more than noise would make them."""
    groups, size = sums.shape
    cases = int(counts.sum())
    if size == 1 or groups in (1, cases):
        return None
    deviations = sums - sums.mean(axis=1, keepdims=True)
    by_groups = float((deviations * deviations / counts[:, None]).sum())
    by_whole = float((deviations.sum(axis=0) ** 2).sum()) / cases
    between = (by_groups - by_whole) / (groups - 1)
    within = max(squares - by_groups, 0) / (cases - groups)
    if between <= within:
        return None
    usual_count = (cases - float((counts * counts).sum()) / cases) / (groups - 1)
    return round(float(usual_count * within / (between - within)))


def shrunk_parts(sums: Numbers, counts: Ints, prior: int | None) -> Numbers:
    """What each group adds to each candidate's mean. A candidate's parts still add up to its plain mean."""
    sizes = counts[:, None]
    if sums.dtype == object:
        sizes = sizes.astype(object) * Fraction(1)
    weights = sizes / sizes.sum()
    means = sums.sum(axis=0) / sizes.sum()
    if prior is None:
        return np.asarray(weights * means)
    unusual = sums / sizes - means
    unusual -= unusual.sum(axis=1, keepdims=True) / len(means)  # a group that is hard for all favours nobody
    kept = unusual * (sizes / (sizes + prior))
    return np.asarray(weights * (means + kept - (weights * kept).sum(axis=0)))
