"""Starts a run of each frontier that is due, and keeps every unfinished run in step with its job."""

from paretoq_stores import Stores, runs


def run(stores: Stores, now_ms: int | None = None) -> None:
    runs.reconcile(stores)  # first, so that a run that has just failed does not count as unfinished
    if runs.start_due(stores, now_ms or stores.ledger.store.now_ms()):
        runs.reconcile(stores)
