"""Split jobs, one step at a time, with parts of no time at all."""

import random
from unittest.mock import ANY

import numpy as np
import pytest

from paretoq import solve
from paretoq_engine.solvers.context import SolverContext
from paretoq_engine.solvers.volume import exclusive
from paretoq_ledger.jobs import NewJob
from paretoq_runtime.results import text_of
from paretoq_runtime.settings import Settings
from paretoq_specs import jsontext
from paretoq_specs.errors import NotFound
from paretoq_specs.models import STATUSES
from paretoq_worker.execution import execute
from paretoq_worker.splitting import Splitter
from tests import workloads
from tests.integration.by_hand import OWNER, claim, expire, fields, only_redis, stored_bytes
from tests.integration.test_retention import clear

VOLUME = workloads.volume(30, 9)
SETTINGS = Settings(part_s=1e-9)
WORKER = {"id": "w", "queues": ["long"], "slots": 1, "threads": 1}
CHANCE = np.random.default_rng(0)
JOBS = {
    "contributions": VOLUME | {"input": VOLUME["input"] | {"contributions": True}},
    "estimate": VOLUME | {"input": VOLUME["input"] | {"method": "estimate", "relative_error": 0.005}},
    "front": workloads.job(
        "pareto-front-find", {"criteria": workloads.minimised(9), "rows": CHANCE.random((9000, 9)).tolist()}, "2.0.0"
    ),
    "resampling": workloads.job(
        "front-confidence",
        {"criteria": workloads.minimised(2), "rows": CHANCE.random((90, 2)).tolist(), "candidates": list("abc") * 30},
    ),
}


@pytest.fixture(autouse=True)
def small_steps(monkeypatch):
    monkeypatch.setattr(exclusive, "_STEPS", 50_000)
    monkeypatch.setattr(exclusive, "_STEPS_A_CELL", 0)


def submit(ledger, job=VOLUME, **more):
    return ledger.jobs.submit(
        OWNER, NewJob(job["tool"], job["version"], jsontext.dumps(job["input"]), False, **more)
    ).id


def attempt(ledger, splitter=None):
    token, [job] = claim(ledger, "long")
    return token, [
        (job.id, execute(job, only_redis(ledger), SolverContext(), splitter or Splitter(ledger.leases, SETTINGS)))
    ]


@pytest.mark.parametrize("name", JOBS)
def test_parts_in_any_order_with_losses_give_the_very_same_answer(ledger, name):
    chance, id, running, progress, lost = random.Random(name), submit(ledger, JOBS[name]), [], [0], set()
    ledger.health.announce("workers", WORKER | {"slots": 3}, 60)
    workers = [Splitter(ledger.leases, SETTINGS) for _ in range(3)]
    while not (job := ledger.jobs.get(OWNER, id)).final:
        progress.append(job.progress or 0)
        queue = ledger.health.overview().queues[2]
        if queue.depth + queue.parts and len(running) < 3:
            running.append(attempt(ledger, chance.choice(workers)))
            continue
        token, outcomes = running.pop(chance.randrange(len(running)))
        if chance.random() < 0.1 and outcomes[0][0] not in lost:
            lost.add(outcomes[0][0])
            assert expire(ledger, token) == [id]
            assert ledger.leases.finish(token, outcomes) == 0
        else:
            assert [ledger.leases.finish(token, outcomes) for _ in range(2)] == [1, 0]
    assert jsontext.loads(b"".join(map(text_of, ledger.jobs.result_chunks(id, job.chunks)))) == solve(**JOBS[name])
    assert (progress == sorted(progress), progress[-1] > 0.5, job.attempts) == (True, True, 1 + len(lost))
    assert ledger.health.overview().totals["parts"] > 3
    assert (clear(ledger), stored_bytes(ledger)) == ({"workers"}, 0)


def test_the_caller_sees_one_job_and_one_cancel_ends_every_part(ledger):
    id = submit(ledger)
    ledger.leases.finish(*attempt(ledger))
    token, [(part, outcome)] = attempt(ledger)
    assert [(job.id, job.status) for job in ledger.jobs.page(OWNER, STATUSES, [VOLUME["tool"]], None, 9)[0]] == [
        (id, "running")
    ]
    ledger.jobs.cancel(OWNER, [part])
    with pytest.raises(NotFound):
        ledger.jobs.get(OWNER, part)
    assert ledger.leases.renew(token, part, None) == "go on"
    ledger.jobs.cancel(OWNER, [id])
    assert (ledger.leases.renew(token, part, None), ledger.leases.finish(token, [(part, outcome)])) == ("stop", 0)
    assert (claim(ledger, "long")[1], clear(ledger), stored_bytes(ledger)) == ([], set(), 0)


def test_a_job_whose_worker_leaves_is_queued_with_its_work_kept(ledger):
    id = submit(ledger)
    ledger.health.announce("workers", WORKER, 60)
    for _ in range(2):
        ledger.leases.finish(*attempt(ledger))
        assert fields(ledger, id)["status"] == "running"
    ledger.health.announce("workers", WORKER, 0)
    left = fields(ledger, id)
    assert (left["status"], left["waiting_for"], left["attempts"], left["progress"] > 0) == (
        "queued",
        "worker",
        1,
        True,
    )
    claim(ledger, "long")
    assert fields(ledger, id) == left | {"status": "running", "waiting_for": None, "ran_s": ANY}


def test_the_time_limit_counts_while_any_part_runs_and_only_once(ledger):
    id = submit(ledger, time_limit_s=100)
    ledger.leases.finish(*attempt(ledger))
    parts = [attempt(ledger) for _ in range(2)]
    for expected in ("go on", "stop"):
        ledger.store.call("HINCRBY", f"job:{id}", "ticked", -3_600_000)  # it has waited an hour for its turn
        for token, _ in parts:
            ledger.store.call("HINCRBY", f"lease:{token}", "heard", -55_000)
        assert [ledger.leases.renew(token, part, None) for token, [(part, _)] in parts] == [expected] * 2
    assert fields(ledger, id)["error"]["message"].startswith("the job passed its time limit of 100 s")


def test_a_part_that_crashes_three_times_fails_its_job(ledger):
    id = submit(ledger)
    ledger.leases.finish(*attempt(ledger))
    for _ in range(3):
        ledger.leases.crashed(claim(ledger, "long")[0], "it died")
    assert (fields(ledger, id)["error"]["code"], fields(ledger, id)["attempts"]) == ("worker_lost", 3)
    assert (clear(ledger), stored_bytes(ledger)) == (set(), 0)


def test_parts_of_another_release_are_not_mixed_with_this_ones(ledger, monkeypatch):
    id = submit(ledger)
    ledger.leases.finish(*attempt(ledger))
    monkeypatch.setattr(exclusive, "_STEPS", 10**9)
    while not (job := ledger.jobs.get(OWNER, id)).final:
        ledger.leases.finish(*attempt(ledger))
    assert (jsontext.loads(job.result), job.attempts) == (solve(**VOLUME), 1)
