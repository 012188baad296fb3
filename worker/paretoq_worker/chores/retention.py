"""Clears what has outlived its retention, without keeping the other chores waiting."""

import time

from paretoq_stores import Stores
from paretoq_worker.chores import TICK_S


def run(stores: Stores) -> None:
    deadline = time.monotonic() + TICK_S
    while stores.ledger.retention.clear_some() and time.monotonic() < deadline:
        pass
