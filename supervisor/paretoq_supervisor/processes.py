"""Keeps child processes running, and leaves none behind."""

import logging
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import psutil

from paretoq_runtime.lifeline import PARENT_VARIABLE, Watchdog, signal_on_parent_death
from paretoq_runtime.settings import Settings
from paretoq_specs.errors import NoService, SetupError, printable

log = logging.getLogger(__name__)

_HEALTHY_AFTER_S = 10
_BAD_SETUP = 2
_QUIET_RESTARTS = 2


@dataclass
class Child:
    """Redis has its `own_session`, which a terminal's Ctrl-C does not reach, and so needs a watchdog."""

    name: str
    command: Sequence[str]
    settings: Settings
    fds: Sequence[int] = ()
    own_session: bool = False
    process: subprocess.Popen[bytes] | None = None
    watchdog: Watchdog | None = None
    started_at: float = 0
    early_deaths: int = 0

    def keep_watchdog(self) -> None:
        """There is one exactly while the process runs."""
        pid = self.process.pid if self.process and self.process.poll() is None else None
        if self.watchdog and not (pid and self.watchdog.is_running):
            self.watchdog.dismiss()
            self.watchdog = None
        if pid and self.own_session and not self.watchdog:
            self.watchdog = Watchdog(pid)


def role(name: str, settings: Settings, *arguments: str, fds: Sequence[int] = ()) -> Child:
    return Child(name, [sys.executable, "-P", "-m", "paretoq", *arguments], settings, fds)


def worker_roles(settings: Settings, queues: Sequence[str], slots: int | None = None) -> list[Child]:
    """Short and long jobs get a worker each, so that neither can take the other's slots."""
    groups = {
        "short worker": [name for name in queues if name != "long"],
        "long worker": [name for name in queues if name == "long"],
    }
    flags = ["--concurrency", str(slots)] if slots else []
    return [role(name, settings, "worker", "--queues", ",".join(own), *flags) for name, own in groups.items() if own]


class Supervisor:
    """Use it from the main thread: on Linux a child dies with the thread that started it.

    A `quiet` one hides its children's output. Since nobody could then see why one keeps dying, it gives up and says.
    """

    def __init__(self, patience_s: float, quiet: bool = False) -> None:
        self._patience_s = patience_s
        self._quiet = quiet
        self._children: list[Child] = []
        # The children's temporary files go with the supervisor, even if they are killed.
        self._scratch = tempfile.TemporaryDirectory(prefix="paretoq-", ignore_cleanup_errors=True)

    def start(self, child: Child) -> None:
        if child.process is None:
            self._children.append(child)
        child.started_at = time.monotonic()
        own = {PARENT_VARIABLE: str(os.getpid()), "TMPDIR": self._scratch.name}
        with self._hidden_output(child).open("wb") if self._quiet else nullcontext() as output:
            child.process = subprocess.Popen(
                child.command, env=child.settings.as_environment() | own,
                stdin=subprocess.DEVNULL, stdout=output, stderr=output, pass_fds=child.fds,
                start_new_session=child.own_session, preexec_fn=signal_on_parent_death,
            )  # fmt: skip
        child.keep_watchdog()

    def restart_dead_children(self) -> None:
        """Restart whatever has died, more slowly if it keeps dying."""
        for child in self._children:
            status = child.process.poll() if child.process else None
            child.keep_watchdog()
            if status is None:
                continue
            if status == _BAD_SETUP:
                raise SetupError(f"the {child.name} cannot start as things are set up: {self.last_output(child)}")
            if self._quiet and child.early_deaths == _QUIET_RESTARTS:
                raise NoService(f"the {child.name} keeps ending with status {status}: {self.last_output(child)}")
            age_s = time.monotonic() - child.started_at
            if age_s >= (2 ** min(child.early_deaths, 4) - 1) / 4:
                log.warning("the %s ended with status %d; starting it again", child.name, status)
                child.early_deaths = 0 if age_s > _HEALTHY_AFTER_S else child.early_deaths + 1
                self.start(child)

    def last_output(self, child: Child) -> str:
        if not self._quiet:
            return "its own message says why"
        last_line = self._hidden_output(child).read_text(errors="replace").strip().rpartition("\n")[2]
        return printable(last_line[-500:]) or "it printed nothing"

    def _hidden_output(self, child: Child) -> Path:
        return Path(self._scratch.name, f"{child.name}.log")

    def run_until_signalled(self, each_turn: Callable[[], None] = lambda: None) -> None:
        signals: list[int] = []
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup means what it says
                signal.signal(number, lambda received, _: signals.append(received))
        while not signals:
            self.restart_dead_children()
            each_turn()
            time.sleep(0.1)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Redis stops last: the others need it to hand their jobs back."""
        for own_session in (False, True):
            self._stop([child for child in self._children if child.own_session == own_session])
        for child in self._children:
            child.keep_watchdog()
        self._scratch.cleanup()

    def _stop(self, children: list[Child]) -> None:
        running = [child.process for child in children if child.process and child.process.poll() is None]
        descendants = []
        gently = bool(self._patience_s)
        for process in running:
            with suppress(psutil.Error):
                top = psutil.Process(process.pid)
                descendants += top.children(recursive=True) if gently else _frozen_tree(top)
            process.send_signal(signal.SIGTERM if gently else signal.SIGKILL)
        deadline = time.monotonic() + (self._patience_s or 2)
        for process in running:
            with suppress(subprocess.TimeoutExpired):
                process.wait(max(0, deadline - time.monotonic()))
            process.kill()
            process.wait()
        for descendant in descendants:
            with suppress(psutil.Error):
                descendant.kill()
        while any(map(_is_alive, descendants)) and time.monotonic() < deadline + 2:
            time.sleep(0.01)


def _frozen_tree(process: psutil.Process) -> list[psutil.Process]:
    """Each is stopped before its children are listed, so that none can start one that the list misses."""
    with suppress(psutil.Error):
        process.suspend()
        return [process, *(each for child in process.children() for each in _frozen_tree(child))]
    return []


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
