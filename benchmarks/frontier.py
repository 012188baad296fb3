"""The time that a recomputation takes, and the room that a generation needs."""

import numpy as np

from benchmarks.measuring import header, median_of, row
from paretoq_engine.frontiers.candidates import checked_candidates
from paretoq_engine.frontiers.generation import Past, compute
from paretoq_engine.frontiers.settings import checked_settings
from paretoq_engine.solvers.context import SolverContext
from paretoq_runtime.packing import pack_chunks
from paretoq_specs.limits import Limits
from tests.stack import Stack
from tests.workloads import sphere

NAMES = ["error", "latency", "cost", "spread"]
CRITERIA = [{"name": name, "direction": "minimize"} for name in NAMES]


def candidates(points, prefix="candidate"):
    return [
        {"id": f"{prefix}-{at}", "values": dict(zip(NAMES, cells, strict=True))}
        for at, cells in enumerate(points.tolist())
    ]


def main():
    leaders = sphere(100, 4)
    small = np.vstack([leaders + 0.1 * step for step in range(5)])
    settings = checked_settings({"criteria": CRITERIA}, Limits())
    past = candidates(sphere(500, 4, 1) + 0.01, "past")
    archive = list(checked_candidates({"candidates": past}, settings, Limits(), 0))
    header("candidates x 4", "front", "solver s", "whole job s", "bytes a generation")
    with Stack() as stack:
        client = stack.start().client
        for name, points in (
            ("500", small),
            ("100,000, uniform", np.random.default_rng(0).random((100_000, 4))),
            ("100,000, all on the front", sphere(100_000, 4)),
        ):
            sent, runs = candidates(points), 9 if len(points) < 1000 else 1
            stored = checked_candidates({"candidates": sent}, settings, Limits(), 0)
            stored = stored.take(stored.rows_by_id())
            solver_s, _ = median_of(
                lambda stored=stored: compute(settings, stored, Past(None, None, archive), SolverContext(2)), runs
            )
            client.frontiers.put(name, CRITERIA)
            client.frontiers.add(name, sent)
            client.wait(client.frontiers.recompute(name))
            job_s, job = median_of(lambda name=name: client.wait(client.frontiers.recompute(name)), runs)
            size = sum(map(len, pack_chunks(stack.http.get(f"/v1/frontiers/{name}/generations/2").content)))
            row(name, f"{client.result(job)['front_size']:,}", solver_s, job_s, f"{size:,}")


if __name__ == "__main__":
    main()
