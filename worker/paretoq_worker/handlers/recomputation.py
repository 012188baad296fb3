"""The recomputation job: one snapshot of a frontier in, one generation out.

The generation is committed before the job ends. An attempt that dies in between leaves it for the next to find.
"""

from contextlib import suppress

from sqlalchemy import Connection

from paretoq_engine.solvers.context import SolverContext
from paretoq_frontiers import events, generations, history, rankings, records, runs, watches
from paretoq_frontiers.records import FrontierRecord
from paretoq_ledger.leases import Claimed, Outcome
from paretoq_ledger.recomputations import Recomputation
from paretoq_specs import jsontext
from paretoq_specs.errors import JobFailed, QueueFull, StoreUnavailable
from paretoq_stores import ResultOverQuota, Stores
from paretoq_stores.relay import relay_events
from paretoq_stores.runs import record_start
from paretoq_worker.handlers.next_generation import NextGeneration, next_generation, read_inputs


def recompute(job: Claimed, stores: Stores, context: SolverContext) -> Outcome:
    asked = Recomputation.of(job.input)
    with stores.reading() as connection:
        is_recorded = runs.find(connection, job.id) is not None
    if not is_recorded:
        record_start(stores, job.owner, asked, stores.ledger.jobs.get(job.owner, job.id))
    try:
        result = None
        while result is None:
            result = _attempt(job, asked, stores, context)
    except ResultOverQuota as lack:
        return Outcome.out_of_storage(lack.needed_bytes)
    with suppress(StoreUnavailable, QueueFull):  # a scheduler relays them later
        relay_events(stores)
    return Outcome.of(result)


def _attempt(job: Claimed, asked: Recomputation, stores: Stores, context: SolverContext) -> bytes | None:
    """The generation's JSON. None if another generation or new settings came after its snapshot."""
    now_ms = stores.ledger.store.now_ms()
    with stores.reading() as connection:
        made_before = generations.made_by(connection, job.id)
        if made_before:
            return made_before
        seen = _own(records.find(connection, job.owner, asked.name), asked)
        inputs = read_inputs(connection, seen, now_ms)
    made = next_generation(inputs, asked.trigger, stores, context)
    if stores.ledger.recomputations.statuses([job.id]) in (["cancelled"], ["failed"]):
        raise JobFailed("the job ended before its generation was stored")
    finished_ms = stores.ledger.store.now_ms()
    with stores.changing(job.owner, for_result=True) as connection:
        frontier = _own(records.find(connection, job.owner, asked.name, locked=True), asked)
        if (frontier.settings_revision, frontier.latest_generation) != (seen.settings_revision, seen.latest_generation):
            return None
        if not runs.end(connection, job.id, runs.Ending("succeeded", finished_ms)):
            raise JobFailed("its run has ended already")
        _store(connection, frontier, seen, made, job.id)
        for type, told in made.messages.items():
            events.announce(connection, frontier, type, {"told": told.decode()}, finished_ms)
    return jsontext.dumps(made.document)


def _own(frontier: FrontierRecord | None, asked: Recomputation) -> FrontierRecord:
    if frontier is None or frontier.uid != asked.uid:
        raise JobFailed("the frontier was deleted after this job was queued")
    return frontier


def _store(
    connection: Connection, frontier: FrontierRecord, seen: FrontierRecord, made: NextGeneration, run_id: str
) -> None:
    """`seen` is the frontier as the generation's snapshot had it."""
    number = made.document["generation"]
    growth = generations.add(connection, frontier, [made.document], run_id)
    growth += rankings.replace(connection, frontier, made.ranking, made.archive)
    growth += history.add_generation(connection, frontier, number, made.ranking)
    growth += watches.replace(connection, frontier, made.watch_state)
    units = {**made.units, **frontier.settings.get("units", {})}
    records.change(
        connection,
        frontier,
        growth,
        settings=frontier.settings | ({"units": units} if units else {}),
        latest_generation=number,
        carry=made.carry,
        changed_since_generation=frontier.candidates_revision != seen.candidates_revision,
    )
