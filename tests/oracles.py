"""Each tool's definition by brute force, in fractions. Nothing here comes from the product.

Most functions take points: rows as tuples of exact values, with maximised criteria negated so that lower is better.
"""

import math
from fractions import Fraction
from itertools import combinations, pairwise, product


def value(cell):
    return Fraction(repr(cell) if isinstance(cell, float) else cell)


def signs(criteria):
    return [-1 if criterion["direction"] == "maximize" else 1 for criterion in criteria]


def points(criteria, rows):
    return [tuple(sign * value(cell) for sign, cell in zip(signs(criteria), row, strict=True)) for row in rows]


def dominates(a, b, epsilon=None):
    """An epsilon that is text is a share of b's value."""
    steps = zip(b, epsilon or [0] * len(a), strict=True)
    gaps = list(zip(a, b, (Fraction(e) * abs(y) if isinstance(e, str) else e for y, e in steps), strict=True))
    return all(x <= y + e for x, y, e in gaps) and any(x < y - e for x, y, e in gaps)


def relation(a, b, epsilon=None):
    if dominates(a, b, epsilon):
        return "dominates"
    if dominates(b, a, epsilon):
        return "dominated_by"
    alike = all(abs(x - y) <= e for x, y, e in zip(a, b, epsilon or [0] * len(a), strict=True))
    return "equal" if alike else "incomparable"


def front(points):
    return [at for at, point in enumerate(points) if not any(dominates(other, point) for other in points)]


def front_output(points, epsilon=None):
    """The output of pareto-front-find."""
    kept = front(points) if epsilon is None else thinned(points, epsilon)
    witnesses = range(len(points)) if epsilon is None else kept
    excluded = [
        {
            "index": at,
            "dominated_by": min(
                other
                for other in witnesses
                if dominates(points[other], point) or dominates(points[other], point, epsilon)
            ),
        }
        for at, point in enumerate(points)
        if at not in kept
    ]
    return {"nondominated_indices": kept, "excluded": excluded}


def thinned(points, epsilon):
    undecided, kept = front(points), []
    while undecided:
        keep = [b for b in undecided if not any(dominates(points[a], points[b], epsilon) for a in undecided)]
        if not keep:
            scaled = normalized(points)
            fittest = max(undecided, key=lambda at: sum(scaled[at]))
            keep = [at for at in undecided if points[at] == points[fittest]]
        kept += keep
        undecided = [
            b for b in undecided if b not in keep and not any(dominates(points[a], points[b], epsilon) for a in keep)
        ]
    return sorted(kept)


def normalized(points):
    ends = [(min(column), max(column)) for column in zip(*points, strict=True)]
    return [
        [
            (high - x) / (high - low) if high > low else Fraction(1, 2)
            for x, (low, high) in zip(point, ends, strict=True)
        ]
        for point in points
    ]


def fronts(points):
    left, peeled = list(range(len(points))), []
    while left:
        peeled.append([left[at] for at in front([points[row] for row in left])])
        left = [row for row in left if row not in peeled[-1]]
    return peeled


def crowding_of_front(points):
    """One distance for each of a front's rows."""
    distinct = set(points)
    distance = dict.fromkeys(distinct, math.inf if len(distinct) <= 2 else Fraction(0))
    for d in range(len(points[0])):
        line = [point for _, point in sorted((point[d], point) for point in distinct)]
        if span := line[-1][d] - line[0][d]:
            distance[line[0]] = distance[line[-1]] = math.inf
            for at in range(1, len(line) - 1):
                distance[line[at]] += (line[at + 1][d] - line[at - 1][d]) / span
    return [distance.pop(point, Fraction(0)) for point in points]


def crowding(points):
    distances = {}
    for rows in fronts(points):
        distances.update(zip(rows, crowding_of_front([points[row] for row in rows]), strict=True))
    return [distances[row] for row in range(len(points))]


def survivors(points, count):
    distances = crowding(points)
    return [row for rows in fronts(points) for row in sorted(rows, key=lambda row: -distances[row])][:count]


def automatic_reference(points, margin=Fraction(1, 10)):
    return tuple(
        max(column) + margin * (max(column) - min(column) or max(abs(column[0]), 1))
        for column in zip(*points, strict=True)
    )


def outside(points, reference):
    return [at for at, point in enumerate(points) if any(x >= r for x, r in zip(point, reference, strict=True))]


def hypervolume(points, reference):
    """In whole numbers of one small unit, which are much quicker than fractions."""
    units = math.lcm(*(Fraction(x).denominator for point in [*points, reference] for x in point))
    *whole_points, whole_reference = [tuple(int(Fraction(x) * units) for x in point) for point in [*points, reference]]
    return Fraction(_volume_by_slabs(whole_points, whole_reference), units ** len(reference))


def _volume_by_slabs(points, reference):
    """Cuts the space into slabs along the last criterion, and each slab likewise."""
    inside = {point for point in points if all(x < r for x, r in zip(point, reference, strict=True))}
    if not inside:
        return 0
    if len(reference) == 1:
        return reference[0] - min(inside)[0]
    cuts = [*sorted({point[-1] for point in inside}), reference[-1]]
    return sum(
        (high - low) * _volume_by_slabs([point[:-1] for point in inside if point[-1] <= low], reference[:-1])
        for low, high in pairwise(cuts)
    )


