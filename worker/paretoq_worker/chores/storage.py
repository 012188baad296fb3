"""Queues again the jobs that waited for free memory for their results."""

import logging

from paretoq_stores import Stores

log = logging.getLogger(__name__)


def run(stores: Stores) -> None:
    moved = stores.ledger.leases.end_storage_waits()
    if moved:
        log.info("%d jobs no longer wait for storage", moved)
