"""Replaces Celery messages that were lost with a worker or with the broker's queue."""

import logging

from paretoq_stores import Stores

log = logging.getLogger(__name__)


def run(stores: Stores) -> None:
    if issued := stores.ledger.leases.reissue_tickets():
        log.debug("reissued %d tickets", issued)
