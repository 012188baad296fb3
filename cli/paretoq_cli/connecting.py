"""The service that a command talks to: the one named, one already running on this machine, or a throw-away one."""

from __future__ import annotations

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from paretoq_cli.terminal import stages, waiting_phrase
from paretoq_specs.errors import NoService, ParetoqError
from paretoq_supervisor import require_posix

if TYPE_CHECKING:
    from paretoq._service.client import Client
    from paretoq_runtime.settings import Settings
    from paretoq_specs.models import Job


class Service:
    """`restart_dead_children` is given only for a throw-away service, and restarts what has died in it."""

    def __init__(self, client: Client, restart_dead_children: Callable[[], None] | None = None) -> None:
        self.client = client
        self.temporary = restart_dead_children is not None
        self.restart_dead_children = restart_dead_children or (lambda: None)

    def wait(self, job: Job) -> Job:
        with stages() as show:

            def watch(state: Job) -> None:
                self.restart_dead_children()
                show(f"waiting for {waiting_phrase(state)}" if state.waiting_for else job.tool, state.progress)

            return self.client.wait(job, on_progress=watch)


@contextmanager
def connect(url: str | None, *, stored: bool = False) -> Iterator[Service]:
    """With `stored`, the command is about what a service has kept, so a throw-away one would be of no use."""
    from paretoq._service.client import Client
    from paretoq_runtime.settings import load_settings

    settings = load_settings(url=url)
    address = settings.url or settings.local_url
    absence = _absence(address)
    with ExitStack() as cleanup:
        if absence is None:
            yield Service(cleanup.enter_context(Client(address)))
        elif settings.url or stored:
            raise NoService(f"{absence}; start one with `paretoq serve`, or name one with --url")
        else:
            yield _throw_away(settings, cleanup)


@contextmanager
def service_for_files(url: str | None, via_queue: bool) -> Iterator[Service | None]:
    """None to solve in this process. A file's data goes only to a service that was named, or to one of our own."""
    from paretoq_runtime.settings import process_settings

    settings = process_settings()
    with ExitStack() as cleanup:
        if url or settings.url:
            yield cleanup.enter_context(connect(url, stored=True))
        else:
            yield _throw_away(settings, cleanup) if via_queue else None


def _absence(url: str) -> str | None:
    from paretoq._service.blocking import completed
    from paretoq._service.connections import BlockingTransport

    probe = BlockingTransport(url, None, timeout_s=10, retry_s=0)
    try:
        answer = completed(probe.json("GET", "/healthz"))
    except ParetoqError as error:
        return error.detail
    finally:
        completed(probe.close())
    return None if isinstance(answer, dict) and answer.get("service") == "paretoq" else f"{probe.url} is not paretoq"


def _throw_away(settings: Settings, cleanup: ExitStack) -> Service:
    require_posix("a throw-away service")
    import secrets

    from pydantic import SecretStr

    from paretoq._service.client import Client
    from paretoq_supervisor.service import running_service

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    key = secrets.token_hex(16)
    private = {"host": "127.0.0.1", "port": 0, "redis_url": None, "api_keys": SecretStr(f"local:{key}")}
    settings = settings.model_copy(update={**private, "precompile": False, "long_slots": 1, "log_level": "error"})
    service = running_service(settings, durable=False, patience_s=0, quiet=True, with_frontiers=False)
    supervisor, settings = cleanup.enter_context(service)
    return Service(cleanup.enter_context(Client(settings.local_url, key)), supervisor.restart_dead_children)
