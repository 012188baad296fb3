"""Runs the API on a listening socket."""

import gc
import logging
import resource
import signal
import socket
import sys
from contextlib import suppress

import uvicorn

from paretoq_api.app import create_app
from paretoq_api.backend import Backend
from paretoq_engine.tools import all_tools
from paretoq_runtime.logs import configure_logging
from paretoq_runtime.settings import Settings
from paretoq_specs.errors import ParetoqError
from paretoq_stores.starting import start

log = logging.getLogger(__name__)


def run_api(settings: Settings, listener: socket.socket) -> None:
    configure_logging("api", settings)
    with suppress(ValueError, OSError):  # each waiting poller is a socket, and the usual soft limit is 1,024
        resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    backend = Backend(settings)
    for warning in start(backend.stores):
        log.warning("%s", warning)
    with suppress(ParetoqError):
        backend.ledger.admission.publish()

    class Server(uvicorn.Server):
        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            backend.waiters.stop()  # first, or every long poll would hold the shutdown up
            await super().shutdown(sockets)

    config = uvicorn.Config(
        create_app(backend), log_config=None, access_log=False, server_header=False, proxy_headers=False,
        ws="none", timeout_keep_alive=75, timeout_graceful_shutdown=5,
    )  # fmt: skip
    # uvicorn raises the signal again once it has stopped, and this process should then end normally.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: sys.exit(0))
    all_tools()
    gc.freeze()
    sys.setswitchinterval(0.001)  # a small request waits for the GIL dozens of times
    log.info("API listening on port %d", listener.getsockname()[1])
    Server(config).run([listener])
