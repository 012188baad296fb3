"""Looks a set-up over: settings, the API, Redis, the database, workers, the scheduler and the backlog."""

import os
import re
import socket
from collections.abc import Generator, Iterator
from typing import Any, Literal

from paretoq._service.client import Client
from paretoq_ledger import Ledger
from paretoq_runtime.settings import Settings, load_settings
from paretoq_specs.errors import NoService, ParetoqError, suggestion
from paretoq_specs.models import Finding, ServiceStatus
from paretoq_supervisor import INSTALL_REDIS, redis_program

_KUBERNETES = re.compile(r"_SERVICE_(HOST|PORT)|_PORT_[0-9]+_TCP")


def examine(**flags: Any) -> Iterator[Finding]:
    try:
        settings = load_settings(**flags)
    except ParetoqError as error:
        yield Finding(level="problem", message=f"a setting is wrong: {error}")
        return
    yield from _machine(settings)
    status = yield from _reach(settings)
    if status:
        yield from status.findings


def host_is_serving(redis_url: str | None) -> bool:
    return Ledger(load_settings(redis_url=redis_url), timeout_s=3).health.has_process_on(socket.gethostname())


def _machine(settings: Settings) -> Iterator[Finding]:
    known = [f"PARETOQ_{name.upper()}" for name in Settings.model_fields]
    for name in sorted(os.environ):
        if name.startswith("PARETOQ_") and name not in known and not _KUBERNETES.search(name):
            yield Finding(level="warning", message=f"{name} is not a setting; {suggestion(name, known)}")
    if settings.source_dir and not settings.source_dir.is_dir():
        yield Finding(
            level="problem",
            message=f"PARETOQ_SOURCE_DIR is {settings.source_dir}, which is not a folder; create or mount it",
        )
    if not settings.url and not settings.redis_url:
        if not redis_program():
            yield Finding(
                level="warning", message=f"`paretoq serve` needs a Redis to keep jobs; install one with {INSTALL_REDIS}"
            )
        folder = next(path for path in (settings.data_dir, *settings.data_dir.absolute().parents) if path.exists())
        if not os.access(folder, os.W_OK):
            yield Finding(level="problem", message=f"{folder} cannot be written; choose another --data-dir")


def _reach(settings: Settings) -> Generator[Finding, None, ServiceStatus | None]:
    """The service's state, from its stores where they are named, and otherwise from the API."""
    from paretoq_stores import Stores  # which a health check should not wait for
    from paretoq_stores.status import with_database

    status = None
    url = settings.url or settings.local_url
    try:
        with Client(url, timeout_s=5, retry_s=0) as client:
            status = client.service_status()
        yield Finding(level="ok", message="the API answers, and reaches Redis")
    except NoService as error:
        level: Literal["warning", "problem"] = "warning" if settings.redis_url and not settings.url else "problem"
        yield Finding(level=level, message=f"{error}; start `paretoq serve` or `paretoq api`, or set PARETOQ_URL")
    except ParetoqError as error:
        yield Finding(level="problem", message=f"the API answers {error.code}: {error}")
    if settings.redis_url:
        try:
            stores = Stores(settings, timeout_s=3)
            from_redis = stores.ledger.health.status()
            yield Finding(level="ok", message="Redis answers")
            status = with_database(stores, from_redis) if stores.database else status or from_redis
        except ParetoqError as error:
            yield Finding(
                level="problem", message=f"{error}; check that Redis runs, and PARETOQ_REDIS_URL with its password"
            )
    return status
