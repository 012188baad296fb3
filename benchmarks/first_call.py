"""A program's first large call, from its imports to its answer: with no compiled cache, and then with one."""

import subprocess
import sys
import tempfile

from benchmarks.measuring import header, row
from tests.stack import environment

PROGRAM = """
import time
began = time.perf_counter()
import numpy as np, paretoq
random = np.random.default_rng(1)
uniform = lambda *shape: random.random(shape)
linear = lambda rows, width: random.dirichlet(np.ones(width), rows)
weights = random.integers(1, 10**4, 5000)
{call}
print(time.perf_counter() - began)
"""
CALLS = {
    "front, uniform 1,000,000 x 3": "paretoq.front(uniform(10**6, 3))",
    "front, all of 300,000 x 3": "paretoq.front(linear(300_000, 3))",
    "front, all of 50,000 x 5": "paretoq.front(linear(50_000, 5))",
    "sort, uniform 300,000 x 3": "paretoq.sort(uniform(300_000, 3))",
    "sort, uniform 50,000 x 5": "paretoq.sort(uniform(50_000, 5))",
    "hypervolume, 300,000 x 3": "paretoq.hypervolume(linear(300_000, 3), reference=1)",
    "hypervolume, 300 x 7": "paretoq.hypervolume(linear(300, 7), reference=1)",
    "knapsack, 5,000 items": 'paretoq.knapsack({"w": weights, "v": weights + random.integers(1, 999, 5000)}, '
    'weight="w", value="v", capacity=10**7)',
}


def main():
    header("call", "no cache, s", "with one, s", "within 3 times that and 2 s")
    for name, call in CALLS.items():
        with tempfile.TemporaryDirectory() as cache:
            command = [sys.executable, "-c", PROGRAM.format(call=call)]
            env = environment() | {"NUMBA_CACHE_DIR": cache}
            cold, warm = (float(subprocess.check_output(command, env=env)) for _ in range(2))
        row(name, cold, warm, "yes" if cold <= 3 * warm + 2 else "no")


if __name__ == "__main__":
    main()
