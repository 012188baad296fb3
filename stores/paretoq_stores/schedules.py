"""Schedules make runs. `runs.reconcile` then gives those their jobs."""

import logging

from sqlalchemy import Connection

from paretoq_engine.frontiers.schedule import Schedule
from paretoq_frontiers import records, runs
from paretoq_frontiers.records import FrontierRecord
from paretoq_frontiers.runs import Run
from paretoq_ledger.keys import new_id
from paretoq_stores import Stores

log = logging.getLogger(__name__)

_MOST_AT_ONCE = 200
# A clock that goes back by less is being corrected, and no run is made twice for that.
_SMALL_STEP_MS = 600_000


def start_due(stores: Stores, now_ms: int) -> bool:
    """Whether any was due. The next due time is counted from now, so any number of missed ones make one run."""
    with stores.reading() as connection:
        due = records.due(connection, now_ms, _MOST_AT_ONCE)
    for seen in due:
        with stores.writing() as connection:
            frontier = records.find(connection, seen.owner, seen.name, locked=True)
            if frontier and frontier.next_run_ms == seen.next_run_ms:  # or another scheduler was first
                _fire(connection, frontier, now_ms)
    return bool(due)


def follow_clock_back(stores: Stores, now_ms: int) -> None:
    """A next run that was worked out while the clock was ahead is worked out again."""
    with stores.reading() as connection:
        ahead = records.scheduled_after(connection, now_ms + _SMALL_STEP_MS, _MOST_AT_ONCE)
    for seen in ahead:
        with stores.writing() as connection:
            frontier = records.find(connection, seen.owner, seen.name, locked=True)
            if frontier and frontier.scheduled_ms == seen.scheduled_ms:
                runs.release_due_times(connection, frontier, now_ms)
                _schedule_next(connection, frontier, now_ms)
                log.warning("schedule reset: the clock has gone back", extra={"frontier": frontier.name})


def _fire(connection: Connection, frontier: FrontierRecord, now_ms: int) -> None:
    _schedule_next(connection, frontier, now_ms)
    run = Run(new_id(), now_ms, due_ms=frontier.next_run_ms)
    if runs.unfinished(connection, frontier):
        log.warning("schedule skipped: the last run is unfinished", extra={"frontier": frontier.name})
    elif runs.begin(connection, frontier, run):
        log.info("schedule fired", extra={"job_id": run.id, "frontier": frontier.name})


def _schedule_next(connection: Connection, frontier: FrontierRecord, now_ms: int) -> None:
    records.schedule(connection, frontier, Schedule(**frontier.settings["schedule"]).next_due_ms(now_ms), now_ms)
