"""Ties a process's life to its parent's, so that no SIGKILL leaves anything behind."""

import ctypes
import os
import signal
import sys
import threading
import time

PARENT_VARIABLE = "PARETOQ_PARENT_PID"
_PR_SET_PDEATHSIG = 1
_prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else None


def signal_on_parent_death(number: int = signal.SIGKILL) -> None:
    """Linux only, and safe between fork and exec. The parent is the thread that started this process."""
    if _prctl:
        _prctl(_PR_SET_PDEATHSIG, int(number))


def die_with(parent: int) -> None:
    """Watch from a thread. It works everywhere, but not while native code holds the GIL."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os.kill(os.getpid(), signal.SIGKILL)

    threading.Thread(target=watch, daemon=True).start()


def follow_parent() -> None:
    """Die with the process that PARETOQ_PARENT_PID names, if it names one."""
    if parent := os.environ.pop(PARENT_VARIABLE, None):
        signal_on_parent_death()
        if not _prctl or os.getppid() != int(parent):
            die_with(int(parent))
