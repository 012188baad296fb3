"""Replaces Celery messages that were lost with a worker or with the broker's queue."""

import logging

from paretoq_ledger import Ledger

log = logging.getLogger(__name__)


def run(ledger: Ledger) -> None:
    if issued := ledger.leases.reissue_tickets():
        log.debug("reissued %d tickets", issued)
