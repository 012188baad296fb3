"""Replaces Celery messages that were lost with a worker or with the broker's queue."""

import logging

from paretoq_stores import Stores

log = logging.getLogger(__name__)


def run(stores: Stores) -> None:
    published = stores.ledger.leases.republish_messages()
    if published:
        log.debug("replaced %d lost messages", published)
