"""A run is a row in the database and a job in Redis, under one id. The row is the record, and the job does the work."""

from dataclasses import asdict, dataclass
from datetime import datetime

from sqlalchemy import Connection

from paretoq_frontiers import events, records, runs
from paretoq_frontiers.records import FrontierRecord
from paretoq_frontiers.runs import Ending, Run, UnfinishedRun
from paretoq_ledger import Ledger
from paretoq_ledger.jobs import StoredJob
from paretoq_ledger.keys import new_id
from paretoq_ledger.recomputations import Recomputation
from paretoq_specs.errors import NotFound, QueueFull
from paretoq_specs.times import milliseconds_of, stamp
from paretoq_stores import Stores

# How long a scheduled run waits for room in its owner's quota, as a result does.
_PATIENCE_MS = 3_600_000
_OUT_OF_STORAGE = "out_of_storage"


@dataclass(frozen=True)
class RunSummary:
    job_id: str
    trigger: str
    status: str
    created_at: str
    finished_at: str | None
    error: dict[str, str] | None


def start_now(
    stores: Stores, owner: str, name: str, idempotency: str | None = None, *, is_admitted: bool = False
) -> StoredJob:
    """The job comes first, since Redis may refuse it or know its key. If the row is then lost, its worker writes it."""
    with stores.reading() as connection:
        uid = records.read(connection, owner, name).uid
    asked = Recomputation(name, uid, "manual")
    job = stores.ledger.recomputations.submit(owner, new_id(), asked, idempotency=idempotency, is_admitted=is_admitted)
    if not job.final:
        record_start(stores, owner, asked, job)
    return job


def record_start(stores: Stores, owner: str, asked: Recomputation, job: StoredJob) -> None:
    with stores.writing() as connection:
        frontier = records.find(connection, owner, asked.name, locked=True)
        if frontier and frontier.uid == asked.uid:
            runs.begin(connection, frontier, Run(job.id, _milliseconds(job.created_at)))


def reconcile(stores: Stores) -> None:
    """Give a job to each unfinished run that has none, and record the end of each whose job has ended."""
    with stores.reading() as connection:
        unfinished = runs.unfinished(connection)
    statuses = stores.ledger.recomputations.statuses([each.run.id for each in unfinished])
    refusals: dict[str, str] = {}
    for each, status in zip(unfinished, statuses, strict=True):
        if status is None and each.owner not in refusals:
            try:
                _submit(stores.ledger, each)
            except QueueFull as refusal:
                refusals[each.owner] = refusal.detail
                _end_if_out_of_patience(stores, each, refusal.detail)
        elif status not in (None, "queued", "running"):
            record_end(stores, each.owner, each.run.id)


def _end_if_out_of_patience(stores: Stores, unfinished: UnfinishedRun, refusal: str) -> None:
    """Only the first of several such failures in a row is told, since each message takes more room."""
    run = unfinished.run
    now_ms = stores.ledger.store.now_ms()
    if now_ms - run.created_ms < _PATIENCE_MS:
        return
    message = f"the scheduled run found no room for an hour: {refusal}"
    with stores.writing() as connection:
        frontier = records.find(connection, unfinished.owner, unfinished.frontier_name, locked=True)
        ending = Ending("failed", now_ms, {"code": _OUT_OF_STORAGE, "message": message})
        if (
            frontier
            and runs.end(connection, run.id, ending)
            and runs.error_before(connection, frontier, run.id) != _OUT_OF_STORAGE
        ):
            facts = {"job": run.id, "error": _OUT_OF_STORAGE, "message": message}
            events.announce(connection, frontier, "frontier.failed", facts, now_ms)


def _submit(ledger: Ledger, unfinished: UnfinishedRun) -> None:
    run = unfinished.run
    asked = Recomputation(unfinished.frontier_name, unfinished.frontier_uid, run.trigger)
    ledger.recomputations.submit(unfinished.owner, run.id, asked, due_ms=run.due_ms, is_admitted=True)


def record_end(stores: Stores, owner: str, job_id: str) -> None:
    """For a job that failed or was cancelled. One that made a generation ended its run with it."""
    job = _job(stores.ledger, owner, job_id)
    if job is None or job.frontier is None or not job.final:
        return
    # A job that succeeded and left its run unfinished did so in a database that a backup has since replaced.
    status = "cancelled" if job.status == "succeeded" else job.status
    ending = Ending(status, _milliseconds(job.finished_at), asdict(job.error) if job.error else None)
    with stores.writing() as connection:
        frontier = records.find(connection, owner, job.frontier, locked=True)
        if frontier and runs.end(connection, job.id, ending) and job.error:
            facts = {"job": job.id, "error": job.error.code, "message": job.error.message}
            events.announce(connection, frontier, "frontier.failed", facts, ending.finished_ms)


def last_run(ledger: Ledger, connection: Connection, frontier: FrontierRecord) -> RunSummary | None:
    """The row knows how a run ended. Until it does, the job knows more."""
    run = runs.last(connection, frontier)
    if run is None:
        return None
    started = {"job_id": run.id, "trigger": run.trigger, "created_at": stamp(run.created_ms)}
    if run.ending:
        ending = run.ending
        return RunSummary(**started, status=ending.status, finished_at=stamp(ending.finished_ms), error=ending.error)
    job = _job(ledger, frontier.owner, run.id)
    if job is None:
        return RunSummary(**started, status="queued", finished_at=None, error=None)
    if job.status == "succeeded":  # after the instant that `connection` shows, which lacks its generation
        return RunSummary(**started, status="running", finished_at=None, error=None)
    error = asdict(job.error) if job.error else None
    return RunSummary(**started, status=job.status, finished_at=job.finished_at, error=error)


def _job(ledger: Ledger, owner: str, id: str) -> StoredJob | None:
    try:
        return ledger.jobs.get(owner, id)
    except NotFound:
        return None


def _milliseconds(time: str | None) -> int:
    assert time is not None
    return milliseconds_of(datetime.fromisoformat(time))
