"""From a request to a changed frontier: its candidates, its history, and the frontier as a whole."""

from contextlib import suppress
from typing import Any

from sqlalchemy import Connection

from paretoq_api.operations import OperationContext
from paretoq_api.operations.first_candidates import learn_from
from paretoq_engine.frontiers.candidates import Candidates, check_reach, checked_candidates
from paretoq_engine.frontiers.export import checked_export
from paretoq_engine.frontiers.settings import FrontierSettings
from paretoq_frontiers import candidates, contents, generations, receipts, records, runs
from paretoq_frontiers.records import FrontierRecord
from paretoq_ledger.footprint import JOB_BYTES
from paretoq_specs import jsontext
from paretoq_specs.errors import Conflict, LimitExceeded, StoreUnavailable, quote
from paretoq_specs.frontier_names import check_name
from paretoq_specs.large_json.lazy import fully_parsed
from paretoq_specs.large_json.parsing import parse_lazily
from paretoq_specs.large_json.spans import Text
from paretoq_specs.limits import Limits
from paretoq_stores import Stores
from paretoq_stores.runs import start_now

_TRIES = 3


def add(
    context: OperationContext, owner: str, body: Text, name: str, recompute: bool, receipt: str = ""
) -> dict[str, Any]:
    if recompute:  # asked first, so that a refusal leaves the candidates as they were
        context.ledger.admission.check(owner, JOB_BYTES, jobs=1)
    counts = _add(context, owner, body, name, receipt)
    job = start_now(context.stores, owner, name, receipt or None, is_admitted=True).wire() if recompute else None
    return counts | {"job": job}


def _add(context: OperationContext, owner: str, body: Text, name: str, receipt: str) -> dict[str, Any]:
    """The check may take long, so it holds no lock, and is made again if the settings changed meanwhile."""
    now_ms = context.ledger.store.now_ms()
    for _ in range(_TRIES):
        with context.stores.reading() as connection:
            seen = records.read(connection, owner, name)
        with context.checking(len(body)):
            document = parse_lazily(body, context.settings)
            settings = FrontierSettings(seen.settings)
            sent = checked_candidates(document, settings, context.settings, now_ms)
            check_reach(sent, settings, seen.pinned_reference)
        sent = sent.take(sent.rows_by_id())
        told = fully_parsed(document, but=["candidates"])
        failed = {each["id"]: each["reason"] for each in told.get("failed", ())}
        with context.stores.changing(owner) as connection:
            frontier = records.lock(connection, owner, name)
            counts: dict[str, Any] | None = receipts.answer_to(connection, receipt, now_ms)
            if not counts and (frontier.uid, frontier.settings_revision) == (seen.uid, seen.settings_revision):
                frontier = learn_from(connection, frontier, sent, told, context.settings)
                counts = _store(connection, frontier, sent, failed, context.settings)
                receipts.keep(connection, receipt, counts, now_ms)
        if counts:
            return counts
    raise StoreUnavailable("the frontier's settings kept changing while the candidates were checked; send them again")


def _store(
    connection: Connection, frontier: FrontierRecord, sent: Candidates, failed: dict[str, str], limits: Limits
) -> dict[str, Any]:
    """Stored candidates among `failed` keep their values, and are marked as stale for that reason."""
    count_before = frontier.candidate_count
    stale = candidates.lines_of(connection, frontier, failed)
    marked = jsontext.lines(jsontext.loads(line) | {"stale": failed[id]} for id, line in stale.items())
    frontier = candidates.put(connection, frontier, stale, marked)
    frontier = candidates.put(connection, frontier, sent.ids, sent.lines)
    most = min(limits.max_rows, limits.max_cells // len(frontier.settings["criteria"]))
    if frontier.candidate_count > max(most, count_before):
        raise LimitExceeded.at("/candidates", f"this frontier may hold {most:,} candidates; remove some first")
    added = frontier.candidate_count - count_before
    return {"added": added, "replaced": len(sent) - added, "candidate_count": frontier.candidate_count}


def remove(stores: Stores, owner: str, name: str, id: str, receipt: str = "") -> None:
    now_ms = stores.ledger.store.now_ms()
    with stores.changing(owner) as connection:
        frontier = records.lock(connection, owner, name)
        if receipts.answer_to(connection, receipt, now_ms):
            return
        if candidates.remove(connection, frontier, id).candidate_count == frontier.candidate_count:
            raise candidates.missing(frontier, id)
        receipts.keep(connection, receipt, "removed", now_ms)


def prune(stores: Stores, owner: str, name: str, before: int, receipt: str = "") -> dict[str, Any]:
    now_ms = stores.ledger.store.now_ms()
    with stores.changing(owner) as connection:
        frontier = records.lock(connection, owner, name)
        answer: dict[str, Any] | None = receipts.answer_to(connection, receipt, now_ms)
        if not answer:
            deleted = generations.prune(connection, frontier, before)
            kept = generations.numbers(connection, frontier)
            answer = {"deleted": deleted, "oldest_generation": kept.start if kept else None}
            receipts.keep(connection, receipt, answer, now_ms)
    return answer


def delete(stores: Stores, owner: str, name: str, receipt: str = "") -> None:
    now_ms = stores.ledger.store.now_ms()
    with stores.changing(owner) as connection:
        frontier = records.find(connection, owner, name, locked=True)
        if receipts.answer_to(connection, receipt, now_ms):
            return
        if frontier is None:
            raise records.missing(name)
        job_ids = [each.run.id for each in runs.unfinished(connection, frontier)]
        records.delete(connection, frontier)
        receipts.keep(connection, receipt, "deleted", now_ms)
    with suppress(StoreUnavailable):  # a job that goes on finds its frontier gone
        stores.ledger.jobs.cancel(owner, job_ids)


def import_whole(context: OperationContext, owner: str, body: Text, name: str, receipt: str = "") -> bool:
    """Whether the frontier had webhooks, which do not come with it."""
    check_name(name)
    now_ms = context.ledger.store.now_ms()
    # An export wraps what was once sent on its own, so it may nest a little deeper.
    limits = context.settings.model_copy(update={"max_json_depth": context.settings.max_json_depth + 2})
    with context.checking(len(body)):
        export = checked_export(parse_lazily(body, limits), limits, now_ms)
        settings = export.contents.settings
    with context.stores.changing(owner) as connection:
        frontier = records.create(connection, owner, name, settings.document, now_ms)
        if frontier:
            frontier = contents.fill(connection, frontier, export.contents)
            records.schedule(connection, frontier, settings.first_due_ms(now_ms), now_ms)
            if not receipts.answer_to(connection, receipt, now_ms):
                receipts.keep(connection, receipt, "imported", now_ms)
        elif not receipts.answer_to(connection, receipt, now_ms):
            raise Conflict(f"there is already a frontier {quote(name)}; delete it, or import under another name")
    return export.had_webhooks
