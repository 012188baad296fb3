"""knapsack-01-solve 2.0.0 against the four integer solvers of OR-Tools, all in process and from Python lists.

The folder holds kplib's .kp files and an expected.tsv of their optima. A peer's time-out counts as 10 s.
"""

import argparse
import multiprocessing
import random
import resource
from pathlib import Path

import numpy as np

from benchmarks.measuring import geometric_mean, header, median_of, row, timed
from paretoq import solve
from paretoq_engine.solvers.context import SolverContext
from paretoq_engine.solvers.knapsack.large import any_optimum

LIMIT_S = 10.0
PEERS = {
    "branch and bound": "KNAPSACK_MULTIDIMENSION_BRANCH_AND_BOUND_SOLVER",
    "CP-SAT": "KNAPSACK_MULTIDIMENSION_CP_SAT_SOLVER",
    "divide and conquer": "KNAPSACK_DIVIDE_AND_CONQUER_SOLVER",
    "dynamic programming": "KNAPSACK_DYNAMIC_PROGRAMMING_SOLVER",
}


def run_peer(pipe, peer, weights, values, capacity):
    from ortools.algorithms.python import knapsack_solver

    def action():
        solver = knapsack_solver.KnapsackSolver(getattr(knapsack_solver.SolverType, PEERS[peer]), "peer")
        solver.init(values, [weights], [capacity])
        return solver.solve()

    resource.setrlimit(resource.RLIMIT_AS, (12 << 30, 12 << 30))
    pipe.send(None)
    seconds, value = timed(action)
    pipe.send((seconds, value))
    pipe.send(median_of(action, 5) if seconds < 0.3 else (seconds, value))


def best_peer(weights, values, capacity):
    """A peer is stopped once it is behind the best so far."""
    best, context = (LIMIT_S, "none in time", None), multiprocessing.get_context("spawn")
    for peer in PEERS if len(weights) > 1000 else reversed(PEERS):  # likely winners first, to cut the others short
        ours, theirs = context.Pipe()
        process = context.Process(target=run_peer, args=(theirs, peer, weights, values, capacity))
        process.start()
        ours.recv()
        if ours.poll(min(LIMIT_S, 1.5 * best[0] + 0.05)):
            ours.recv()
            seconds, value = ours.recv()
            best = min(best, (seconds, peer, value))
        process.kill()
        process.join()
    return best


def ours(weights, values, capacity):
    """Seconds for the solver, seconds for `solve` with its check of the input and its JSON, and the optimum."""
    input = {"items": [{"weight": w, "value": v} for w, v in zip(weights, values, strict=True)], "capacity": capacity}
    solver_s, chosen = median_of(lambda: any_optimum(np.array(weights), np.array(values), capacity, SolverContext()), 5)
    whole_s, output = median_of(lambda: solve("knapsack-01-solve", "2.0.0", input), 5)
    assert output["selected_indices"] == chosen.tolist()
    assert output["total_weight"] <= capacity
    return solver_s, whole_s, output["optimum_value"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder, ratios = parser.parse_args().folder, []
    header("instance", "best peer", "peer ms", "solver ms", "how much faster", "`solve` ms", "how much faster")
    for line in (folder / "expected.tsv").read_text().splitlines()[1:]:
        file, optimum = line.split("\t")
        _, capacity, *numbers = map(int, (folder / file).read_text().split())
        solver_s, whole_s, value = ours(numbers[1::2], numbers[::2], capacity)
        peer_s, peer, theirs = best_peer(numbers[1::2], numbers[::2], capacity)
        assert value == int(optimum)
        assert theirs in (None, value)
        ratios.append((peer_s / solver_s, peer_s / whole_s))
        name = file.removeprefix("kplib_").removesuffix("_s000.kp")
        row(
            name,
            peer,
            f"{peer_s * 1000:,.2f}",
            solver_s * 1000,
            f"{ratios[-1][0]:,.1f}",
            whole_s * 1000,
            f"{ratios[-1][1]:,.1f}",
        )
    means = [geometric_mean(column) for column in zip(*ratios, strict=True)]
    row("geometric mean", "", "", "", means[0], "", means[1])
    weights = random.Random(0).choices(range(1, 1001), k=10_000)
    _, whole_s, _ = ours(weights, [weight + 100 for weight in weights], sum(weights) // 2)
    print(f"\n10,000 strongly correlated items: {whole_s * 1000:.0f} ms in `solve`.")


if __name__ == "__main__":
    main()
