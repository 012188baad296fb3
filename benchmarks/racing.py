"""What a race saves, how often it is wrong, and what its planning costs.

Name any of `pools`, `awkward`, `public` and `planning` to run only those. `public` needs PARETOQ_PUBLIC_DATA.
"""

import csv
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path

import numpy as np

import paretoq
from benchmarks.measuring import header, row, timed
from tests import race_pools, racing

# Apart from those of the tests, and from those that the method was tuned on.
SEEDS = range(1000, 1200)
HEADINGS = ["saved", "wrong", "saved with epsilon", "wrong with epsilon"]


def outcome(make_pool, has_epsilon, kind, seed):
    return racing.replayed(make_pool(seed), seed, has_epsilon, kind)


def figures(make_pool, kind=racing.Race):
    """The mean saving and the number of wrong answers, without an epsilon and with one."""
    found = []
    with ProcessPoolExecutor() as processes:
        for has_epsilon in (False, True):
            outcomes = processes.map(partial(outcome, make_pool, has_epsilon, kind), SEEDS, chunksize=10)
            are_right, savings = zip(*outcomes, strict=True)
            found += [f"{np.mean(savings):.1%}", are_right.count(False)]
    return found


def pools():
    header("50 x 2,000", *HEADINGS)
    for kind in race_pools.KINDS:
        row(kind, *figures(partial(race_pools.make, kind)))


def awkward():
    header("2,000 cases", "candidates", *HEADINGS)
    for kind in racing.AWKWARD:
        for size in (2, 10):
            row(kind, size, *figures(partial(racing.awkward, kind, size=size)))
    row(racing.LONE_RUNAWAY, 10, *figures(partial(racing.awkward, racing.LONE_RUNAWAY, size=10)))


@cache
def _agents():
    with (Path(os.environ["PARETOQ_PUBLIC_DATA"]) / "evals/openhands_complete.csv").open() as file:
        rows = sorted(csv.DictReader(file), key=lambda each: (each["model"], each["case"]))
    size = len({each["model"] for each in rows})
    columns = [np.array([float(each[name]) for each in rows]) for name in ("resolved", "cost")]
    return race_pools.Pool(*(column.reshape(size, -1) for column in columns))


def agents(_seed):
    return _agents()


def public():
    header("12 agents x 1,051 cases", *HEADINGS)
    row("a race", *figures(agents))
    row("all on every case, until the same rule stops", *figures(agents, racing.UniformRace))


def timed_race(size, count, seed):
    """The function only looks its result up, and that is counted as planning too."""
    pool = race_pools.make("models", seed, size, count)
    scores = pool.score.tolist()
    costs = pool.cost.tolist()

    def evaluate(candidate, case):
        return {"score": scores[candidate][case], "cost": costs[candidate][case]}

    race = partial(paretoq.race, evaluate, range(size), range(count), maximize="score", minimize="cost", seed=seed)
    seconds, result = timed(race)
    return seconds, result.evaluations


def planning():
    timed_race(5, 100, 0)
    header("candidates x cases", "evaluations", "seconds", "µs an evaluation")
    for size, count in ((50, 2000), (100, 10_000)):
        seconds, evaluations = np.mean([timed_race(size, count, seed) for seed in SEEDS[:5]], axis=0)
        row(f"{size} x {count:,}", f"{evaluations:,.0f}", float(seconds), float(seconds / evaluations * 1e6))


if __name__ == "__main__":
    for part in (pools, awkward, public, planning):
        if part.__name__ in sys.argv or not sys.argv[1:]:
            part()
