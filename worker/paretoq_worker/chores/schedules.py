"""Starts a run of each frontier that is due, and keeps every unfinished run in step with its job."""

from paretoq_stores import Stores, runs, schedules


def run(stores: Stores, now_ms: int | None = None) -> None:
    runs.reconcile(stores)  # first, so that a run that has just failed does not count as unfinished
    now_ms = now_ms or stores.ledger.store.now_ms()
    schedules.follow_clock_back(stores, now_ms)
    if schedules.start_due(stores, now_ms):
        runs.reconcile(stores)
