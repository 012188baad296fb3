import numpy as np
import pytest

from paretoq_engine.exact.columns import Column
from paretoq_ledger.admission import Idempotency
from paretoq_ledger.retention import Retention
from paretoq_specs.errors import NotFound, QueueFull, StoreUnavailable
from paretoq_specs.models import STATUSES
from tests.integration.by_hand import OWNER, claim, fields, keys, new_job, stored_bytes, work

LASTING = {"format", "database", "sequence", "counts", "totals", "terms", "usage", "sweep"}


def clear(ledger):
    ledger.leases.end_storage_waits()
    while Retention(ledger.store, 0).clear_some(abandoned_after_ms=0, least_dataset_ms=0):
        pass
    return {key for key in keys(ledger) - LASTING if not key.startswith("celery:")}


def test_finished_jobs_and_batches_leave_nothing_behind(ledger):
    ledger.jobs.submit(OWNER, new_job(), Idempotency("a", "1"))
    batch = ledger.batches.submit(OWNER, [new_job()] * 1100, Idempotency("b", "2")).id
    work(ledger, "short")
    work(ledger, "batch")
    ledger.batches.cancel(OWNER, batch)
    assert not ledger.retention.clear_some()
    assert ledger.batches.get(OWNER, batch).counts["succeeded"] == 100
    assert clear(ledger) == set()
    assert set(ledger.health.overview().counts.values()) == {0}
    assert stored_bytes(ledger) == 0


def test_a_batch_keeps_its_finished_jobs_while_any_is_unfinished(ledger):
    batch = ledger.batches.submit(OWNER, [new_job()] * 2).id
    work(ledger, "batch", 1)
    clear(ledger)
    assert fields(ledger, f"{batch}-0")["status"] == "succeeded"


def test_a_batch_whose_api_dies_midway_is_never_seen_or_run(ledger, monkeypatch):
    run = ledger.store.run

    def dying(script, **arguments):
        if script == "batch_accept":
            raise SystemExit
        return run(script, **arguments)

    monkeypatch.setattr(ledger.store, "run", dying)
    with pytest.raises(SystemExit):
        ledger.batches.submit(OWNER, [new_job()] * 1200)
    assert len(keys(ledger)) > 1200
    assert ledger.jobs.page(OWNER, STATUSES, ["knapsack-01-solve"], None, 10) == ([], None)
    assert ledger.batches.page(OWNER, None, 10) == ([], None)
    assert claim(ledger, "batch")[1] == []
    assert clear(ledger) == set()


def test_a_data_set_is_kept_while_a_job_needs_it(ledger):
    id = ledger.datasets.put(OWNER, [Column(np.arange(3.0))])
    job = ledger.jobs.submit(OWNER, new_job(dataset=id)).id
    batch = ledger.batches.submit(OWNER, [new_job(dataset=id)]).id
    for cancel in (lambda: ledger.jobs.cancel(OWNER, [job]), lambda: ledger.batches.cancel(OWNER, batch)):
        clear(ledger)
        assert ledger.datasets.columns(OWNER, id)[0].doubles.tolist() == [0, 1, 2]
        cancel()
    assert clear(ledger) == set()
    with pytest.raises(NotFound):
        ledger.datasets.columns(OWNER, id)


def test_a_data_set_that_is_cleared_midway_is_refused_and_may_be_sent_again(ledger, monkeypatch):
    columns = [Column(np.arange(3.0))]
    run = ledger.store.run

    def cleared_before_the_outline(script, **arguments):
        if arguments.get("field") == "outline":
            clear(ledger)
        return run(script, **arguments)

    with monkeypatch.context() as patch:
        patch.setattr(ledger.store, "run", cleared_before_the_outline)
        with pytest.raises(StoreUnavailable, match="send it again"):
            ledger.datasets.put(OWNER, columns)
    id = ledger.datasets.put(OWNER, columns)
    assert ledger.datasets.columns(OWNER, id)[0].doubles.tolist() == [0, 1, 2]


def test_only_its_owner_deletes_a_job_or_a_batch(ledger):
    job = ledger.jobs.submit(OWNER, new_job()).id
    batch = ledger.batches.submit(OWNER, [new_job()]).id
    work(ledger, "short")
    work(ledger, "batch")
    before = keys(ledger)
    for kind, id in (("job", job), ("batch", batch)):
        with pytest.raises(NotFound):
            ledger.retention.delete(kind, "another", id)
    assert keys(ledger) == before


def test_a_full_queue_refuses_new_work_but_not_a_replay(new_ledger):
    ledger = new_ledger(max_queue_depth=3)
    first = ledger.jobs.submit(OWNER, new_job(), Idempotency("a", "1")).id
    with pytest.raises(QueueFull):
        ledger.batches.submit(OWNER, [new_job()] * 3)
    ledger.batches.submit(OWNER, [new_job()] * 2)
    with pytest.raises(QueueFull):
        ledger.jobs.submit(OWNER, new_job())
    assert ledger.jobs.submit(OWNER, new_job(), Idempotency("a", "1")).id == first
