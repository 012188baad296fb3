"""The service that a command talks to: the one named, one already running on this machine, or a throw-away one."""

from __future__ import annotations

import signal
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING, Any

from paretoq._cli.terminal import note, progress
from paretoq_specs.errors import NoService, ParetoqError

if TYPE_CHECKING:
    from paretoq._client import Client
    from paretoq_specs.models import Job
    from paretoq_specs.settings import Settings


class Service:
    """`tend` is given only for a throw-away service, and restarts what has died in it."""

    def __init__(self, client: Client, tend: Callable[[], None] | None = None) -> None:
        self.client, self.temporary, self.tend = client, tend is not None, tend or (lambda: None)

    def run(self, tool: str, version: str, input: Mapping[str, Any]) -> dict[str, Any]:
        """A tool's output. Ctrl-C cancels the job, since nobody has its id."""
        with progress("Sending"):
            job = self.client.submit(tool, version, input)
        try:
            return self.client.result(self.wait(job))
        except KeyboardInterrupt:
            if not self.temporary:
                with suppress(ParetoqError):
                    self.client.cancel(job)
                    note(f"Cancelled job {job.id}.")
            raise

    def wait(self, job: Job) -> Job:
        with progress(job.tool) as advance:

            def watch(state: Job) -> None:
                self.tend()
                if state.progress is not None:
                    advance(state.progress)

            return self.client.wait(job, on_progress=watch)


@contextmanager
def connect(url: str | None, *, stored: bool = False) -> Iterator[Service]:
    """With `stored`, the command is about what a service has kept, so a throw-away one would be of no use."""
    from paretoq._client import Client
    from paretoq_specs.settings import load_settings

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


def _absence(url: str) -> str | None:
    from paretoq._transport import Transport

    probe = Transport(url, None, timeout_s=10, retry_s=0)
    try:
        answer = probe.json("GET", "/healthz")
    except ParetoqError as error:
        return error.detail
    finally:
        probe.close()
    return None if isinstance(answer, dict) and answer.get("service") == "paretoq" else f"{probe.url} is not paretoq"


def _throw_away(settings: Settings, cleanup: ExitStack) -> Service:
    import secrets

    from pydantic import SecretStr

    from paretoq._client import Client
    from paretoq._stack.supervisor import Child
    from paretoq._stack.whole import whole_service

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    key = secrets.token_hex(16)
    private = {"host": "127.0.0.1", "port": 0, "redis_url": None, "api_keys": SecretStr(f"local:{key}")}
    settings = settings.model_copy(update={**private, "precompile": False, "long_slots": 1, "log_level": "error"})
    supervisor, settings = cleanup.enter_context(whole_service(settings, durable=False, patience_s=0, quiet=True))
    # Most commands need no kernel and must not wait for one. For a large file, they compile while it is being read.
    compiler = [sys.executable, "-P", "-m", "paretoq_worker.solvers.compiled.warmup"]
    supervisor.start(Child("compiler", compiler, settings, spare=True))
    return Service(cleanup.enter_context(Client(settings.local_url, key)), supervisor.tend)
