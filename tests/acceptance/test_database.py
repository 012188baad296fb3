"""The running service, while one of its two stores is lacking, emptied or killed."""

import json
import signal

import pytest

from paretoq import ParetoqError
from tests import command_line, workloads
from tests.integration.frontiers_by_hand import set_due
from tests.postgres import Postgres
from tests.scheduled_runs import CRITERIA, ScheduledRuns
from tests.stack import Stack
from tests.waiting import eventually

pytestmark = pytest.mark.real_redis


@pytest.fixture(scope="module")
def server(postgres):
    """One of its own, since it is killed. Asking for the shared one skips these tests where there is no PostgreSQL."""
    with Postgres() as server:
        yield server


@pytest.fixture(scope="module")
def stack(server):
    settings = {"webhook_hosts": "127.0.0.1", "precompile": False, "lease_s": 2, "webhook_timeout_s": 2}
    with Stack(database_url=server.url, **settings) as stack:
        yield stack.start()


def test_under_kills_each_scheduled_run_makes_one_generation_and_one_event(stack, server):
    with ScheduledRuns(stack, server, frontiers=3) as runs:
        runs.make(nights=5)
        assert runs.audit() == (15, 15, 15)


def test_after_redis_is_emptied_everything_is_there_and_the_next_run_works(stack):
    frontiers = stack.client.frontiers
    frontiers.put("kept", CRITERIA, schedule={"cron": "0 2 29 2 *"})
    frontiers.add("kept", [{"id": "a", "values": {"cost": 1}}])
    stack.client.wait(frontiers.recompute("kept"), 60)
    before = frontiers.all(), frontiers.export("kept")
    stack.redis.flushall()
    assert (frontiers.all(), frontiers.export("kept")) == before
    stores = stack.stores()
    set_due(stores, "kept", stores.ledger.store.now_ms())
    eventually(lambda: frontiers.get("kept").latest.generation == 2, 60, "the scheduled run")
    assert stack.client.wait(frontiers.recompute("kept"), 60).result["generation"] == 3


def test_a_backup_of_the_running_service_is_served_from_sqlite(stack, tmp_path, monkeypatch):
    stack.client.frontiers.put("backed up", CRITERIA)
    url, file = stack.settings["database_url"], tmp_path / "backup"
    totals = json.loads(command_line.run("backup", file, "--database-url", url, "--json").stdout)
    assert totals["frontiers"] == len(stack.client.frontiers.all())
    with Stack(precompile=False) as other:
        other.start("redis", "api")
        monkeypatch.setenv("PARETOQ_DATABASE_URL", other.settings["database_url"])
        assert json.loads(command_line.run("restore", file, "--json").stdout) == totals
        assert other.client.frontiers.all() == stack.client.frontiers.all()


def test_jobs_go_on_while_the_database_is_away(stack, server):
    stack.client.frontiers.put("away", CRITERIA)
    server.kill()
    refusal = stack.http.get("/v1/frontiers/away")
    assert (refusal.status_code, refusal.json()["code"]) == (503, "store_unavailable")
    assert stack.client.execute(**workloads.tiny()) == workloads.TINY_ANSWER
    assert "paretoq_database_up 0" in stack.http.get("/metrics").text
    assert "no frontier can be used" in " ".join(stack.client.service_status().warnings)
    server.start()
    assert stack.client.wait(stack.client.frontiers.recompute("away"), 60).status == "succeeded"


def test_jobs_go_on_while_the_database_hangs(stack, server):
    server.signal(signal.SIGSTOP)
    try:
        assert stack.client.execute(**workloads.tiny()) == workloads.TINY_ANSWER
        assert stack.http.get("/readyz").is_success
    finally:
        server.signal(signal.SIGCONT)


def test_without_a_database_jobs_are_served_and_frontiers_name_the_setting():
    with Stack(database_url="", precompile=False) as stack:
        client = stack.start("redis", "api", "short", "scheduler").client
        assert client.execute(**workloads.tiny()) == workloads.TINY_ANSWER
        assert (stack.http.get("/readyz").status_code, stack.http.get("/metrics").status_code) == (200, 200)
        described = stack.http.get("/openapi.json").json()["paths"]
        for path in [each for each in described if each.startswith("/v1/frontiers")]:
            filled = path.format(name="f", id="a", rank=1, number=1)
            for method in described[path]:
                response = stack.http.request(method, filled, params={"before": 1, "id": "a"}, json={})
                assert (response.status_code, "PARETOQ_DATABASE_URL" in response.text) == (503, True), (method, path)
        with pytest.raises(ParetoqError, match="PARETOQ_DATABASE_URL"):
            client.frontiers.all()
