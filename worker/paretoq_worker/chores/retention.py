"""Clears what has outlived its retention, without keeping the other chores waiting."""

import time

from paretoq_ledger import Ledger
from paretoq_worker.chores import TICK_S


def run(ledger: Ledger) -> None:
    deadline = time.monotonic() + TICK_S
    while ledger.retention.clear_some() and time.monotonic() < deadline:
        pass
