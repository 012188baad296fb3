"""What is stored outlasts the processes, the server and the release that stored it."""

import shutil
import signal
import time

import pytest

from paretoq_stores.starting import start
from tests import command_line, workloads
from tests.integration.frontiers_by_hand import set_due
from tests.stack import Stack
from tests.waiting import eventually

pytestmark = pytest.mark.real_redis

CRITERIA = [{"name": "score", "direction": "maximize"}, {"name": "cost", "direction": "minimize"}]
CANDIDATES = [{"id": f"c{n}", "values": {"score": n, "cost": n * n}} for n in range(5)]


@pytest.fixture(scope="module")
def stack():
    with Stack(precompile=False) as stack:
        yield stack.start()


def make_frontier(stack, name):
    frontiers = stack.client.frontiers
    frontiers.put(name, CRITERIA, schedule={"cron": "0 2 1 1 *", "timezone": "Europe/Paris"})
    for count in (3, 5):
        frontiers.add(name, CANDIDATES[:count])
        stack.client.wait(frontiers.recompute(name))
    return frontiers.get(name), frontiers.export(name)


def test_frontiers_are_whole_after_sigkill_of_everything(stack):
    before = make_frontier(stack, "killed")
    stack.kill(*stack.processes)
    stack.start()
    assert (stack.client.frontiers.get("killed"), stack.client.frontiers.export("killed")) == before


def test_two_schedulers_make_one_generation_when_one_dies_at_the_due_time(stack):
    stack.start("scheduler-2")
    eventually(lambda: stack.client.service_status().schedulers >= 2)
    stack.client.frontiers.put("raced", CRITERIA, schedule={"cron": "0 2 1 1 *"})
    due_ms = stack.ledger().store.now_ms() + 1000  # brought forward, since cron counts in minutes
    set_due(stack.stores(), "raced", due_ms)
    time.sleep(1.1)
    stack.kill("scheduler")
    eventually(lambda: stack.client.frontiers.get("raced").latest)
    stack.start("scheduler")
    eventually(lambda: stack.ledger().store.now_ms() > due_ms + 3000)
    assert [each.trigger for each in stack.client.frontiers.history("raced")] == ["schedule"]
    assert stack.client.frontiers.get("raced").next_run_at.month == 1


def test_a_backup_restores_frontiers_and_waiting_jobs(stack):
    """The steps of docs/operations.md."""
    before = make_frontier(stack, "backed up")
    stack.signal("short", signal.SIGSTOP)
    waiting = stack.client.submit(**workloads.tiny())
    stack.redis.save()
    assert (
        command_line.run("backup", stack.folder / "backup", "--database-url", stack.settings["database_url"]).returncode
        == 0
    )
    stack.signal("short", signal.SIGCONT)
    with Stack(precompile=False, redis_options=["--appendonly", "no"]) as restored:
        shutil.copy(stack.folder / "dump.rdb", restored.folder)
        restored.start("redis")
        restored.redis.config_set("appendonly", "yes")
        eventually(
            lambda: not any(restored.redis.info()[f"aof_rewrite_{state}"] for state in ("in_progress", "scheduled"))
        )
        restored.kill("redis")
        restored.commands["redis"] += ["--appendonly", "yes"]
        done = command_line.run("restore", stack.folder / "backup", "--database-url", restored.settings["database_url"])
        assert done.returncode == 0
        restored.start("redis", "api", "short", "scheduler")
        assert (restored.client.frontiers.get("backed up"), restored.client.frontiers.export("backed up")) == before
        assert restored.client.wait(waiting, 60).result == workloads.TINY_ANSWER


def test_a_role_that_starts_while_redis_loads_its_log_waits_for_it():
    slowly = ["--key-load-delay", "10000", "--loading-process-events-interval-bytes", "1024"]
    with Stack(redis_options=slowly) as stack:
        stack.start("redis").redis.mset({f"key {number}": "x" * 1000 for number in range(1000)})
        stack.redis.config_set("rdbcompression", "no")
        stack.redis.bgrewriteaof()
        eventually(lambda: stack.redis.info()["aof_base_size"] > 10**6)
        stack.kill("redis")
        stack.spawn("redis")
        eventually(lambda: stack.redis.info()["loading"])
        assert start(stack.stores())[0].endswith("waiting for it")


def test_a_store_of_a_newer_format_is_refused():
    with Stack(precompile=False) as stack:
        stack.start("redis", "api")
        stack.redis.set("paretoq:format", 99)
        assert "format version 99" in stack.http.get("/readyz").json()["detail"]
        refusal = stack.run_as_process("serve", "--port", 0, redis_url=stack.settings["redis_url"])
        assert (refusal.returncode, "upgrade paretoq" in refusal.stderr) == (2, True)


def test_a_redis_that_could_lose_jobs_is_named_and_a_full_one_refuses_work():
    options = ["--appendfsync", "everysec", "--maxmemory-policy", "allkeys-lru", "--maxmemory", "8mb"]
    with Stack(redis_options=options, precompile=False, allow_volatile_redis=True) as stack:
        stack.start("redis", "api")
        ready = stack.http.get("/readyz").json()
        assert (ready["durable"], ready["workers"]) == (False, 0)
        for words in ("appendfsync is everysec", "may evict"):
            assert words in " ".join(ready["warnings"])
            assert words in stack.log("api")
        answers = [stack.http.post("/v1/batches", json={"jobs": [workloads.tiny()] * 500}) for _ in range(30)]
        assert (answers[0].status_code, answers[-1].status_code, answers[-1].json()["code"]) == (202, 429, "queue_full")
        assert stack.redis.info()["evicted_keys"] == 0
