"""One owner, within the stated limits, cannot take the service from another."""

import asyncio
import json
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace

import numpy as np
import pytest

from paretoq import Client, InvalidInput, QueueFull
from paretoq_api import uploads
from paretoq_specs.errors import MalformedRequest
from tests import workloads
from tests.stack import Stack
from tests.waiting import alive, eventually
from tests.workloads import TINY_ANSWER, minimised, tiny

pytestmark = pytest.mark.real_redis

MIB = 1 << 20
ONE = [{"name": "x", "direction": "minimize"}]


@pytest.fixture(scope="module")
def stack():
    limits = {"max_dataset_bytes": 3 * MIB, "max_body_bytes": 3 * MIB, "max_check_s": 1}
    with Stack(redis_options=["--maxmemory", "24mb"], api_keys="a:ka,b:kb", precompile=False, **limits) as stack:
        stack.start()
        stack.http.headers["Authorization"] = "Bearer ka"
        with Client(stack.url, "ka", retry_s=0) as stack.a, Client(stack.url, "kb", retry_s=0) as stack.b:
            yield stack


@pytest.fixture
def table(stack):
    dataset = stack.a.upload(np.random.default_rng(0).random((150_000, 2)))
    yield {"criteria": minimised(2), "dataset": dataset.id}
    stack.a.delete_dataset(dataset)


def begun(stack, path, length, start):
    connection = socket.create_connection(("127.0.0.1", stack.port), timeout=30)
    head = f"POST {path} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer ka\r\nContent-Length: {length}\r\n\r\n"
    connection.sendall(head.encode() + start)
    return connection


def test_results_wait_at_the_quota_and_go_on_after_a_delete(stack, table):
    jobs = [stack.a.submit("front-sort", "1.0.0", table) for _ in range(6)]

    def settled():
        states = [stack.a.status(job) for job in jobs]
        return all(job.final or job.waiting_for == "storage" for job in states) and states

    states = eventually(settled)
    done, waiting = ([job for job in states if job.final == final] for final in (True, False))
    quota = stack.a.service_status().quota
    assert (len(done) > 1, len(waiting) > 1, quota.waiting_jobs) == (True, True, len(waiting))
    assert 0.8 * quota.max_stored_bytes < quota.stored_bytes <= 1.1 * quota.max_stored_bytes
    assert "wait for room" in str(stack.http.get("/readyz").json()["warnings"])
    with pytest.raises(QueueFull, match="your quota"):
        stack.a.upload(np.ones((300_000, 1)))
    assert stack.b.execute(**tiny()) == TINY_ANSWER
    for _ in jobs:
        [job] = eventually(lambda: list(stack.a.jobs(status="succeeded", tool="front-sort", limit=1)))
        assert len(stack.a.result(job)["ranks"]) == 150_000
        stack.a.delete(job)
    assert stack.redis.info()["used_memory_peak"] < 24 * MIB


def test_a_worker_connects_and_works_while_redis_refuses_writes(stack):
    stack.kill("short")
    job = stack.b.submit(**tiny())
    stack.redis.delete("paretoq:celery:short")
    stack.redis.config_set("maxmemory", 1)
    try:
        stack.start("short")
        assert stack.b.wait(job, 60).result == TINY_ANSWER
    finally:
        stack.redis.config_set("maxmemory", "24mb")


def test_checking_has_a_deadline_and_ends_when_its_caller_leaves(stack, table):
    choose = table | {"method": "hypervolume", "constraints": [{"criterion": 0, "max": 0.9}]}
    body = json.dumps({"jobs": [workloads.job("candidates-choose", choose)] * 3000}).encode()
    refusal = stack.http.post("/v1/batches", content=body).json()
    assert (refusal["code"], "none of it was accepted" in refusal["detail"]) == ("limit_exceeded", True)
    eventually(lambda: len(stack.tree("api")) == 2)
    with ExitStack() as callers:
        for _ in range(5):
            callers.enter_context(begun(stack, "/v1/batches", len(body), body))
        checkers = eventually(lambda: len(found := stack.tree("api")[2:]) == 2 and found)
        for checker in checkers:
            checker.suspend()  # so that they are still there however long the next request takes
        assert stack.b.upload(np.ones((20_000, 1))).rows == 20_000
        eventually(lambda: stack.tree("api")[2:] == checkers)
    for checker in checkers:
        checker.resume()
    eventually(lambda: not any(map(alive, stack.tree("api")[2:])))
    assert stack.http.get("/v1/batches").json()["batches"] == []
    assert stack.a.wait(stack.a.submit("candidates-choose", "1.0.0", choose)).status == "succeeded"


def test_the_checking_processes_come_back_after_a_kill(stack):
    stack.b.upload(np.ones((20_000, 1)))
    (parent := stack.tree("api")[1]).kill()
    eventually(lambda: not alive(parent))
    assert stack.b.upload(np.ones((20_000, 1))).rows == 20_000


def test_unfinished_uploads_have_a_budget_for_each_owner(stack):
    def refused():
        return stack.http.post("/v1/jobs", content=b" " * MIB).status_code == 429

    with ExitStack() as callers:
        for _ in range(4):
            callers.enter_context(begun(stack, "/v1/jobs", 3 * MIB, b" " * (3 * MIB - 1)))
        time.sleep(0.3)  # a probe sent too soon could be what pushes one of those over
        eventually(refused)
        assert stack.b.upload(np.ones((20_000, 1))).rows == 20_000
    eventually(lambda: not refused())


