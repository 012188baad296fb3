"""The night watch on made-up nights: its false alarms, how soon it finds a fall, and webhooks under random kills.

Name any of `alarms`, `falls`, `leads` and `kills` to run only those.
"""

import math
import random
import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial

from benchmarks.measuring import header, row
from tests.announcing import Announcing
from tests.nights import Suite, Watch, has_false_alarm, nights_to_find
from tests.receiver import Receiver
from tests.stack import Stack

RUNS = 100
CLOSE_RIVAL = {"shipped": (0.8, 2), "rival": (0.795, 1)}
# In each, the shipped candidate is truly on the front.
UNCHANGED = {
    "a twin, 200 cases": ({"shipped": (0.8, 2), "rival": (0.8, 2)}, Suite(cases=200)),
    "a cheaper rival half a point behind, 500 cases": (CLOSE_RIVAL, Suite(cases=500)),
    "four rivals at the edge of the front, 200 cases": (
        {"shipped": (0.8, 2), "near": (0.795, 1), "behind": (0.73, 1.5), "ahead": (0.87, 4), "dear": (0.8, 5)},
        Suite(cases=200),
    ),
    "the close rival, 10 cases": (CLOSE_RIVAL, Suite(cases=10)),
    "the close rival, only the means of 1,000 cases": (CLOSE_RIVAL, Suite(cases=1000, by_case=False)),
}
SUITES = {
    "1,000 cases, all noisy": Suite(cases=1000),
    "1,000 cases, a fifth noisy": Suite(cases=1000, shared=0.8),
    "200 cases, a fifth noisy": Suite(cases=200, shared=0.8),
}


def over_seeds(function, suite, runs=RUNS):
    with ProcessPoolExecutor(2) as processes:
        return list(processes.map(function, [replace(suite, seed=seed) for seed in range(runs)]))


def alarms():
    header("90 nights with nothing changed", f"runs with any alarm, of {RUNS}")
    for name, (models, suite) in UNCHANGED.items():
        row(name, sum(over_seeds(partial(has_false_alarm, models=models), suite)))


def falls():
    """The median, and the share of runs that find it within a month."""
    points = (2, 5, 10)
    header("nights to find a fall from 80%", *(f"of {each} points" for each in points))
    for name, suite in SUITES.items():
        cells = []
        for fall in points:
            found = over_seeds(partial(nights_to_find, fall=fall / 100, most=30), suite, runs=40)
            median = statistics.median_low(night or math.inf for night in found)
            within = sum(map(bool, found)) / len(found)
            cells.append(f"{'over 30' if median == math.inf else median} ({within:.0%})")
        row(name, *cells)


def is_lead_found(suite):
    return "shipped_beaten" in Watch().night(suite.run({"shipped": (0.8, 2), "rival": (0.85, 1.5)}))


def leads():
    header("a cheaper rival, 5 points ahead", "told on the first night")
    for name, suite in SUITES.items():
        row(name, f"{sum(over_seeds(is_lead_found, suite)) / RUNS:.0%}")


def kills(count=30):
    chance = random.Random(0)
    with Stack(webhook_hosts="127.0.0.1", precompile=False) as stack, Receiver() as receiver:
        work, victims = Announcing(stack.start().client, receiver), []
        for _ in range(count):
            work.send()
            time.sleep(chance.uniform(0, 0.5))
            victims.append(chance.choice(["short", "long", "scheduler", "redis"]))
            stack.kill(victims[-1])
            stack.start(victims[-1])
        events = work.audit(600)
        print(f"\nUnder {count} kills ({', '.join(f'{victims.count(each)} {each}' for each in sorted(set(victims)))}),")
        print(f"all {events} events arrived, in {receiver.attempts.total()} attempts, and none was invented.")


if __name__ == "__main__":
    for part in (alarms, falls, leads, kills):
        if part.__name__ in sys.argv or not sys.argv[1:]:
            part()
