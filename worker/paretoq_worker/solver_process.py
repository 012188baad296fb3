"""A long slot's warm child process, seen from the slot. `solver_main` is the other end."""

import os
import socket
import subprocess
import sys
from multiprocessing.connection import Connection

import psutil

from paretoq_ledger.leases import Claimed, Outcome
from paretoq_runtime.lifeline import PARENT_VARIABLE
from paretoq_runtime.settings import Settings


class Crashed(Exception):
    """The child died without an outcome."""


class SolverProcess:
    def __init__(self, settings: Settings, kind: str) -> None:
        self._settings = settings
        self._kind = kind
        self.progress: float | None = None
        self._start()

    def _start(self) -> None:
        ours, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "paretoq_worker.solver_main", str(theirs.fileno()), self._kind],
                env={**self._settings.as_environment(), PARENT_VARIABLE: str(os.getpid())},
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
            )
        self._pipe: Connection[Claimed, Outcome | float | None] = Connection(ours.detach())
        self._ready = self.busy = False

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        self._pipe.close()

    def _replace(self) -> None:
        self.stop()
        self._start()

    def await_ready(self) -> None:
        """A child that died while idle is replaced here, so that no job is blamed for it."""
        if self._process.poll() is not None:
            self._replace()
        if not self._ready:
            self._receive()
            self._ready = True

    def begin(self, job: Claimed) -> None:
        self.busy = True
        try:
            self._pipe.send(job)
        except OSError:
            raise self._crash() from None

    def poll(self, timeout_s: float) -> Outcome | None:
        message = self._receive() if self._pipe.poll(timeout_s) else None
        if isinstance(message, Outcome):
            self.busy = False
            return message
        if message is not None:
            self.progress = message
        return None

    def resident_bytes(self) -> int:
        try:
            return psutil.Process(self._process.pid).memory_info().rss
        except psutil.NoSuchProcess:
            return 0

    def replace_if_busy(self) -> None:
        """Also when an earlier job's memory would count against the next one's limit."""
        if self.busy or self.resident_bytes() > self._settings.memory_limit_bytes // 2:
            self._replace()

    def _receive(self) -> Outcome | float | None:
        try:
            return self._pipe.recv()
        except (EOFError, OSError):
            raise self._crash() from None

    def _crash(self) -> Crashed:
        status = self._process.wait()
        if status < 0:
            return Crashed(f"the solver process died of signal {-status}")
        return Crashed(f"the solver process exited with {status}")
