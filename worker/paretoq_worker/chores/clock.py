"""Keeps a jump of Redis's clock from ending jobs early, or from putting anything off for as long as the jump."""

import logging

from paretoq_stores import Stores

log = logging.getLogger(__name__)


def run(stores: Stores) -> None:
    jump_s = stores.ledger.leases.watch_clock() / 1000
    if jump_s > 0:
        log.warning("no scheduler saw the last %.0f s on Redis's clock, so they do not count towards retention", jump_s)
    elif jump_s < 0:
        log.warning("Redis's clock has gone back by %.0f s", -jump_s)
