"""The best policy of each kind by brute force, in fractions. A mean is a tuple with a value for each criterion."""

from fractions import Fraction
from itertools import combinations, permutations, product


def mean_of(results):
    return tuple(sum(column) / Fraction(len(results)) for column in zip(*results, strict=True))


def blend(weights, means):
    return tuple(
        sum(weight * mean[at] for weight, mean in zip(weights, means, strict=True)) for at in range(len(means[0]))
    )


def best(means, order, signs, limits):
    """A limit is (criterion, value, side). None if no mean is within them all."""
    within = [mean for mean in means if all(side * (mean[at] - value) <= 0 for at, value, side in limits)]
    return min(within, key=lambda mean: [signs[at] * mean[at] for at in order], default=None)


def corners(means, limits):
    """Every vertex of the linear programme: n means in the shares that put them exactly at n - 1 of the limits."""
    for size in range(1, len(limits) + 2):
        for chosen, tight in product(combinations(set(means), size), combinations(limits, size - 1)):
            equations = [[1] * size + [1], *([mean[at] for mean in chosen] + [value] for at, value, _ in tight)]
            weights = _solution(equations)
            if weights and min(weights) >= 0:
                yield blend(weights, chosen)


def _solution(equations):
    rows = [list(map(Fraction, row)) for row in equations]
    for at in range(len(rows)):
        rows[at:] = sorted(rows[at:], key=lambda row: row[at] == 0)
        if rows[at][at] == 0:
            return None
        pivot = [cell / rows[at][at] for cell in rows[at]]
        rows = [[cell - row[at] * other for cell, other in zip(row, pivot, strict=True)] for row in rows]
        rows[at] = pivot
    return [row[-1] for row in rows]


def assignments(parts):
    """`parts` is by group and candidate. The mean of each way to give every group to one candidate."""
    return [blend([1] * len(parts), chosen) for chosen in product(*parts)]


def cascade_mean(steps, runs, escalates, adds_up):
    """`runs` is by candidate and case, and has a list of repeats. Every combination of repeats is played through."""
    by_case = []
    for repeats in zip(*(runs[step] for step in steps), strict=True):
        by_case.append(mean_of([_played(results, escalates, adds_up) for results in product(*repeats)]))
    return mean_of(by_case)


def _played(results, escalates, adds_up):
    called = []
    for result in results:
        called.append(result)
        if not escalates(result):
            break
    return [sum(each[at] for each in called) if adds else called[-1][at] for at, adds in enumerate(adds_up)]


def cascades(candidates):
    return [steps for length in (1, 2, 3) for steps in permutations(candidates, length)]
