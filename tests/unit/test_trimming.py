"""The lazy queue against dropping one point and measuring all the others again."""

import math
from fractions import Fraction

import numpy as np

from paretoq_engine.solvers import trimming
from paretoq_engine.solvers.context import SolverContext
from paretoq_engine.solvers.dominance.points import points_of
from tests import oracles
from tests.unit.tool_inputs import seeded


def random_front(rng, most):
    """Distinct points with one sum, none of which dominates another, and what to keep of them."""
    width = rng.randint(2, 4)
    heads = {tuple(rng.randrange(20) for _ in range(width - 1)) for _ in range(rng.randint(3, most))}
    points = [(*head, 60 - sum(head)) for head in sorted(heads)]
    rows = rng.sample(range(100), len(points))
    bests = [set(rng.choices(range(len(points)), k=rng.randint(1, 3))) for _ in range(rng.randint(0, 2))]
    return points, rows, rng.randint(0, len(points)), bests


def naive(measure, points, rows, keep, bests):
    left, gone = list(range(len(points))), []
    while len(left) > keep and (free := [at for at in left if all(each & set(left) - {at} for each in bests)]):
        worth = dict(zip(left, measure([points[at] for at in left]), strict=True))
        gone.append(min(free, key=lambda at: (worth[at], -rows[at])))
        left.remove(gone[-1])
    return gone


def test_by_contribution():
    for rng in seeded(40):
        points, *choice = random_front(rng, 24 if rng.random() < 0.2 else 9)
        reference = (*[18] * (len(points[0]) - 1), 61)
        worth = trimming.Contribution(np.maximum(np.array(reference) - points, 0).T / 61, np.zeros(len(reference)))
        expected = naive(lambda left, reference=reference: oracles.contributions(left, reference), points, *choice)
        assert trimming.trim(worth, *choice, lambda _: None) == expected, points


def test_by_crowding():
    for rng in seeded(100):
        points, *choice = random_front(rng, 20)

        def distances(left):
            total = dict.fromkeys(left, 0)
            for d in range(len(left[0])):
                line = [point for _, point in sorted((point[d], point) for point in left)]
                for at, point in enumerate(line):
                    total[point] += (
                        Fraction(line[at + 1][d] - line[at - 1][d], 60) if 0 < at < len(line) - 1 else math.inf
                    )
            return list(total.values())

        columns = list(np.array(points, float).T)
        worth = trimming.CrowdingDistance(
            list(points_of(columns, SolverContext()).grid), [column / 60 for column in columns]
        )
        assert trimming.trim(worth, *choice, lambda _: None) == naive(distances, points, *choice), points
