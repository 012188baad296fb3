"""knapsack-01-solve 2.0.0 on hard instances, each of which must reach its known optimum.

The folder holds .in files of Jooken, Leyman and De Causmaecker, and an expected.tsv of their names and optima.
"""

import argparse
import os
from functools import partial
from pathlib import Path

from benchmarks.measuring import header, peak_mib, reset_peak, row, timed
from paretoq import solve
from paretoq_engine.solvers.warmup import warm_up


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    warm_up()
    header("instance", "`solve` s", "peak MiB")
    for line in (folder / "expected.tsv").read_text().splitlines()[1:]:
        file, optimum, *_ = line.split("\t")
        _, *numbers, capacity = map(int, (folder / file).read_text().split())
        items = [{"weight": w, "value": v} for v, w in zip(numbers[1::3], numbers[2::3], strict=True)]
        reset_peak(os.getpid())
        seconds, output = timed(partial(solve, "knapsack-01-solve", "2.0.0", {"items": items, "capacity": capacity}))
        assert (output["optimum_value"], output["total_weight"] <= capacity) == (int(optimum), True)
        row(file.removesuffix(".in"), seconds, peak_mib(os.getpid()))


if __name__ == "__main__":
    main()
