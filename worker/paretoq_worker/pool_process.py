"""What runs in a Celery pool process. Where the pool is spawned, it has only this module and its environment."""

import json
import logging
import os
import signal
from dataclasses import dataclass
from typing import Any

from billiard.process import current_process
from celery import shared_task, signals

from paretoq_ledger.broker import TASK
from paretoq_runtime.lifeline import die_with
from paretoq_runtime.logs import configure_logging
from paretoq_runtime.settings import load_settings
from paretoq_specs.errors import ParetoqError
from paretoq_worker.express_slot import Express, start_express_slots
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
_express: list[Express] = []


@dataclass(frozen=True)
class Role:
    worker: str
    pid: int
    queues: list[str]


def _start(**_: Any) -> None:
    global _slot
    role = Role(**json.loads(os.environ[ROLE_VARIABLE]))
    settings = load_settings()
    die_with(role.pid)
    configure_logging("worker", settings)
    if "long" in role.queues:
        _slot = LongSlot(settings, role.worker, role.queues)
        if current_process().index == 0:
            _express.extend(start_express_slots(_slot))
    else:
        preload()
        _slot = ShortSlot(settings, role.worker, role.queues)
    if current_process().index == 0 and settings.webhook_hosts:
        from paretoq_worker.webhook_sender import WebhookSender

        WebhookSender(settings).start()
    signal.signal(DRAIN, lambda *_: _drain(settings.drain_s))


def _drain(within_s: float) -> None:
    _slot.drain(within_s)
    for each in _express:
        each.drain(within_s)


def _stop(**_: Any) -> None:
    """Celery waits only for the slot that has one of its messages."""
    for each in _express:
        each.drain(_slot.settings.drain_s)
    for each in _express:
        each.join()


def _claim(_queue: str) -> None:
    try:
        _slot.serve()
    except (ParetoqError, Crashed) as error:  # nothing is held any more, and the message will be replaced
        log.warning("%s", error)


signals.setup_logging.connect(lambda **_: None, weak=False)
signals.worker_process_init.connect(_start)
signals.worker_process_shutdown.connect(_stop)
shared_task(name=TASK)(_claim)
