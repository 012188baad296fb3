"""The idle process behind `checkers`. For each socket and file that it is sent, a child runs one operation."""

import gc
import logging
import mmap
import os
import pickle
import signal
import socket
import sys
import threading
from contextlib import suppress
from importlib import import_module

from paretoq_api.operations import OperationContext
from paretoq_engine.tools import all_tools
from paretoq_runtime.logs import configure_logging
from paretoq_runtime.settings import load_settings
from paretoq_specs.errors import ParetoqError
from paretoq_stores import Stores

log = logging.getLogger(__name__)

_NEEDED = [
    *(f"paretoq_api.operations.{name}" for name in ("datasets", "frontiers", "submissions")),
    "paretoq_specs.schema_errors",
]
_NICENESS = 10  # small requests and short jobs come first


def main(api: socket.socket) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # which leaves no zombies
    settings = load_settings()
    configure_logging("api", settings)
    context = OperationContext(settings, Stores(settings, timeout_s=30), has_own_process=True)
    for module in _NEEDED:
        import_module(module)
    all_tools()
    gc.freeze()
    while fds := socket.recv_fds(api, 1, 2)[1]:
        if not os.fork():
            try:
                api.close()
                _serve(context, socket.socket(fileno=fds[0]), fds[1])
            finally:
                os._exit(0)
        for fd in fds:
            os.close(fd)


def _serve(context: OperationContext, caller: socket.socket, file: int) -> None:
    def leave_with_caller() -> None:
        with suppress(OSError):
            caller.recv(1)
        os._exit(0)

    os.nice(_NICENESS)
    gc.set_threshold(100_000)
    operation, owner, arguments = pickle.load(caller.makefile("rb"))
    threading.Thread(target=leave_with_caller, daemon=True).start()
    try:
        result = operation(context, owner, mmap.mmap(file, 0, prot=mmap.PROT_READ), *arguments)
    except ParetoqError as error:
        result = error
    except Exception:
        log.exception("checking a request failed")
        result = ParetoqError("the API failed unexpectedly; its log has the details")
    caller.sendall(pickle.dumps(result))
    caller.shutdown(socket.SHUT_WR)


if __name__ == "__main__":
    main(socket.socket(fileno=int(sys.argv[1])))
