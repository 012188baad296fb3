"""Redis's clock jumps. It cannot be set, so what was stored is moved the other way."""

from paretoq_frontiers import records
from paretoq_specs.webhooks import Hook
from paretoq_worker.chores import schedules
from tests.integration.by_hand import OWNER, claim, fields, new_job, work
from tests.integration.frontiers_by_hand import put, record_of
from tests.integration.frontiers_by_hand import work as recompute_next

DAY_MS = 86_400_000
YEAR_MS = 365 * DAY_MS


def shift_stored_times(ledger, by_ms):
    store = ledger.store
    store.call("INCRBY", "clock", by_ms)
    outboxes = [key.decode().removeprefix(store.prefix) for key in store.redis.keys(f"{store.prefix}outbox*")]
    for key in ("finished", "leases", *outboxes):
        for member in store.call("ZRANGE", key, 0, -1):
            store.call("ZINCRBY", key, by_ms, member)
    for start in store.call("ZRANGE", "gaps", 0, -1):
        end = store.call("ZSCORE", "gaps", start)
        store.call("ZREM", "gaps", start)
        store.call("ZADD", "gaps", int(float(end)) + by_ms, int(start) + by_ms)


def let_pass(ledger, ms):
    """With a scheduler looking all the while."""
    shift_stored_times(ledger, -ms)
    ledger.store.call("SET", "clock", ledger.store.now_ms())


def is_kept(ledger, job):
    ledger.retention.clear_some()
    return bool(ledger.store.call("EXISTS", f"job:{job.id}"))


def finished_job(ledger):
    job = ledger.jobs.submit(OWNER, new_job())
    work(ledger, "short")
    return job


def test_a_jump_forward_purges_nothing_and_retention_then_runs_its_course(ledger):
    ledger.leases.watch_clock()
    job = finished_job(ledger)
    let_pass(ledger, 3 * DAY_MS)
    shift_stored_times(ledger, -YEAR_MS)
    assert is_kept(ledger, job)
    assert ledger.leases.watch_clock() >= YEAR_MS
    later = finished_job(ledger)
    kept = []
    for days in (3, 2, 3):
        let_pass(ledger, days * DAY_MS)
        kept.append((is_kept(ledger, job), is_kept(ledger, later)))
    assert kept == [(True, True), (False, True), (False, False)]


def test_after_a_jump_back_nothing_waits_for_the_clock_to_catch_up(ledger):
    ledger.leases.watch_clock()
    done = finished_job(ledger)
    ledger.jobs.submit(OWNER, new_job())
    claim(ledger)
    ledger.deliveries.test(OWNER, [Hook("http://127.0.0.1/hook")])
    shift_stored_times(ledger, YEAR_MS)
    assert ledger.deliveries.claim(60, {}) == []
    assert ledger.leases.watch_clock() < -YEAR_MS + DAY_MS
    assert len(ledger.deliveries.claim(60, {})) == 1
    assert ledger.store.call("ZCOUNT", "leases", ledger.store.now_ms() + 60_000, "+inf") == 0
    assert fields(ledger, done.id)["status"] == "succeeded"
    let_pass(ledger, 8 * DAY_MS)
    assert not is_kept(ledger, done)


def test_a_schedule_goes_on_after_a_jump_forward_and_back(stores):
    put(stores, "f", criteria=[{"name": "x", "direction": "minimize"}], schedule={"cron": "0 2 * * *"})
    tonight_ms = record_of(stores, "f").next_run_ms
    runs_made = []
    for now_ms in (tonight_ms + YEAR_MS, tonight_ms - 3_600_000, tonight_ms, tonight_ms - 5000, tonight_ms + 1000):
        schedules.run(stores, now_ms)
        runs_made.append(len(recompute_next(stores)))
    assert runs_made == [1, 0, 1, 0, 0]
    with stores.reading() as connection:
        assert records.soonest_run_ms(connection) == tonight_ms + DAY_MS
