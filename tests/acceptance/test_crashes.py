"""Each part of the service is killed under load, and every accepted job must still end once, rightly."""

import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from paretoq import Client
from tests import workloads
from tests.load import audit, finished_total, mixed
from tests.stack import Stack
from tests.waiting import alive, eventually

pytestmark = pytest.mark.real_redis

JOBS = mixed(short=3000, long=4)
WITHOUT_RESCUE = """
from paretoq_runtime.settings import load_settings
from paretoq_worker import scheduler
from paretoq_worker.chores import rescue
scheduler.run_scheduler(load_settings(), [chore for chore in scheduler.CHORES if chore is not rescue.run])
"""


@pytest.fixture(scope="module")
def stack():
    with Stack(lease_s=2, drain_s=0.2, part_s=0.02) as stack:
        yield stack.start()


def under_load(stack):
    """A batch whose first long job has been split."""
    batch = stack.client.submit_batch(JOBS)
    eventually(lambda: stack.redis.keys(f"paretoq:parts:{batch.id}-*"))
    return batch


def kill_solver(stack):
    for solver in stack.solvers():
        solver.kill()


def kill_pool_processes(stack):
    for process in stack.pool_processes("short") + stack.pool_processes("long"):
        process.kill()


def restart(*names):
    def fault(stack):
        stack.kill(*names)
        stack.start(*names)

    fault.__name__ = "kill_" + "_and_".join(names)
    return fault


def freeze_past_the_lease(stack):
    rescues = stack.ledger().health.overview().totals.get("rescues", 0)
    for name in ("short", "long"):
        stack.signal(name, signal.SIGSTOP)
    eventually(lambda: stack.ledger().health.overview().totals.get("rescues", 0) > rescues, what="a rescue")
    for name in ("short", "long"):
        stack.signal(name, signal.SIGCONT)


def delete_the_brokers_queues(stack):
    for name in ("short", "long"):
        stack.signal(name, signal.SIGSTOP)
    assert stack.redis.delete(*stack.redis.keys("paretoq:celery:*"))
    for name in ("short", "long"):
        stack.signal(name, signal.SIGCONT)


FAULTS = [
    kill_solver,
    kill_pool_processes,
    restart("short", "long"),
    restart("api"),
    restart("scheduler"),
    restart("redis"),
    freeze_past_the_lease,
    delete_the_brokers_queues,
]


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.__name__)
def test_no_job_is_lost(stack, fault):
    before, batch = finished_total(stack), under_load(stack)
    fault(stack)
    audit(stack.client, batch, JOBS)
    assert finished_total(stack) == before + len(JOBS)
    assert all(process.poll() is None for process in stack.processes.values())


def test_the_audit_fails_with_rescue_switched_off(stack):
    stack.kill("scheduler")
    stack.spawn("scheduler", [sys.executable, "-c", WITHOUT_RESCUE])
    batch = under_load(stack)

    def caught_at_work():
        stack.signal("long", signal.SIGCONT)
        time.sleep(0.01)
        stack.signal("long", signal.SIGSTOP)
        time.sleep(0.05)
        return any(stack.redis.hget(key, "queue") == b"long" for key in stack.redis.keys("paretoq:lease:*"))

    eventually(caught_at_work)
    restart("long")(stack)
    eventually(lambda: stack.client.batch(batch).counts["queued"] == 0)
    with pytest.raises(TimeoutError):
        audit(stack.client, batch, JOBS, timeout_s=4)
    restart("scheduler")(stack)
    audit(stack.client, batch, JOBS)


def test_a_batch_is_whole_or_absent_when_the_api_dies_storing_it(stack):
    before, jobs = finished_total(stack), mixed(short=12_000, long=0)
    with ThreadPoolExecutor(1) as thread, Client(stack.url, retry_s=60) as client:
        sending = thread.submit(client.submit_batch, jobs)
        while not stack.redis.exists("paretoq:staging"):
            assert not sending.done()
        restart("api")(stack)
        assert client.wait_batch(sending.result()).counts["succeeded"] == len(jobs)
    assert finished_total(stack) == before + len(jobs)


def test_three_dead_solvers_fail_their_job_as_worker_lost(stack):
    job = stack.client.submit(**workloads.unsplittable())
    for attempt in (1, 2, 3):
        eventually(lambda attempt=attempt: stack.client.status(job).attempts == attempt)
        kill_solver(stack)
    job = stack.client.wait(job, 60)
    assert (job.status, job.attempts, job.error.code) == ("failed", 3, "worker_lost")


def test_sigterm_hands_a_job_back_without_using_an_attempt(stack):
    job = stack.client.submit(**workloads.unsplittable())
    eventually(lambda: stack.client.status(job).status == "running")
    family = stack.tree("long")
    stack.processes["long"].terminate()
    assert stack.processes["long"].wait(60) == 0
    assert (stack.client.status(job).status, stack.client.status(job).attempts) == ("queued", 0)
    eventually(lambda: not any(map(alive, family)))
    stack.client.cancel(job)
    stack.start("long")


def test_a_split_job_keeps_its_progress_across_a_deploy(stack):
    job, seen = stack.client.submit(**workloads.volume(200, 20)), [0]
    eventually(lambda: stack.redis.exists(f"paretoq:parts:{job.id}"))
    stack.processes["long"].terminate()
    assert stack.processes["long"].wait(60) == 0
    left = stack.client.status(job)
    assert (left.status, left.waiting_for, left.attempts, left.progress > 0) == ("queued", "worker", 1, True)
    stack.start("long")
    eventually(lambda: seen.append(stack.client.status(job).progress) or seen[-1] > left.progress)
    assert (min(seen[1:]), stack.client.cancel(job).started_at) == (left.progress, left.started_at)
    assert not stack.redis.keys("paretoq:part*") + stack.redis.keys("paretoq:found:*")


def test_a_healthy_job_rides_out_a_redis_outage_longer_than_its_lease(stack):
    job = stack.client.submit(**workloads.unsplittable())
    eventually(lambda: stack.client.status(job).status == "running")
    stack.signal("redis", signal.SIGSTOP)
    refusals = [stack.http.post("/v1/jobs", json=workloads.tiny())]
    stack.kill("redis")
    refusals += [stack.http.get("/readyz"), stack.http.get(f"/v1/jobs/{job.id}")]
    for refusal in refusals:
        assert (refusal.status_code, refusal.json()["code"], refusal.headers["retry-after"]) == (
            503,
            "store_unavailable",
            "1",
        )
    assert stack.http.get("/healthz").status_code == 200
    stack.start("redis")
    assert stack.client.execute(**workloads.tiny()) == workloads.TINY_ANSWER
    eventually(lambda: stack.ledger().store.now_ms() > int(stack.redis.hget("paretoq:sweep", "grace")) + 1000)
    assert stack.client.cancel(job).attempts == 1


def test_the_memory_limit_fails_the_job_and_spares_the_worker(stack):
    stack.kill("long")
    # This near its limit, the solver is replaced after every part of a job. So jobs are not split here.
    stack.spawn("long", memory_limit_bytes=330 << 20, precompile=True, part_s=60)
    input = {"criteria": workloads.minimised(6), "rows": workloads.sphere(1_900_000, 6)}
    job = stack.client.wait(stack.client.submit("front-sort", "1.0.0", input), 120)
    assert (job.error.code, job.attempts) == ("out_of_memory", 1)
    assert stack.client.wait(stack.client.submit(**workloads.brief()), 120).status == "succeeded"
