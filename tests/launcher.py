"""Starts a role as a real process in a hundredth of the usual time, by forking one that has imported everything.

The tests start roles some hundreds of times, and importing is most of what a start costs.
"""

import gc
import json
import os
import signal
import subprocess
import sys
import threading
import time
from functools import cached_property
from importlib import import_module

from paretoq_runtime.lifeline import signal_on_parent_death

_IMPORTED_AHEAD = [
    "celery.apps.worker",
    "celery.concurrency.prefork",
    "kombu.transport.redis",
    "moocore",
    "paretoq_api.server",
    "paretoq_cli",
    "paretoq_frontiers.migrations",
    "paretoq_worker.celery_app",
    "paretoq_worker.scheduler",
    "paretoq_worker.webhook_sender",
    "psycopg",
    "sqlalchemy.dialects.postgresql.psycopg",
]


class Launcher:
    def __init__(self):
        self._lock = threading.Lock()

    @cached_property
    def _parent(self):
        return subprocess.Popen(
            [sys.executable, __file__],
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # as the command sets it, before NumPy is imported
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def start(self, arguments, environment, log):
        return ForkedRole(self, self.ask(arguments=arguments, environment=environment, log=str(log)))

    def ask(self, **request):
        with self._lock:
            print(json.dumps(request), file=self._parent.stdin, flush=True)
            return json.loads(self._parent.stdout.readline())

    def close(self):
        if "_parent" in vars(self):
            self._parent.communicate()


class ForkedRole:
    """As much of `subprocess.Popen` as the tests use."""

    def __init__(self, launcher, pid):
        self._launcher = launcher
        self.pid = pid
        self.returncode = None

    def poll(self):
        if self.returncode is None:
            self.returncode = self._launcher.ask(poll=self.pid)
        return self.returncode

    def wait(self, timeout=60):
        deadline = time.monotonic() + timeout
        while self.poll() is None:
            if time.monotonic() > deadline:
                raise subprocess.TimeoutExpired(f"process {self.pid}", timeout)
            time.sleep(0.005)
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def _become(arguments, environment, log):
    signal_on_parent_death()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    log_descriptor = os.open(log, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    os.dup2(log_descriptor, 1)
    os.dup2(log_descriptor, 2)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = ["paretoq", *arguments]
    import_module("paretoq_cli").main()


def _start(request):
    """It returns only once the child leads its own process group, which a test may signal at once."""
    ready, tell_ready = os.pipe()
    pid = os.fork()
    if not pid:
        os.setsid()
        os.close(ready)
        os.close(tell_ready)
        _become(**request)
    os.close(tell_ready)
    os.read(ready, 1)
    os.close(ready)
    return pid


def _exit_code(pid):
    ended, status = os.waitpid(pid, os.WNOHANG)
    return os.waitstatus_to_exitcode(status) if ended else None


def _serve():
    for name in _IMPORTED_AHEAD:
        import_module(name)
    import_module("paretoq_engine.tools").all_tools()
    gc.freeze()
    while line := sys.stdin.readline():
        request = json.loads(line)
        answer = _exit_code(request["poll"]) if "poll" in request else _start(request)
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    sys.path.pop(0)  # this folder, whose modules could hide others
    _serve()
