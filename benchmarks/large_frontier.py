"""Every frontier operation at 1,000,000 candidates on SQLite: its time, and another owner's wait."""

import gc
import statistics
import sys

import numpy as np

from benchmarks.measuring import MIB, header, row, timed
from benchmarks.neighbour import beside_neighbour, shared_stack
from paretoq_specs import jsontext
from tests.workloads import sphere

CRITERIA = [{"name": name, "direction": "minimize"} for name in "xyz"]


def body(points, ids, **more):
    listed = zip(ids, points.tolist(), strict=True)
    return jsontext.dumps(
        {
            "candidates": [
                {"id": f"c{id}", "values": dict(zip("xyz", cells, strict=True)), **more} for id, cells in listed
            ]
        }
    )


def main(count):
    chance = np.random.default_rng(0)
    with shared_stack() as stack:
        client, http, frontiers = stack.client, stack.http, stack.client.frontiers

        def step(name, action):
            seconds, result, wait = beside_neighbour(stack, action)
            row(name, seconds, wait, stack.tree("api")[0].memory_info().rss // MIB)
            return result

        def add(name, text):
            return lambda: http.post(f"/v1/frontiers/{name}/candidates", content=text).raise_for_status()

        def get(path):
            return lambda: http.get(f"/v1/frontiers/{path}").raise_for_status().content

        def recompute(name):
            return lambda: client.wait(frontiers.recompute(name)).status == "succeeded" or sys.exit("it failed")

        def round_trip(name):
            export = step("export", get(f"{name}/export"))
            step(f"import {len(export) // MIB} MiB", lambda: frontiers.restore(name.upper(), export))
            assert frontiers.export(name.upper()) == export.replace(name.encode(), name.upper().encode(), 1)
            step("delete", lambda: frontiers.delete(name.upper()))

        header("operation", "seconds", "neighbour's worst wait, s", "API afterwards, MiB")
        frontiers.put("uniform", CRITERIA)
        for name, ids in zip(("add half", "add the rest"), chance.permutation(count).reshape(2, -1), strict=True):
            step(name, add("uniform", body(chance.random((len(ids), 3)), ids)))
        step("add one", add("uniform", body(chance.random((1, 3)), ["new"])))
        step("remove one", lambda: frontiers.remove("uniform", "cnew"))
        step("recompute", recompute("uniform"))
        step("list the candidates", get("uniform/candidates"))
        step("the standing, thinned to 5,000", get("uniform/standing"))
        round_trip("uniform")
        gc.freeze()  # or this process's own collections would count
        reads = {
            query: [timed(get(f"uniform/candidates/c{id}{query}"))[0] * 1000 for id in chance.integers(count, size=100)]
            for query in ("?limit=100", "")
        }
        stored = client.service_status().quota.stored_bytes

        frontiers.put("sphere", CRITERIA, method="estimate")
        for ids in np.arange(count).reshape(2, -1):
            add("sphere", body(sphere(len(ids), 3, ids[0]), ids))()
        step("all on the front: recompute", recompute("sphere"))
        step("all on the front: read the generation", get("sphere"))
        frontiers.put("prompts", CRITERIA)
        for ids in np.arange(count // 10).reshape(4, -1):
            add("prompts", body(chance.random((len(ids), 3)), ids, metadata={"prompt": chance.bytes(650).hex()}))()
        step("a tenth as many, with a 1.3 KB prompt: recompute", recompute("prompts"))
        round_trip("prompts")

    header("one of 100 random candidates", "median ms", "worst ms")
    for query, times in reads.items():
        row(
            f"with `{query[1:]}`" if query else "with its whole lists",
            round(statistics.median(times)),
            round(max(times)),
        )
    print(f"\nThe uniform frontier counts for {stored // MIB} MiB.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
