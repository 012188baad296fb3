"""One owner's frontiers beside another's."""

import pytest

from paretoq import Client
from tests.integration.frontiers_by_hand import set_due
from tests.stack import Stack
from tests.waiting import eventually
from tests.workloads import minimised, sphere

COST = [{"name": "cost", "direction": "minimize"}]


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    """As in Compose, only the API knows the keys."""
    with Stack(source_dir=tmp_path_factory.mktemp("source"), precompile=False) as stack:
        stack.start("redis").spawn("api", api_keys="first:a,second:b,..:c")
        eventually(lambda: stack.http.get("/healthz").is_success)
        yield stack.start("long", "scheduler")


def test_an_owner_reads_only_its_own_source_folder(stack):
    def read(key, pattern):
        with Client(stack.url, key) as client:
            name = f"f{len(client.frontiers.all())}"
            client.frontiers.put(name, COST, source={"pattern": pattern})
            job = client.wait(client.frontiers.recompute(name), 60)
        return job.error.message if job.error else job.result["entered"]

    root = stack.settings["source_dir"]
    for owner in ("first", "second"):
        (root / owner).mkdir()
        (root / owner / f"of-{owner}.csv").write_text(f"id,cost\n{owner},1\n")
    assert (read("a", "**/*.csv"), read("b", "*.csv")) == (["first"], ["second"])
    assert read("b", "first/*.csv").startswith("no file")
    assert "no folder can have that name" in read("c", "*/first/*.csv")
    (root / "second/link").symlink_to(root / "first")
    assert read("b", "link/*.csv") == '"link/*.csv" is a link that leads out of the source folder'


def test_a_nightly_run_keeps_a_slot_beside_another_owners_endless_one(stack):
    def endless(client):
        names = [f"c{at}" for at in range(20)]
        client.frontiers.put("endless", [{"name": name, "direction": "minimize"} for name in names], schedule=yearly)
        rows = enumerate(sphere(150, 20).tolist())
        client.frontiers.add(
            "endless", [{"id": str(id), "values": dict(zip(names, row, strict=True))} for id, row in rows]
        )

    def running(client):
        run = client.frontiers.get("endless").last_run
        return run and run.status == "running" and run.job_id

    yearly = {"cron": "@yearly"}
    with Client(stack.url, "a") as first, Client(stack.url, "b") as second:
        for owner, client in (("first", first), ("second", second)):
            endless(client)
            set_due(stack.stores(), "endless", 1, owner)
            job_id = eventually(lambda client=client: running(client), 60)
        started_at = second.status(job_id).started_at
        table = {"criteria": minimised(3), "rows": sphere(3000, 3)}
        assert first.execute("hypervolume-compute", "1.0.0", table)["hypervolume"] > 0  # in a further slot
        job = second.status(job_id)
        assert (job.status, job.started_at) == ("running", started_at)
