"""A Celery worker whose slots are all short or all long. Celery's messages wake them; the ledger owns the jobs."""

import json
import logging
import os
import subprocess
import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from typing import Any

import psutil
from celery import Celery, bootsteps, signals
from celery.exceptions import SecurityWarning
from celery.worker.consumer import Consumer
from celery.worker.state import maybe_shutdown

from paretoq_ledger import Ledger
from paretoq_ledger.broker import broker_settings
from paretoq_ledger.health import process_id
from paretoq_runtime.cores import usable_cores
from paretoq_runtime.lifeline import PARENT_VARIABLE
from paretoq_runtime.logs import configure_logging
from paretoq_runtime.settings import Settings
from paretoq_specs.errors import ParetoqError
from paretoq_stores import Stores
from paretoq_stores.starting import start
from paretoq_worker import pool_process, precompile
from paretoq_worker.handlers import preload

log = logging.getLogger(__name__)

_ANNOUNCE_EVERY_S = 1.0
_GONE_AFTER_S = 5.0

_CELERY_SETTINGS = {
    "imports": [pool_process.__name__],
    "accept_content": ["json"],
    "task_ignore_result": True,
    # With late acks or remote control, a Redis restart crashes the worker. Leases do their job instead.
    "task_acks_late": False,
    "worker_enable_remote_control": False,
    # A prefetched message would wait behind a long job while another worker stood idle.
    "worker_disable_prefetch": True,
    "worker_prefetch_multiplier": 1,
    "broker_connection_retry_on_startup": True,
    "broker_channel_error_retry": True,
    "worker_cancel_long_running_tasks_on_connection_loss": False,
    "worker_enable_prefetch_count_reduction": False,
    "worker_proc_alive_timeout": 30,
}


class _PromptConsumer(Consumer):  # type: ignore[misc]
    def ensure_connected(self, connection: Any) -> Any:
        """Celery backs off to half a minute, which is how long work would then wait for a Redis that is back."""
        return connection.ensure_connection(
            interval_start=0.25, interval_step=0.25, interval_max=1, callback=maybe_shutdown
        )


def run_worker(settings: Settings, queues: Sequence[str], slots: int) -> int:
    long = "long" in queues
    cores_for_each_slot = max(1, usable_cores() // slots)
    threads = (settings.threads or cores_for_each_slot) if long else 1
    settings = settings.model_copy(update={"threads": threads})
    configure_logging("worker", settings)
    stores = Stores(settings, timeout_s=2)
    for warning in start(stores, runs_frontiers=long):
        log.warning("%s", warning)
    if not long:
        preload()  # before any fork, so that the slots share it
    elif settings.precompile:  # once, here, rather than in every slot's child at the same time
        subprocess.run(precompile.COMMAND, check=True, env={**os.environ, PARENT_VARIABLE: str(os.getpid())})

    name = process_id()
    description = {"id": name, "queues": list(queues), "slots": slots, "threads": threads}
    app = Celery("paretoq")
    app.conf.update(_CELERY_SETTINGS, **broker_settings(settings))
    app.steps["consumer"].add(_presence(stores.ledger, description))
    role = pool_process.Role(name, os.getpid(), list(queues))
    os.environ.update(settings.as_environment() | {pool_process.ROLE_VARIABLE: json.dumps(asdict(role))})
    signals.worker_shutting_down.connect(_start_draining)
    warnings.simplefilter("ignore", SecurityWarning)  # about root, in lines that are not log records
    log.info("worker %s serves %s with %d slots", name, ", ".join(queues), slots)
    worker = app.Worker(
        hostname=f"paretoq@{name}", queues=list(queues), concurrency=slots, pool_cls="prefork", quiet=True,
        without_gossip=True, without_mingle=True, without_heartbeat=True, redirect_stdouts=False,
        consumer_cls=_PromptConsumer,
    )  # fmt: skip
    worker.start()
    return int(worker.exitcode or 0)


def _start_draining(**_: Any) -> None:
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            child.send_signal(pool_process.DRAIN)


def _presence(ledger: Ledger, description: dict[str, Any]) -> type:
    def announce(for_s: float = _GONE_AFTER_S) -> None:
        with suppress(ParetoqError):
            ledger.health.announce("workers", description, for_s)

    class Presence(bootsteps.StartStopStep):  # type: ignore[misc]
        """Runs on the consumer's loop, so a worker counts as live only while it can take messages."""

        requires = ("celery.worker.consumer.tasks:Tasks",)
        _timer: Any = None

        def start(self, consumer: Any) -> None:
            announce()
            self._timer = consumer.timer.call_repeatedly(_ANNOUNCE_EVERY_S, announce)

        def stop(self, consumer: Any) -> None:
            if self._timer:
                self._timer.cancel()
                self._timer = None
                announce(0)

        shutdown = stop

    return Presence
