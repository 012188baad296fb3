"""Requeues the jobs of attempts whose lease has run out."""

import logging

from paretoq_stores import Stores
from paretoq_worker.chores import TICK_S

log = logging.getLogger(__name__)


def run(stores: Stores) -> None:
    for job_id in stores.ledger.leases.sweep(outage_s=4 * TICK_S):
        log.warning("lease expired", extra={"job_id": job_id})
