"""Arrays of 100 to 500 rows in process, against moocore. Each time is the least of 30, over 8 different tables."""

import argparse
import statistics

import moocore
import numpy as np

import paretoq
from benchmarks.measuring import header, row, timed
from tests.workloads import sphere

SIZES = (120, 250, 480)
TABLES = 8
SHAPES = (
    lambda rows, width, random: random.random((rows, width)),
    lambda rows, width, random: random.dirichlet(np.ones(width), rows),
    sphere,
)
# The numbers of criteria, moocore's call, and ours.
WORK = {
    "front": (
        (2, 3, 5, 8),
        lambda points: np.flatnonzero(moocore.is_nondominated(points, keep_weakly=True)),
        lambda points: paretoq.front(points).indices,
    ),
    "sort": (
        (2, 3, 5, 8),
        lambda points: moocore.pareto_rank(points) + 1,
        lambda points: paretoq.sort(points, crowding=False).ranks,
    ),
    "hypervolume": (
        (2, 3, 4),
        lambda points: moocore.hypervolume(points, ref=1.1),
        lambda points: paretoq.hypervolume(points, reference=1.1).hypervolume,
    ),
}


def microseconds(calls, tables):
    for table in tables:
        np.testing.assert_allclose(*(call(table) for call in calls), rtol=1e-9)
    turns = [[timed(lambda call=call: list(map(call, tables)))[0] for call in calls] for _ in range(30)]
    return np.min(turns, axis=0) / len(tables) * 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    random = np.random.default_rng(parser.parse_args().seed)
    header("", "workloads", "within 1.5 times or 20 µs", "median, times as long", "the worst: moocore, µs", "paretoq")
    for name, (widths, *calls) in WORK.items():
        times = [
            microseconds(calls, [shape(rows, width, random) for _ in range(TABLES)])
            for rows in SIZES
            for width in widths
            for shape in SHAPES
        ]
        excesses = [ours - max(1.5 * theirs, theirs + 20) for theirs, ours in times]
        ratio = statistics.median(float(ours / theirs) for theirs, ours in times)
        worst = times[np.argmax(excesses)]
        row(name, len(times), sum(excess <= 0 for excess in excesses), ratio, *map(round, worst))


if __name__ == "__main__":
    main()
