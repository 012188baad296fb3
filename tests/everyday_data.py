"""Made-up evaluations with the faults of everyday data, put to `front` and `check` as a user would.

In each, "new" looks as good as "old" or better on most samples, and is not. The reader is part of what is tried, so an
answer may also be a refusal.
"""

from collections import Counter
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

import paretoq
from tests.simulation import quantile

NAMES = ("old", "new")
FAMILY_SIZE = 10


class Trial(NamedTuple):
    """`advantage` is how much better "old" truly is, on the table's one criterion."""

    table: pd.DataFrame
    options: dict
    advantage: float


def by_case(**columns):
    """Each column has a row of values for each of the two, or one row for both."""
    count = np.shape(next(iter(columns.values())))[-1]
    spread = {name: np.broadcast_to(values, (2, count)).ravel() for name, values in columns.items()}
    return pd.DataFrame({"model": np.repeat(NAMES, count), "case": np.tile(range(count), 2), **spread})


def timed_out(random, are_dropped):
    """The hardest fifth of the cases time out for "new", which is five points worse."""
    difficulty = random.normal(size=300)
    luck = (random.normal(size=(2, 300)) + difficulty) / 2**0.5
    solved = (luck < quantile([[0.6], [0.55]])).astype(float)
    solved[1, luck[1] > quantile(0.8)] = np.nan
    table = by_case(solved=solved)
    return Trial(table.dropna() if are_dropped else table, {"maximize": "solved", "case": "case"}, 0.05)


def rare_zeros(random):
    """A point ahead on most cases, and 0 on one in fifty."""
    scores = np.array([[0.89], [0.9]]) + 0.01 * random.normal(size=(2, 50))
    scores[1, random.random(50) < 0.02] = 0
    return Trial(by_case(score=scores), {"maximize": "score", "case": "case"}, 0.89 - 0.9 * 0.98)


def epochs(random):
    """Tied. Each case is run five times with nearly the same result, and only its id's values show that."""
    luck = random.normal(size=(2, 60)).repeat(5, axis=1) + 0.2 * random.normal(size=(2, 300))
    table = by_case(solved=(luck < 0.3) * 1, ref=[f"r{at // 5:03}" for at in range(300)], epoch=np.arange(300) % 5)
    return Trial(table.drop(columns="case"), {"maximize": "solved"}, 0)


def in_families(random, count, rates, own_share):
    """Each family suits one of the two better. That makes up `own_share` of a result's variance."""
    cases = count * FAMILY_SIZE
    suited = random.normal(size=(2, count)).repeat(FAMILY_SIZE, axis=1)
    noise = (random.normal(size=(2, cases)) + random.normal(size=cases)) / 2**0.5
    luck = own_share**0.5 * suited + (1 - own_share) ** 0.5 * noise
    family = [f"f{at // FAMILY_SIZE}" for at in range(cases)]
    return by_case(solved=(luck < quantile(np.array(rates)[:, None])) * 1, family=family)


def families(random):
    return Trial(in_families(random, 30, [0.6, 0.6], 0.5), {"maximize": "solved", "case": "case"}, 0)


def rare_retries(random, cap=None):
    """A lower flat price, which is paid five times over on 3% of cases."""
    costs = np.array([[2.0], [1.9]]) * np.ones(50)
    costs[1, random.random(50) < 0.03] *= 5
    return Trial(by_case(cost=costs), _on_cost(cap), 1.9 * (1 + 0.03 * 4) - 2)


def rare_costs(random, cap=None):
    """Half the usual cost, and a hundred times that on one case in seventy."""
    costs = np.array([[2], [1]]) * random.uniform(0.8, 1.2, size=(2, 50))
    costs[1, random.random(50) < 1 / 70] *= 100
    return Trial(by_case(cost=costs), _on_cost(cap), 1 + 99 / 70 - 2)


def _on_cost(cap):
    return {"minimize": "cost", "case": "case"} | ({"cap": {"cost": cap}} if cap else {})


SAFE = {
    "timed-out cases, left empty": partial(timed_out, are_dropped=False),
    "timed-out cases, dropped": partial(timed_out, are_dropped=True),
    "a score that is 0 on 2% of 50 cases": rare_zeros,
    "five epochs, and no `--case`": epochs,
    "30 families, and no `--cluster`": families,
    "a flat price with rare retries, with `--cap`": partial(rare_retries, cap=10),
    "rare costs of 100 times, with `--cap`": partial(rare_costs, cap=120),
}
UNCAPPED = {"the flat price, with no cap": rare_retries, "the rare costs, with no cap": rare_costs}


def on_the_front(trial):
    """Whether `front` is "wrong", "right" or "undecided"."""
    result = paretoq.front(trial.table, candidate="model", confidence=0.95, **trial.options)
    said = {each["id"]: each["verdict"] for each in result.candidates}
    true = {"old": "on_front", "new": "beaten" if trial.advantage else "on_front"}
    decided = [said[name] == true[name] for name in NAMES if said[name] != "undecided"]
    return "undecided" if not decided else "right" if all(decided) else "wrong"


def at_the_gate(trial):
    """The same for `check`, with no loss allowed. On a tie, "worse" is wrong."""
    result = paretoq.check(trial.table, baseline="old", challenger="new", candidate="model", **trial.options)
    if result.verdict == "undecided":
        return "undecided"
    return "right" if (result.verdict == "worse") == (trial.advantage > 0) else "wrong"


def outcomes(draw, ask, seeds):
    """The share of each outcome, "refused" among them."""
    counts = Counter()
    for seed in seeds:
        try:
            counts[ask(draw(np.random.default_rng(seed)))] += 1
        except paretoq.InvalidInput:
            counts["refused"] += 1
    return {outcome: counts[outcome] / len(seeds) for outcome in ("wrong", "refused", "undecided", "right")}


def twelve_clusters(random):
    """A gap of 18 points, which a t test on the clusters' means finds in about 93% of runs."""
    options = {"maximize": "solved", "case": "case", "cluster": "family"}
    return Trial(in_families(random, 12, [0.68, 0.5], 0.01), options, 0.18)


def by_t_test(trial):
    """Two-sided at 95%, on the differences of twelve clusters' means."""
    means = trial.table.pivot_table("solved", "family", "model")
    gaps = means["old"] - means["new"]
    return "right" if gaps.mean() > 2.201 * gaps.sem() else "undecided"
