"""Quotas count what Redis really holds, and nothing that an owner sets going gets past them."""

import numpy as np
import pytest

from paretoq_api.frontier_views import frontier_json
from paretoq_frontiers import events, records
from paretoq_ledger.admission import Idempotency
from paretoq_ledger.jobs import NewJob
from paretoq_specs.errors import NotFound, QueueFull
from paretoq_specs.webhooks import Hook
from paretoq_stores import runs
from paretoq_worker.chores import schedules
from tests.integration.by_hand import OWNER, new_job, stored_bytes, work
from tests.integration.frontiers_by_hand import put, set_due, viewed

ONE = [{"name": "x", "direction": "minimize"}]
HOOK = Hook("http://127.0.0.1/hook")
STORING = {
    "jobs": lambda ledger, n: ledger.jobs.submit(OWNER, new_job(), Idempotency(str(n), "f" * 64)),
    "large jobs": lambda ledger, n: ledger.jobs.submit(OWNER, NewJob("t", "1", np.random.bytes(16_400), short=False)),
    "jobs with webhooks": lambda ledger, n: (ledger.jobs.submit(OWNER, new_job(webhook=HOOK)), work(ledger, "short")),
    "batches": lambda ledger, n: ledger.batches.submit(OWNER, [new_job()], Idempotency(str(n), "f" * 64)),
    "deliveries": lambda ledger, n: ledger.deliveries.test(OWNER, [Hook(f"{HOOK.url}/{n}")]),
}


@pytest.mark.real_redis
@pytest.mark.parametrize("what", STORING)
def test_what_is_counted_is_near_what_redis_says_it_holds(ledger, what):
    for n in range(200):
        STORING[what](ledger, n)
    redis = ledger.store.redis
    held = sum(redis.memory_usage(key, samples=0) for key in redis.keys(f"{ledger.store.prefix}*"))
    assert 0.9 < stored_bytes(ledger) / held < 2


def make_due(stores, count, owner=OWNER):
    for number in range(count):
        hooks = [{"url": HOOK.url}]
        put(stores, f"f{number}", owner, criteria=ONE, schedule={"cron": "* * * * *"}, webhooks=hooks)
        set_due(stores, f"f{number}", 1 + number + 100 * (owner != OWNER), owner)


def test_one_owners_schedules_cannot_fill_the_queue(new_stores):
    stores = new_stores(api_keys="local:a,other:b", max_queue_depth=6)
    make_due(stores, 8)
    make_due(stores, 1, "other")
    with stores.reading() as connection:
        assert {each.owner for each in records.due(connection, 1000, 2)} == {OWNER, "other"}
    schedules.run(stores)
    waiting = [stores.ledger.health.status(owner).quota.waiting_jobs for owner in (OWNER, "other")]
    assert waiting == [3, 1]
    assert stores.ledger.jobs.submit("other", new_job()).status == "queued"


def test_a_schedule_past_its_owners_quota_makes_no_job_and_says_so_once(new_stores, monkeypatch):
    stores = new_stores(max_owner_bytes=50_000)
    make_due(stores, 1)
    stores.ledger.store.call("HINCRBY", "usage", OWNER, 60_000)
    before = stored_bytes(stores.ledger)
    schedules.run(stores)
    assert viewed(stores, frontier_json.shown, "f0")["last_run"]["status"] == "queued"
    monkeypatch.setattr(runs, "_PATIENCE_MS", 0)
    for due_ms in (2, 3):
        set_due(stores, "f0", due_ms)
        schedules.run(stores)
    assert "would pass your quota" in viewed(stores, frontier_json.shown, "f0")["last_run"]["error"]["message"]
    with stores.reading() as connection:
        assert ([each.type for each in events.waiting(connection, 9)], stored_bytes(stores.ledger)) == (
            ["frontier.failed"],
            before,
        )


def test_deliveries_count_until_they_are_deleted(new_ledger):
    ledger = new_ledger(max_owner_bytes=10_000)
    sent = ledger.deliveries.test(OWNER, [HOOK] * 7)
    with pytest.raises(QueueFull):
        ledger.deliveries.test(OWNER, [HOOK] * 2)
    assert ledger.deliveries.cancel(OWNER, sent[0]["id"])["status"] == "cancelled"
    with pytest.raises(NotFound):
        ledger.deliveries.delete("another", sent[1]["id"])
    for each in sent[1:]:
        ledger.deliveries.delete(OWNER, each["id"])
    assert ledger.deliveries.claim(60, {}) == []
    ledger.deliveries.delete(OWNER, sent[0]["id"])
    assert stored_bytes(ledger) == 0
