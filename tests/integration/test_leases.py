import pytest

from paretoq_ledger.leases import Outcome
from paretoq_specs.errors import NewerFormat
from tests.integration.by_hand import OWNER, claim, expire, fields, new_job, work


def test_a_second_ticket_finds_nothing_and_a_replayed_claim_finds_the_same(ledger):
    id = ledger.jobs.submit(OWNER, new_job()).id
    token, first = claim(ledger)
    assert [job.id for job in first] == [id]
    assert claim(ledger)[1] == []
    assert ledger.leases.claim(token, "w", ["short"]) == first
    assert fields(ledger, id)["attempts"] == 1


def test_a_stale_attempt_cannot_write(ledger):
    id = ledger.jobs.submit(OWNER, new_job()).id
    stale, _ = claim(ledger)
    assert expire(ledger, stale) == [id]
    current, _ = claim(ledger)
    assert ledger.leases.renew(stale, id, 0.5) == "stop"
    assert ledger.leases.finish(stale, [(id, Outcome.of(b'{"from":"stale"}'))]) == 0
    assert ledger.leases.finish(current, [(id, Outcome.of(b'{"from":"current"}'))]) == 1
    assert ledger.leases.finish(current, [(id, Outcome("solver_error", "replayed"))]) == 0
    assert ledger.jobs.get(OWNER, id).result == b'{"from":"current"}'


def test_a_cancel_beats_a_later_finish_and_loses_to_an_earlier_one(ledger):
    early, late = (ledger.jobs.submit(OWNER, new_job()).id for _ in range(2))
    work(ledger, "short", 1)
    token, _ = claim(ledger)
    ledger.jobs.cancel(OWNER, [early, late])
    assert ledger.leases.finish(token, [(late, Outcome.of(b"{}"))]) == 0
    assert [fields(ledger, id)["status"] for id in (early, late)] == ["succeeded", "cancelled"]


def test_three_crashes_fail_a_job_and_handing_back_counts_for_nothing(ledger):
    id = ledger.jobs.submit(OWNER, new_job()).id
    for _ in range(5):
        ledger.leases.finish(claim(ledger)[0], [])
    assert (fields(ledger, id)["status"], fields(ledger, id)["attempts"]) == ("queued", 0)
    expire(ledger, claim(ledger)[0])
    ledger.leases.crashed(claim(ledger)[0], "it died")
    assert fields(ledger, id)["status"] == "queued"
    expire(ledger, claim(ledger)[0])
    job = fields(ledger, id)
    assert (job["status"], job["attempts"], job["error"]["code"]) == ("failed", 3, "worker_lost")


@pytest.mark.parametrize("together", ["in a chunk", "on a worker"])
@pytest.mark.parametrize("guilty", [0, 3])
def test_only_the_job_that_kills_its_worker_is_failed(ledger, together, guilty):
    batch = ledger.batches.submit(OWNER, [new_job()] * 4).id
    poison = f"{batch}-{guilty}"
    for life in range(20):
        slots, most = (1, 10) if together == "in a chunk" else (4, 1)
        attempts = [claim(ledger, "batch", f"worker-{life}", most) for _ in range(slots)]
        attempts = [(token, [job.id for job in jobs]) for token, jobs in attempts if jobs]
        if any(poison in ids for _, ids in attempts):
            expire(ledger, *(token for token, _ in attempts))
            continue
        for token, ids in attempts:
            ledger.leases.finish(token, [(id, Outcome.of(b"{}")) for id in ids])
    counts = ledger.batches.get(OWNER, batch).counts
    assert counts == {"queued": 0, "running": 0, "succeeded": 3, "failed": 1, "cancelled": 0}
    assert fields(ledger, poison)["error"]["code"] == "worker_lost"


def test_after_an_outage_a_worker_has_time_to_renew(ledger):
    id = ledger.jobs.submit(OWNER, new_job()).id
    token, _ = claim(ledger)
    ledger.store.call("HSET", "sweep", "last", ledger.store.now_ms() - 60_000, "grace", 0)
    ledger.store.call("ZADD", "leases", 0, token)
    assert ledger.leases.sweep(outage_s=30) == ledger.leases.sweep(outage_s=30) == []
    assert ledger.leases.renew(token, id, None) == "go on"
    assert expire(ledger) == []


def test_lost_tickets_are_replaced_without_flooding_a_backlog(ledger):
    ledger.batches.submit(OWNER, [new_job()] * 500)
    assert ledger.leases.republish_messages() == 0
    ledger.store.call("DEL", "celery:batch")
    assert ledger.leases.republish_messages() == ledger.store.call("LLEN", "celery:batch") == 64


def test_a_single_long_job_goes_before_a_batch_of_them(ledger):
    ledger.batches.submit(OWNER, [new_job(short=False)] * 3)
    single = ledger.jobs.submit(OWNER, new_job(short=False)).id
    assert [job.id for job in claim(ledger, "long")[1]] == [single]


def test_an_evicted_job_does_not_block_its_queue(ledger):
    evicted, next_in_line = (ledger.jobs.submit(OWNER, new_job()).id for _ in range(2))
    ledger.store.call("DEL", f"job:{evicted}")
    assert ledger.health.overview().queues[0]["depth"] == 2
    assert work(ledger, "short") == [next_in_line]


def test_the_format_is_recorded_and_a_newer_one_refused(ledger):
    ledger.jobs.submit(OWNER, new_job())
    assert ledger.store.call("GET", "format") == b"3"
    ledger.store.call("SET", "format", 4)
    for step in (lambda: ledger.jobs.submit(OWNER, new_job()), lambda: claim(ledger)):
        with pytest.raises(NewerFormat, match="format version 4, and this paretoq reads up to 3"):
            step()
