"""Compiles the kernels into their cache, as a process of its own: a worker must not fork with Numba loaded."""

import sys

from paretoq_runtime.lifeline import follow_parent

COMMAND = [sys.executable, "-P", "-m", "paretoq_worker.precompile"]

if __name__ == "__main__":
    follow_parent()
    from paretoq_engine.solvers.warmup import warm_up

    warm_up()
