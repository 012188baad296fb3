"""Queues the recomputation of each frontier that is due."""

import logging

from paretoq_engine.frontiers.schedule import Schedule
from paretoq_ledger import Ledger

log = logging.getLogger(__name__)


def run(ledger: Ledger, now_ms: int | None = None) -> None:
    """The next due time is counted from now, so any number of missed ones make one run."""
    now_ms = now_ms or ledger.store.now_ms()
    for due in ledger.schedules.due(now_ms):
        verdict, job_id = ledger.schedules.fire(due, Schedule(due.cron, due.timezone).next_due_ms(now_ms))
        if verdict == "fired":
            log.info("schedule fired", extra={"job_id": job_id, "frontier": due.name})
        elif verdict == "overlap":
            log.warning("schedule skipped: the last run is unfinished", extra={"frontier": due.name})