def test_a_body_that_stalls_is_given_up(monkeypatch):
    async def stream():
        yield b"abc"
        await asyncio.Event().wait()

    async def read():
        return [piece async for piece in uploads._pieces(SimpleNamespace(stream=stream, headers={}), 100)]

    monkeypatch.setattr(uploads, "_PATIENCE_S", 0.01)
    with pytest.raises(MalformedRequest, match="stalled after 3 bytes"):
        asyncio.run(read())


def test_long_bodies_are_refused_with_the_place_of_the_fault(stack):
    rows = [[1, 2]] * 50_000
    job = workloads.job("front-sort", {"criteria": minimised(2), "rows": rows})
    candidates = [{"id": str(at), "values": {"x": at}} for at in range(10_000)]
    bad, adding = job["input"] | {"rows": [*rows, [1, None]]}, "/v1/frontiers/long/candidates"
    stack.a.frontiers.put("long", ONE)
    for path, body, pointer in (
        ("/v1/jobs", job | {"input": [{}] * 50_000}, "/input"),
        ("/v1/jobs", job | {"input": job["input"] | {"row": rows}}, "/input/row"),
        ("/v1/batches", {"jobs": [job, job | {"input": bad}]}, "/jobs/1/input/rows/50000/1"),
        (adding, {"candidates": [*candidates, {"id": "x", "values": {"x": "?"}}]}, "/candidates/10000/values/x"),
        (adding, {"candidates": [*candidates, candidates[3]]}, "/candidates/10000/id"),
        ("/v1/frontiers/other/import", rows, ""),
    ):
        assert stack.http.post(path, json=body).json()["errors"][0]["pointer"] == pointer
    lines = stack.http.post("/v1/batches", content=b"0\n" * 60_000, headers={"Content-Type": "application/x-ndjson"})
    assert "over 50,000 jobs" in lines.json()["detail"]


def test_an_export_larger_than_any_other_body_is_imported(stack):
    frontiers, prompt = stack.b.frontiers, {"prompt": "Be brief.\n" * 130}
    frontiers.put("prompts", ONE)
    frontiers.add("prompts", [{"id": str(at), "values": {"x": at}, "metadata": prompt} for at in range(2000)])
    frontiers.add("prompts", [{"id": "huge", "values": {"x": -1}, "metadata": {"log": [{"n": 1}] * 40_000}}])
    assert stack.b.wait(frontiers.recompute("prompts")).status == "succeeded"
    export = frontiers.export("prompts")
    frontiers.restore("copy", json.dumps(json.loads(export), indent=1).encode())
    assert (len(export) > 6 * MIB, json.loads(frontiers.export("copy"))) == (
        True,
        json.loads(export) | {"name": "copy"},
    )
    broken = json.loads(export)
    broken["generations"][0]["trimmed"] = ["an id"] * 30_000 + [0]
    with pytest.raises(InvalidInput, match="/generations/0/trimmed/30000"):
        frontiers.restore("broken", json.dumps(broken).encode())


def test_a_put_that_races_a_delete_always_succeeds(stack):
    def ask(at):
        if at % 2:
            return 200 if stack.http.delete("/v1/frontiers/raced").status_code in (204, 404) else 0
        return stack.http.put("/v1/frontiers/raced", json={"criteria": ONE}).status_code

    with ThreadPoolExecutor(6) as threads:
        assert set(threads.map(ask, range(120))) <= {200, 201}


def test_small_long_jobs_pass_ones_that_cannot_be_split(stack):
    hogs = [stack.a.submit(**workloads.unsplittable(seed)) for seed in range(3)]
    eventually(lambda: stack.a.status(hogs[0]).status == "running")
    stack.b.frontiers.put("nightly", ONE)
    small = [
        stack.b.submit(**workloads.brief()),
        stack.b.frontiers.recompute("nightly"),
        stack.a.submit(**workloads.brief()),
    ]
    assert [client.wait(job, 90).status for client, job in zip((stack.b, stack.b, stack.a), small, strict=True)] == [
        "succeeded"
    ] * 3
    assert [stack.a.cancel(job).status for job in hogs[::-1]] == ["cancelled"] * 3


def test_priority_is_taken_wherever_work_is(stack):
    batch = stack.http.post("/v1/batches", json={"jobs": [tiny(), tiny(priority=0)], "priority": 7}).json()["id"]
    lines = stack.a.submit_batch([tiny()], priority=-2).id
    ids = [f"{batch}-0", f"{batch}-1", f"{lines}-0", stack.a.submit(**tiny(), priority=1000)]
    assert [stack.a.wait(id).priority for id in ids] == [7, 0, -2, 1000]
    stack.http.post("/v1/tools/knapsack-01-solve/versions/1.0.0/execute?priority=3", json=workloads.TINY)
    assert next(stack.a.jobs()).priority == 3
    assert stack.http.post("/v1/jobs", json=tiny(priority=1001)).json()["errors"][0]["pointer"] == "/priority"
