"""Timing, peak memory and tables."""

import math
import re
import statistics
import time
from pathlib import Path

MIB = 1 << 20


def timed(action):
    started = time.perf_counter()
    result = action()
    return time.perf_counter() - started, result


def median_of(action, runs):
    times = []
    for _ in range(runs):
        result = None  # or the next run would free it
        seconds, result = timed(action)
        times.append(seconds)
    return statistics.median(times), result


def geometric_mean(values):
    return math.exp(statistics.fmean(map(math.log, values)))


def reset_peak(pid):
    Path(f"/proc/{pid}/clear_refs").write_text("5")


def peak_mib(pid):
    """The most resident memory since `reset_peak`. Linux only."""
    return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) // 1024


def header(*names):
    print()
    row(*names)
    row(*["---"] * len(names))


def row(*cells):
    print(
        "| " + " | ".join(f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells) + " |", flush=True
    )


def through(stack, tool, version, input, runs):
    """Median seconds from submission until the job is seen finished, the solver's peak memory, and the output."""
    stack.client.wait(stack.client.submit(tool, version, input))
    [solver] = stack.solvers()
    reset_peak(solver.pid)
    seconds, job = median_of(lambda: stack.client.wait(stack.client.submit(tool, version, input)), runs)
    return seconds, peak_mib(solver.pid), stack.client.result(job)
