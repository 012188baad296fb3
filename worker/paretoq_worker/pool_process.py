"""What runs in a Celery pool process. Where the pool is spawned, it has only this module and its environment."""

import json
import logging
import math
import os
import signal
import time
from dataclasses import dataclass
from typing import Any

from celery import shared_task, signals

from paretoq_ledger.broker import TASK
from paretoq_runtime.lifeline import die_with
from paretoq_runtime.logs import configure_logging
from paretoq_runtime.settings import load_settings
from paretoq_specs.errors import ParetoqError
from paretoq_worker.handlers import preload
from paretoq_worker.long_slot import LongSlot
from paretoq_worker.short_slot import ShortSlot
from paretoq_worker.slot import Slot
from paretoq_worker.solver_process import Crashed

log = logging.getLogger(__name__)

ROLE_VARIABLE = "PARETOQ_POOL_ROLE"
# From the worker: it is stopping. By default this signal is ignored, so it cannot harm a process that is just starting.
DRAIN = signal.SIGURG

_slot: Slot


@dataclass(frozen=True)
class Role:
    worker: str
    pid: int
    long: bool


def _start(**_: Any) -> None:
    global _slot
    role, settings, leave_at = Role(**json.loads(os.environ[ROLE_VARIABLE])), load_settings(), math.inf

    def drain(*_: object) -> None:
        nonlocal leave_at
        leave_at = min(leave_at, time.monotonic() + settings.drain_s)

    signal.signal(DRAIN, drain)
    die_with(role.pid)
    configure_logging("worker", settings)
    if not role.long:
        preload()
    _slot = (LongSlot if role.long else ShortSlot)(settings, role.worker, lambda: time.monotonic() >= leave_at)


def _claim(queue: str) -> None:
    try:
        _slot.serve(queue)
    except (ParetoqError, Crashed) as error:  # nothing is held any more, and the ticket will be reissued
        log.warning("%s", error)


signals.setup_logging.connect(lambda **_: None, weak=False)
signals.worker_process_init.connect(_start)
shared_task(name=TASK)(_claim)
