"""What a caller of the service waits for: from an array in its hands to the result in them.

A front is timed with witnesses and without, and a sort has its crowding. moocore in process works out neither.
"""

import statistics
from functools import partial

import numpy as np

from benchmarks.everyday import SHAPES, peers
from benchmarks.measuring import header, row, timed
from benchmarks.solvers import REFERENCE, request
from tests.stack import Stack
from tests.workloads import minimised

FRONT_SIZES = ((5000, 3), (200_000, 5), (1_000_000, 3))
WORKLOADS = [
    *(("front", "uniform", *size, {"witnesses": each}) for size in FRONT_SIZES for each in (False, True)),
    ("front-sort", "uniform", 1_000_000, 3, {}),
    ("hypervolume", "concave", 300, 7, {"reference": [REFERENCE] * 7}),
    ("hypervolume", "concave", 1_000_000, 3, {"reference": [REFERENCE] * 3}),
]
LONG_S = 1


def main():
    header("workload", "moocore, ms", "service, ms", "times as long as moocore", "as the smallest job")
    with Stack() as stack:
        client = stack.start().client
        random = np.random.default_rng(1)
        client.execute(*request("front", 3)[:2], {"criteria": minimised(3), "rows": random.random((30_000, 3))})
        smallest = partial(client.execute, *request("front", 1)[:2], {"criteria": minimised(1), "rows": [[1]]})
        for kind, shape, rows, width, options in WORKLOADS:
            tool, version, *_ = request(kind, width)
            times = {"peer": [], "service": [], "smallest": []}
            for _ in range(5 if rows > 5000 or kind != "front" else 101):
                table = SHAPES[shape](rows, width, random)  # a new one, or it would not have to be stored again
                input = {"criteria": minimised(width), "rows": table, **options}
                if max(times["peer"], default=0) < LONG_S:
                    times["peer"].append(timed(peers(kind, table)[0])[0])
                times["service"].append(timed(partial(client.execute, tool, version, input))[0])
                times["smallest"].append(timed(smallest)[0])
            theirs, ours, least = map(statistics.median, times.values())
            name = f"{kind}, {shape} {rows:,} x {width}" + ", with witnesses" * options.get("witnesses", False)
            row(name, *(f"{each * 1000:,.1f}" for each in (theirs, ours)), ours / theirs, ours / least)


if __name__ == "__main__":
    main()
