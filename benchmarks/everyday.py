"""paretoq in process on arrays of ordinary shapes, against the faster of moocore and pygmo.

Both `solve` and the function of that name are timed, each to a plain Python answer. The peers give no witnesses and no
crowding, so neither is asked for. Each time is the least of several, taken in turns. Small tables come several in a
row and all differ: on one table again and again, the processor learns its branches by heart, and a solver looks up to
four times faster than it is.
"""

import argparse
import math
import time
from collections import defaultdict
from functools import partial

import moocore
import numpy as np
import pygmo

import paretoq
from benchmarks.measuring import geometric_mean, header, row, timed
from benchmarks.solvers import REFERENCE, request
from paretoq._analysis import running
from tests.workloads import minimised, sphere

SIZES = (100, 500, 5000, 20_000, 200_000, 1_000_000)
WIDTHS = (2, 3, 4, 5, 7, 10)
# By criteria, the most rows for which the peers take no more than seconds.
MOST_ROWS = {
    "front": {2: 10**6, 3: 10**6, 4: 200_000, 5: 200_000, 7: 20_000, 10: 20_000},
    "front-sort": {2: 10**6, 3: 200_000, 4: 20_000, 5: 20_000, 7: 20_000, 10: 20_000},
    "hypervolume": {2: 10**6, 3: 10**6, 4: 20_000, 5: 500, 7: 100, 10: 100},
}
IN_A_ROW = {100: 8, 500: 8, 5000: 3}
SLOW_S = 0.01


def linear(rows, width, random):
    return random.dirichlet(np.ones(width), rows)


SHAPES = {
    "uniform": lambda rows, width, random: random.random((rows, width)),
    "correlated": lambda rows, width, random: 0.8 * random.random((rows, 1)) + 0.2 * random.random((rows, width)),
    "anticorrelated": lambda rows, width, random: 0.9 * linear(rows, width, random) + 0.1 * random.random((rows, 1)),
    "concave": lambda rows, width, random: sphere(rows, width, random),
    "convex": lambda rows, width, random: 1 - sphere(rows, width, random),
    "linear": linear,
}


def workloads():
    for kind, most in MOST_ROWS.items():
        yield from (
            (kind, shape, rows, width) for width in WIDTHS for rows in SIZES if rows <= most[width] for shape in SHAPES
        )
    yield from (
        ("front", "uniform", 10**6, 5),
        ("front-sort", "uniform", 10**6, 3),
        ("hypervolume", "concave", 10_000, 4),
    )


def peers(kind, points):
    """Each gives what our answer is compared with. pygmo's fronts and sorting are quadratic, except in the plane."""
    reference, (rows, width) = [REFERENCE] * points.shape[1], points.shape
    if kind == "hypervolume":
        found = [lambda: moocore.hypervolume(points, ref=reference)] * (width < 10)
        return found + [lambda: pygmo.hypervolume(points).compute(reference)] * (rows <= 5000 or width == 4)
    if kind == "front":
        found = [lambda: np.flatnonzero(moocore.is_nondominated(points, keep_weakly=True))]
        return found + [lambda: np.sort(pygmo.non_dominated_front_2d(points))] * (width == 2 and rows <= 20_000)
    return [lambda: moocore.pareto_rank(points) + 1] + [lambda: pygmo.fast_non_dominated_sorting(points)[3] + 1] * (
        rows <= 100
    )


def ours(kind, points):
    tool, version, options, field = request(kind, width := points.shape[1])
    input = {"criteria": minimised(width), "rows": points, **options}
    function = {
        "front": lambda: paretoq.front(points).indices,
        "front-sort": lambda: paretoq.sort(points, crowding=False).ranks,
        "hypervolume": lambda: paretoq.hypervolume(points, **options).hypervolume,
    }[kind]
    return [lambda: paretoq.solve(tool, version, input)[field], function]


def in_a_row(actions, threads=1):
    running._cores = lambda: threads
    return [action() for action in actions]


def least_times(actions):
    """The first is a peer, and all must agree with it. Another peer that is far behind it is not run again."""
    times, answers = map(list, zip(*map(timed, actions), strict=True))
    for answer in answers[1:]:
        for found, expected in zip(answer, answers[0], strict=True):
            np.testing.assert_allclose(found, expected, rtol=1e-9)
    del answers
    until, rounds = time.perf_counter() + 0.06, 0
    while (
        rounds < (8 if times[0] < 0.1 else 3 if times[0] < 0.3 else 1 if times[0] < 1 else 0)
        or time.perf_counter() < until
    ):
        rounds += 1
        for at, action in enumerate(actions):
            if times[at] < 2 * times[0] + 0.01 or at >= len(actions) - 2:
                times[at] = min(times[at], timed(action)[0])
    return times


def measure(kind, shape, rows, width):
    """Seconds for the better peer, and for `solve` and the function on one thread and, if the peer is slow, on two."""
    random, count = np.random.default_rng(0), 1 if kind == "hypervolume" and width >= 7 else IN_A_ROW.get(rows, 1)
    tables = [SHAPES[shape](rows, width, random) for _ in range(count)]
    theirs, mine = (list(zip(*(side(kind, each) for each in tables), strict=True)) for side in (peers, ours))
    times = [seconds / count for seconds in least_times([partial(in_a_row, each) for each in theirs + mine])]
    peer_s = min(times[:-2])
    if peer_s < SLOW_S:
        return peer_s, times[-2:], None
    return peer_s, times[-2:], [min(timed(partial(in_a_row, each, 2))[0] for _ in range(2)) / count for each in mine]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="Only workloads with all these in their names, each on a line.")
    words, groups, misses = parser.parse_args().words, defaultdict(list), []
    for kind, shape, rows, width in workloads():
        if not set(words) <= {kind, shape, str(rows), f"x{width}"}:
            continue
        peer_s, one, two = measure(kind, shape, rows, width)
        groups[kind, rows].append((peer_s, one, two))
        line = (f"{kind}, {shape} {rows:,} x {width}", *(round(each * 1000, 3) for each in (peer_s, *one)))
        if max(one) > max(1.1 * peer_s, peer_s + 1e-4):
            misses.append(line)
        if words:
            row(*map(str, line))
    header(
        "work", "rows", "workloads", "`solve`, 1 thread", "the function, 1 thread", "worst of either", "most µs behind"
    )
    for (kind, rows), found in sorted(groups.items()):
        ratios = [[peer_s / one[at] for peer_s, one, _ in found] for at in (0, 1)]
        behind = max(0, *(math.ceil((max(one) - peer_s) * 1e6) for peer_s, one, _ in found))
        row(kind, f"{rows:,}", len(found), *map(geometric_mean, ratios), min(map(min, ratios)), behind)
    if slow := [(peer_s, two) for found in groups.values() for peer_s, _, two in found if two]:
        means = [geometric_mean([peer_s / two[at] for peer_s, two in slow]) for at in (0, 1)]
        print(f"\nOn two threads, over the {len(slow)} that take the peer 10 ms or more:", end=" ")
        print(f"`solve` {means[0]:.2f}, the functions {means[1]:.2f}.")
    print(f"\n{len(misses)} of {sum(map(len, groups.values()))} are behind by over 10% and 100 µs.")
    if misses:
        header("workload", "peer ms", "`solve` ms", "function ms")
    for line in misses:
        row(*map(str, line))


if __name__ == "__main__":
    main()
