"""Quotas, and results that have no room."""

import random

import numpy as np
import pytest

from paretoq_api.operations import frontiers
from paretoq_engine.exact.columns import Column
from paretoq_ledger.footprint import JOB_BYTES
from paretoq_ledger.leases import Outcome
from paretoq_runtime.results import text_of
from paretoq_specs.errors import QueueFull
from paretoq_stores import runs
from paretoq_stores.relay import relay_usage
from tests.integration.by_hand import OWNER, claim, expire, fields, keys, new_job, stored_bytes
from tests.integration.frontiers_by_hand import add, put, record_of, work
from tests.integration.test_retention import clear

MB = 10**6
ONE = [{"name": "x", "direction": "minimize"}]


def result(size):
    """One that packs to about `size` bytes."""
    return Outcome.of(b'"%b"' % random.Random(size).randbytes(size).hex().encode())


def finish(ledger, outcome):
    token, [job] = claim(ledger)
    ledger.leases.finish(token, [(job.id, outcome)])
    return fields(ledger, job.id)


@pytest.mark.parametrize("size", [100_000, MB], ids=["in one step", "in chunks"])
def test_a_result_without_room_waits_until_something_is_deleted(new_ledger, size):
    ledger = new_ledger(max_owner_bytes=int(1.7 * size))
    first, second = (ledger.jobs.submit(OWNER, new_job()).id for _ in range(2))
    assert finish(ledger, result(size))["status"] == "succeeded"
    parked = finish(ledger, result(size))
    assert (parked["status"], parked["attempts"], parked["waiting_for"]) == ("queued", 0, "storage")
    assert (claim(ledger)[1], ledger.leases.end_storage_waits()) == ([], 0)
    assert "wait for room for their results: 1" in str(ledger.health.status().warnings)
    ledger.retention.delete("job", OWNER, first)
    assert ledger.leases.end_storage_waits() == 1
    assert finish(ledger, result(size))["status"] == "succeeded"
    job = ledger.jobs.get(OWNER, second)
    assert (
        b"".join(map(text_of, ledger.jobs.result_chunks(second, job.chunks))).strip(b'"')
        == random.Random(size).randbytes(size).hex().encode()
    )
    assert (clear(ledger), stored_bytes(ledger)) == (set(), 0)


def test_a_result_fails_if_it_could_never_fit_or_has_waited_too_long(new_ledger):
    ledger = new_ledger(max_owner_bytes=MB)
    ids = [ledger.jobs.submit(OWNER, new_job()).id for _ in range(4)]
    never, *_ = (finish(ledger, result(size)) for size in (2 * MB, 800_000, 800_000, 800_000))
    assert (never["error"]["code"], "more than there could be room" in never["error"]["message"]) == (
        "out_of_storage",
        True,
    )
    ledger.jobs.cancel(OWNER, [ids[2]])
    assert ledger.leases.end_storage_waits(patience_s=0) == 1
    assert [fields(ledger, id)["status"] for id in ids] == ["failed", "succeeded", "cancelled", "failed"]
    assert (clear(ledger), stored_bytes(ledger)) == (set(), 0)


@pytest.mark.parametrize("end", ["cancelled", "lost"])
def test_half_a_result_is_never_seen_and_is_freed(ledger, monkeypatch, end):
    id, run = ledger.jobs.submit(OWNER, new_job()).id, ledger.store.run
    before, (token, _) = stored_bytes(ledger), claim(ledger)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(
            ledger.store, "run", lambda script, **rest: 1 / 0 if script == "lease_finish" else run(script, **rest)
        )
        ledger.leases.finish(token, [(id, result(MB))])
    assert (stored_bytes(ledger) > MB, ledger.jobs.get(OWNER, id).chunks) == (True, 0)
    ledger.jobs.cancel(OWNER, [id]) if end == "cancelled" else expire(ledger, token)
    assert (stored_bytes(ledger) <= before, ledger.store.call("HEXISTS", f"job:{id}", "out:0")) == (True, 0)


