"""Races on tables whose results are all known beforehand, and further pools to try them on."""

import numpy as np

from paretoq_engine.measures.racing.race import Race
from paretoq_engine.tools import check
from paretoq_specs.limits import Limits
from tests.race_pools import Pool, is_right

CRITERIA = [{"name": "score", "direction": "maximize"}, {"name": "cost", "direction": "minimize"}]
EPSILON = {"score": 0.02, "cost": "10%"}


class UniformRace(Race):
    """The same rule for stopping, but every candidate runs every case until then."""

    def _end_round(self):
        before = self._levels
        super()._end_round()
        self._levels = before + (not self.is_over)


def replayed(pool, seed, has_epsilon, kind=Race):
    """Whether the answer is right, and the share of the evaluations that was saved."""
    size, count = pool.score.shape
    document = {"criteria": CRITERIA, "rows": [], "seed": seed, "epsilon": EPSILON if has_epsilon else 0}
    document["pool"] = {"candidates": list(range(size)), "cases": list(range(count))}
    request = check("evaluations-plan", "1.0.0", document, Limits()).request
    results = request.race().results
    results.values[:] = pool.score[:, request.cases], pool.cost[:, request.cases]
    results.is_run[:] = True
    race = kind(results, request.rules)
    race.next_pairs()
    assert race.is_done
    members = np.flatnonzero(race.allocation.is_member).tolist()
    return is_right(pool, members, *((0.02, 0.1) if has_epsilon else ())), 1 - race.evaluations / (size * count)


def _rising_scores(random, size, count):
    return 1.0 * (random.random((size, count)) < np.linspace(0.2, 0.9, size)[:, None])


def _long_tails(random, size, count):
    """Log-normal costs with a sigma of 1.5, at prices that rise a little with the score."""
    prices = 1.03 ** np.arange(size)
    return Pool(_rising_scores(random, size, count), prices[:, None] * random.lognormal(0, 1.5, (size, count)))


def _power_law(random, size, count):
    """Pareto costs with an index of 2.1, at prices that rise a little with the score."""
    prices = 1.03 ** np.arange(size)
    return Pool(_rising_scores(random, size, count), prices[:, None] * (1 + random.pareto(2.1, (size, count))))


def _near_perfect(random, size, count):
    """Each fails on up to 3% of the cases, and has a list price."""
    failing = random.uniform(0, 0.03, size)
    prices = np.repeat(2.0 + np.arange(size)[:, None], count, axis=1)
    return Pool(1.0 * (random.random((size, count)) > failing[:, None]), prices)


def _look_alikes(random, size, count):
    """All give the same result on 97% of the cases, at rising prices."""
    usual = random.random(count) < 0.7
    differs = random.random((size, count)) < 0.03
    prices = 1.3 ** np.arange(size)
    return Pool(1.0 * (usual ^ differs), prices[:, None] * random.lognormal(0, 0.3, (size, count)))


def _runaways(random, size, count, every=2):
    """Every second is better and looks cheaper too, but runs away to 100 times the cost on 1% of the cases."""
    is_better = np.arange(size) % every == 0
    score = random.random((size, count)) < np.where(is_better, 0.8, 0.5)[:, None]
    cost = np.where(is_better, 1, 1.6)[:, None] * random.lognormal(0, 0.3, (size, count))
    cost[is_better[:, None] & (random.random((size, count)) < 0.01)] *= 100
    return Pool(1.0 * score, cost)


AWKWARD = {
    "log-normal costs": _long_tails,
    "Pareto costs": _power_law,
    "near-perfect scores": _near_perfect,
    "look-alikes": _look_alikes,
    "runaway costs": _runaways,
}
# It breaks the assumption that the candidates are alike in their tails.
LONE_RUNAWAY = "runaway costs in one candidate alone"


def awkward(kind, seed, size, count=2000):
    random = np.random.default_rng([seed, size])
    if kind == LONE_RUNAWAY:
        return _runaways(random, size, count, every=size)
    return AWKWARD[kind](random, size, count)
