"""Frontiers on SQLite and on PostgreSQL: three years of nights, 400,000 candidates, and scheduled runs under kills.

The data is made up. Name any of `years`, `large` and `kills` to run only those.
"""

import statistics
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np

from benchmarks.measuring import MIB, header, row, timed
from paretoq_specs import jsontext
from tests.postgres import Postgres
from tests.scheduled_runs import ScheduledRuns
from tests.stack import Stack
from tests.waiting import eventually
from tests.workloads import sphere

KINDS = ("SQLite", "PostgreSQL")
NAMES = ["error", "latency", "cost", "spread"]
NIGHTS = 1095
VIEWS = {
    "the list of frontiers": "",
    "the frontier": "/f",
    "its candidates": "/f/candidates",
    "one candidate": "/f/candidates/candidate-250",
    "its history, 1,000 generations": "/f/candidates/candidate-250/history",
    "1,000 summaries": "/f/generations?summary=true&limit=1000",
    "50 whole generations": "/f/generations",
    "the oldest generation": "/f/generations/1",
    "the first front": "/f/fronts/1",
    "the standing": "/f/standing",
    "one ranked candidate": "/f/standing/candidate?id=candidate-250",
    "the archive": "/f/archive",
}


@contextmanager
def service_on(kind, **settings):
    """The stack, and its PostgreSQL server or None."""
    with ExitStack() as cleanup:
        server = cleanup.enter_context(Postgres(syncs=True)) if kind == "PostgreSQL" else None
        stack = cleanup.enter_context(Stack(**settings | ({"database_url": server.url} if server else {})))
        stack.http.timeout = 600
        yield stack.start(), server


def criteria(names):
    return [{"name": name, "direction": "minimize"} for name in names]


def body(points, ids):
    names = NAMES[: points.shape[1]]
    rows = zip(ids, points.tolist(), strict=True)
    listed = [{"id": f"candidate-{id}", "values": dict(zip(names, cells, strict=True))} for id, cells in rows]
    return jsontext.dumps({"candidates": listed})


def disk_bytes(stack):
    """Without the write-ahead log, whose size is bounded."""
    queries = {
        "sqlite": "SELECT page_count * page_size FROM pragma_page_count(), pragma_page_size()",
        "postgresql": "SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables",
    }
    with stack.stores().reading() as connection:
        return int(connection.exec_driver_sql(queries[connection.dialect.name]).scalar())


def years():
    """Every value moves every night. Jobs are kept for a second, since these nights come much faster than real ones."""
    truth = np.vstack([sphere(100, 4) + 0.1 * step for step in range(5)])
    sizes, views = [], {}
    for kind in KINDS:
        chance = np.random.default_rng(0)
        with service_on(kind, retention_s=1) as (stack, _):
            client = stack.client
            client.frontiers.put("f", criteria(NAMES))
            for night in range(1, NIGHTS + 1):
                tonight = body(truth + chance.normal(0, 0.005, truth.shape), range(500))
                stack.http.post("/v1/frontiers/f/candidates", content=tonight).raise_for_status()
                assert client.wait(client.frontiers.recompute("f")).result["generation"] == night
                if night in (109, 1090):
                    eventually(lambda stack=stack: not stack.http.get("/v1/jobs").json()["jobs"])
                    memory = stack.redis.info()["used_memory"]
                    sizes.append((kind, f"{night:,}", *(f"{n / MIB:.2f}" for n in (memory, disk_bytes(stack)))))
            for name, path in VIEWS.items():
                times = [timed(lambda path=path: get(stack, path))[0] * 1000 for _ in range(20)]
                views.setdefault(name, []).extend([round(statistics.median(times)), round(max(times))])
            whole_history(stack, kind)
    header("database", "nights", "Redis's memory, MiB", "database, MiB")
    for cells in sizes:
        row(*cells)
    header("view, in ms", *(f"{kind}, {figure}" for kind in KINDS for figure in ("median", "worst")))
    for name, cells in views.items():
        row(name, *cells)


def get(stack, path):
    return stack.http.get(f"/v1/frontiers{path}").raise_for_status().content


def whole_history(stack, kind):
    export_s, export = timed(lambda: get(stack, "/f/export"))
    import_s, _ = timed(lambda: stack.client.frontiers.restore("copy", export))
    stack.client.frontiers.delete("copy")
    file = Path(stack.folder, "backup")
    backup_s, done = timed(lambda: stack.run("backup", file, database_url=stack.settings["database_url"]))
    assert done.returncode == 0, done.stderr
    prune_s, _ = timed(lambda: stack.client.frontiers.prune("f", NIGHTS - 364))
    print(
        f"{kind}: export of {len(export) // MIB} MiB {export_s:.1f} s, its import {import_s:.1f} s, "
        f"backup of {file.stat().st_size // MIB} MiB {backup_s:.1f} s, pruning two years {prune_s:.1f} s"
    )


def large(count=400_000):
    """The median of three. Only HTTP is used, so that the same steps can be timed on another release."""
    header("400,000 x 3, seconds", "add", "first recomputation", "add again", "next recomputation")
    for kind in KINDS:
        with service_on(kind) as (stack, _):
            runs = [large_steps(stack, name, count) for name in "abc"]
        row(kind, *map(statistics.median, zip(*runs, strict=True)))


def large_steps(stack, name, count):
    client, chance = stack.client, np.random.default_rng(0)
    client.frontiers.put(name, criteria(NAMES[:3]))
    seconds = []
    for _ in range(2):
        sent = body(chance.random((count, 3)), chance.permutation(count))
        add_s, response = timed(lambda sent=sent: stack.http.post(f"/v1/frontiers/{name}/candidates", content=sent))
        recompute_s, job = timed(lambda: client.wait(client.frontiers.recompute(name)))
        assert (response.status_code, job.result["candidate_count"]) == (200, count)
        seconds += [add_s, recompute_s]
    return seconds


def kills():
    header("200 scheduled runs on", "kills", "generations", "events due", "events that arrived")
    for kind in KINDS:
        settings = {"webhook_hosts": "127.0.0.1", "precompile": False, "lease_s": 2, "webhook_timeout_s": 2}
        with service_on(kind, **settings) as (stack, server), ScheduledRuns(stack, server, frontiers=5) as runs:
            runs.make(nights=40)
            generations, due, arrived = runs.audit()
        row(kind, ", ".join(f"{count} {name}" for name, count in sorted(runs.kills.items())), generations, due, arrived)


if __name__ == "__main__":
    for part in (years, large, kills):
        if part.__name__ in sys.argv or not sys.argv[1:]:
            part()