def hypervolume_by_subsets(points, reference):
    """For a few points inside the reference, in more criteria than slabs can manage."""
    return sum(
        (-1) ** (size + 1) * math.prod(r - max(column) for r, *column in zip(reference, *subset, strict=True))
        for size in range(1, len(points) + 1)
        for subset in combinations(points, size)
    )


def contributions(points, reference):
    whole = hypervolume(points, reference)
    return [whole - hypervolume(points[:at] + points[at + 1 :], reference) for at in range(len(points))]


def best_subset_volume(points, reference, count):
    return max(hypervolume(subset, reference) for subset in combinations(points, count))


def greedy_subset(points, reference, count):
    chosen = []
    for _ in range(count):
        left = [at for at in range(len(points)) if at not in chosen]
        chosen.append(max(left, key=lambda at: hypervolume([points[row] for row in (*chosen, at)], reference)))
    return sorted(chosen)


def igd_plus(points, target):
    squares = [
        min(sum(max(x - t, 0) ** 2 for x, t in zip(point, goal, strict=True)) for point in points) for goal in target
    ]
    return sum(map(root, squares)) / len(target)


def additive_epsilon(points, target):
    return max(min(max(x - t for x, t in zip(point, goal, strict=True)) for point in points) for goal in target)


def coverage(points, others):
    return Fraction(sum(any(a == b or dominates(a, b) for a in points) for b in others), len(others))


def root(square):
    """A square root to 60 significant digits or more."""
    square = Fraction(square)
    return Fraction(math.isqrt(square.numerator * square.denominator * 10**120), square.denominator * 10**60)


def knapsack(weights, values, capacity):
    """Tries every set. Python orders tuples as the tie-break does, a prefix first."""
    sets = [
        (-sum(values[at] for at in chosen), chosen)
        for size in range(len(weights) + 1)
        for chosen in combinations(range(len(weights)), size)
        if sum(weights[at] for at in chosen) <= capacity
    ]
    return _knapsack_output(weights, values, min(sets)[1])


def knapsack_by_weight(weights, values, capacity):
    """The same answer for more items: from the last item back, the best set of each total weight."""
    best = {0: (0, ())}
    for at in reversed(range(len(weights))):
        for weight, (loss, chosen) in list(best.items()):
            if (total := weight + weights[at]) <= capacity:
                grown = (loss - values[at], (at, *chosen))
                best[total] = min(grown, best.get(total, grown))
    return _knapsack_output(weights, values, min(best.values())[1])


def _knapsack_output(weights, values, chosen):
    return {
        "optimum_value": sum(values[at] for at in chosen),
        "total_weight": sum(weights[at] for at in chosen),
        "selected_indices": list(chosen),
    }


def objectives(runs, price):
    def mean(numbers):
        return sum(numbers, Fraction(0)) / len(runs)

    scores = [value(run["quality_score"]) for run in runs]
    return {
        "accuracy": mean(int(run["success"]) for run in runs),
        "latency": mean(value(run["duration_ms"]) for run in runs) / 1000,
        "cost": mean(value(run["prompt_tokens"]) + value(run["completion_tokens"]) for run in runs)
        * value(price)
        / 1000,
        "robustness": max(Fraction(0), 1 - root(mean((score - mean(scores)) ** 2 for score in scores))),
    }


def aggregate(cells, how):
    numbers = sorted(map(value, cells))
    plain = {"mean": sum(numbers) / len(numbers), "sum": sum(numbers), "min": numbers[0], "max": numbers[-1]}
    if how in plain:
        return plain[how]
    place = Fraction("50" if how == "median" else how[1:]) / 100 * (len(numbers) - 1)
    below, above = numbers[math.floor(place)], numbers[math.ceil(place)]
    return below + (above - below) * (place % 1)


def knapsack_choice(groups, capacity):
    """By trying every choice, with the curve."""
    nothing = (-1, {"weight": 0, "value": 0})
    options = [[nothing] * (not group.get("required", True)) + list(enumerate(group["items"])) for group in groups]
    choices = [
        (-sum(item["value"] for _, item in each), sum(item["weight"] for _, item in each), [at for at, _ in each])
        for each in product(*options)
    ]
    if not (fitting := [each for each in choices if each[1] <= capacity]):
        unknown = {"optimum_value": None, "total_weight": None, "selected": [None] * len(groups)}
        return {"feasible": False, **unknown, "least_capacity": min(each[1] for each in choices), "curve": []}
    curve = []
    for weight, loss in sorted((weight, loss) for loss, weight, _ in fitting):
        if not curve or -loss > curve[-1]["value"]:
            curve.append({"weight": weight, "value": -loss})
    loss, weight, selected = min(fitting)
    selected = [None if at < 0 else at for at in selected]
    return {"feasible": True, "optimum_value": -loss, "total_weight": weight, "selected": selected, "curve": curve}
