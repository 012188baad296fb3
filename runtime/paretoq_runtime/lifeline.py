"""Ties a process's life to its parent's, so that no SIGKILL leaves anything behind."""

import ctypes
import os
import signal
import subprocess
import sys
import threading
import time

PARENT_VARIABLE = "PARETOQ_PARENT_PID"
_PR_SET_PDEATHSIG = 1
_prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else None


def signal_on_parent_death() -> None:
    """Linux only, and safe between fork and exec. The parent is the thread that started this process."""
    if _prctl:
        _prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL))


def die_with(parent: int) -> None:
    """Watch from a thread. It works everywhere, but not while native code holds the GIL."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os.kill(os.getpid(), signal.SIGKILL)

    threading.Thread(target=watch, daemon=True).start()


def follow_parent() -> None:
    """Die with the process that PARETOQ_PARENT_PID names, if it names one."""
    parent = os.environ.pop(PARENT_VARIABLE, None)
    if parent:
        signal_on_parent_death()
        die_with(int(parent))


class Watchdog:
    """Kills a program that cannot watch for itself once this process is gone, which closes the shell's input."""

    def __init__(self, pid: int) -> None:
        self._shell = subprocess.Popen(
            ["/bin/sh", "-c", f"read _; kill -9 {pid}"],
            stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True,
        )  # fmt: skip

    @property
    def is_running(self) -> bool:
        return self._shell.poll() is None

    def dismiss(self) -> None:
        """Once the program has ended, since its process id may then be given to another."""
        with self._shell:
            self._shell.kill()
            self._shell.wait()
