"""Replaces Celery messages that were lost with a worker or with the broker's queue."""

import logging

from paretoq_stores import Stores

log = logging.getLogger(__name__)


def run(stores: Stores) -> None:
    issued = stores.ledger.leases.reissue_tickets()
    if issued:
        log.debug("reissued %d tickets", issued)
