"""What combining buys, how true its figures are, and what a large search takes.

Name any of `public`, `alike`, `varied` and `large` to run only those. `public` needs PARETOQ_PUBLIC_DATA.
"""

import os
import resource
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import paretoq
from benchmarks.measuring import header, row, timed
from tests import combining

# Apart from those of the tests.
SEEDS = range(1000, 1200)
KINDS = ["single", "mixture", "route", "cascade"]


def public():
    path = Path(os.environ["PARETOQ_PUBLIC_DATA"]) / "evals/openhands_complete.csv"
    reading = {"candidate": "model", "case": "case", "maximize": "resolved", "minimize": "cost"}
    header("budget a case", *KINDS, "recommended")
    for budget in (0.5, 1, 1.5):
        asked = {"at_most": {"cost": budget}, "route_by": "benchmark", "escalate_if": "resolved = 0"}
        result = paretoq.combine(path, **reading, **asked)
        cells = ["{resolved:.1%} at ${cost:.2f}".format(**result.alternatives[kind]["estimate"]) for kind in KINDS]
        row(f"${budget:.2f}", *cells, result.policy["kind"])


def over_seeds(function):
    with ProcessPoolExecutor() as processes:
        return np.mean(list(processes.map(function, SEEDS, chunksize=10)), axis=0)


def among_alike(count, at_most, seed):
    result = combining.combined(combining.alike(), count, seed, at_most=at_most)
    estimates = [result.estimate, result.alternatives["route"]["estimate"]]
    return [result.policy["kind"] != "single", *(each["score"] - 0.7 for each in estimates)]


def alike():
    header("10 alike, 50 groups", "bound", "a gain is claimed", "mean error, in points", "that of the route")
    for count in (200, 1000):
        for at_most in ({"cost": 2}, {"cost": 1}):
            claimed, *errors = over_seeds(partial(among_alike, count, at_most))
            row(f"{count:,} cases", at_most["cost"], f"{claimed:.1%}", *(f"{100 * each:+.2f}" for each in errors))


def among_varied(count, seed):
    world = combining.varied(seed)
    result = combining.combined(world, count, seed, at_most={"cost": 1}, escalate_if="score = 0")
    by_kind = []
    for entry in result.alternatives.values():
        truth = world.truth(entry["policy"])
        is_inside = [low <= truth[name] <= high for name, (low, high) in entry["intervals"].items()]
        by_kind.append([entry["estimate"]["score"] - truth["score"], *is_inside])
    return by_kind


def varied():
    header("10 that differ, 5 groups", "kind", "mean error, in points", "score in its interval", "cost in its interval")
    for count in (200, 1000):
        for kind, (error, *inside) in zip(KINDS, over_seeds(partial(among_varied, count)), strict=True):
            row(f"{count:,} cases", kind, f"{100 * error:+.2f}", *(f"{each:.1%}" for each in inside))


def large():
    header("50 x 10,000, from a CSV file", "seconds", "most memory so far, MiB")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "results.csv"
        pd.DataFrame(combining.varied(SEEDS[0], 50, 20).results(10_000, SEEDS[0])).to_csv(path, index=False)
        command = [sys.executable, "-m", "paretoq", "combine", path, "--max", "score", "--min", "cost"]
        command += ["--route-by", "group", "--escalate-if", "score = 0"]
        for name, further in (("all kinds within a bound", ["--at-most", "cost=1"]), ("all their curves", [])):
            seconds, _ = timed(partial(subprocess.run, command + further, check=True, capture_output=True))
            row(name, seconds, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)


if __name__ == "__main__":
    for part in (large, public, alike, varied):
        if part.__name__ in sys.argv or not sys.argv[1:]:
            part()