def test_a_chunk_that_is_sent_twice_is_charged_once(ledger, monkeypatch):
    id = ledger.jobs.submit(OWNER, new_job()).id
    token, _ = claim(ledger)
    run = ledger.store.run
    charges = []

    def twice(script, **arguments):
        if script == "result_stage":
            run(script, **arguments)
            before = stored_bytes(ledger)
            reply = run(script, **arguments)
            charges.append(stored_bytes(ledger) - before)
            return reply
        return run(script, **arguments)

    monkeypatch.setattr(ledger.store, "run", twice)
    ledger.leases.finish(token, [(id, result(MB))])
    assert fields(ledger, id)["status"] == "succeeded"
    assert len(charges) > 2
    assert set(charges) == {0}


def test_the_relay_makes_up_for_changes_that_redis_never_heard_of(stores):
    record = stores.ledger.database_record
    put(stores, "f", criteria=ONE)
    actual = stored_bytes(stores.ledger)
    assert actual > 0
    record.set_frontier_bytes({OWNER: 1, "has-no-frontier": MB})
    relay_usage(stores)
    assert stored_bytes(stores.ledger) == actual
    assert stored_bytes(stores.ledger, "has-no-frontier") == 0


def test_a_quota_stops_one_owner_and_a_refusal_keeps_nothing(new_stores):
    stores = new_stores(max_owner_bytes=MB, max_owner_jobs=2)
    ledger, numbers = stores.ledger, np.random.default_rng(0).random(200_000)
    put(stores, "f", criteria=ONE)
    for _ in range(2):
        ledger.jobs.submit(OWNER, new_job())
    before = keys(ledger), stored_bytes(ledger)
    many = [
        {"id": f"{at}", "values": {"x": x}, "metadata": {"x": x * 3}} for at, x in enumerate(numbers[:10_000].tolist())
    ]
    for refused, says in (
        (lambda: ledger.jobs.submit(OWNER, new_job()), "2 jobs waiting"),
        (lambda: ledger.batches.submit(OWNER, [new_job()]), "2 jobs waiting"),
        (lambda: runs.start_now(stores, OWNER, "f"), "2 jobs waiting"),
        (lambda: ledger.datasets.put(OWNER, [Column(numbers)]), "more than all of your quota of 1,000,000"),
        (lambda: add(stores, "f", many), "quota of 1,000,000"),
    ):
        with pytest.raises(QueueFull, match=says):
            refused()
    assert (keys(ledger), stored_bytes(ledger)) == before
    assert record_of(stores, "f").candidate_count == 0
    ledger.jobs.submit("another", new_job())
    status = ledger.health.status(OWNER)
    assert (status.quota.waiting_jobs, status.quota.max_waiting_jobs, status.owners_at_quota) == (2, 2, 1)


def test_several_owners_get_half_each_by_default(new_ledger):
    alone, shared = (new_ledger(api_keys=keys).health.status("a") for keys in ("a:1,a:2", "a:1,b:2"))
    assert (alone.quota.max_stored_bytes, alone.quota.max_waiting_jobs) == (None, None)
    assert shared.quota.max_waiting_jobs == 250_000
    assert shared.quota.max_stored_bytes == (shared.redis_max_bytes and pytest.approx(0.35 * shared.redis_max_bytes))


def test_a_generation_without_room_waits_until_its_frontier_is_pruned(new_stores):
    stores = new_stores(max_owner_bytes=MB * 2 // 5)
    ledger = stores.ledger
    put(stores, "f", criteria=ONE)
    add(stores, "f", [{"id": f"{at}", "values": {"x": at}} for at in range(1000)])
    for _ in range(20):
        before = stored_bytes(ledger)
        id = runs.start_now(stores, OWNER, "f", is_admitted=True).id  # as a schedule's runs are
        work(stores)
        if fields(ledger, id)["status"] != "succeeded":
            break
    assert (fields(ledger, id)["waiting_for"], stored_bytes(ledger)) == ("storage", before + JOB_BYTES)
    with pytest.raises(QueueFull, match="prune"):
        ledger.jobs.submit(OWNER, new_job())
    frontiers.remove(stores, OWNER, "f", "7")
    latest = frontiers.prune(stores, OWNER, "f", 1000)["oldest_generation"]
    assert (ledger.leases.end_storage_waits(), work(stores)) == (1, [id])
    assert record_of(stores, "f").latest_generation == latest + 1
    frontiers.delete(stores, OWNER, "f")
    assert (clear(ledger), stored_bytes(ledger)) == (set(), 0)
