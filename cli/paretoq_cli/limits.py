"""Reading and solving in this process, each under a worker's limits on time and memory."""

import _thread
import threading
import time
from collections.abc import Callable
from contextvars import copy_context
from typing import TypeVar

from paretoq_specs.errors import JobFailed

Value = TypeVar("Value")
Tell = Callable[[str, float | None], None]

_NAME = "paretoq-solver"
_READING = "Reading"
_WATCH_EVERY_S = 0.05


class _Limits:
    """Each stage has the whole of both limits: the data that has been read is not the solver's memory."""

    def __init__(self, show: Tell) -> None:
        from paretoq_runtime.settings import process_settings

        self._settings = process_settings()
        self._show = show
        self.stage = _READING
        self._started_at = time.monotonic()
        self._bytes_before: int | None = None

    def tell(self, stage: str, done: float | None) -> None:
        if stage != self.stage:
            self._started_at = time.monotonic()
            self._bytes_before = None
            self.stage = stage
        self._show(stage, done)

    def check(self) -> None:
        from paretoq_specs.limits import MIB

        settings = self._settings
        passed = f"{self.stage.lower()} passed the"
        if time.monotonic() - self._started_at > settings.time_limit_s:
            limit = f"{settings.time_limit_s:g} s; raise PARETOQ_TIME_LIMIT_S or send less"
            raise JobFailed(f"timed_out: {passed} time limit of {limit}", "timed_out")
        resident = _resident_bytes()
        before = self._bytes_before = self._bytes_before or resident
        if resident - before > settings.memory_limit_bytes:
            limit = f"{settings.memory_limit_bytes // MIB:,} MiB; raise PARETOQ_MEMORY_LIMIT_BYTES or send less"
            raise JobFailed(f"out_of_memory: {passed} memory limit of {limit}", "out_of_memory")


def watched(work: Callable[[Tell], Value], show: Tell) -> Value:
    """The work runs on a thread, so that neither a limit nor Ctrl-C need wait for native code."""
    from concurrent.futures import Future

    limits = _Limits(show)
    outcome: Future[Value] = Future()

    def run() -> None:
        try:
            outcome.set_result(work(limits.tell))
        except BaseException as error:
            outcome.set_exception(error)

    thread = threading.Thread(target=copy_context().run, args=(run,), name=_NAME, daemon=True)
    thread.start()
    thread.join(_WATCH_EVERY_S)
    while thread.is_alive():
        limits.check()
        thread.join(_WATCH_EVERY_S)
    return outcome.result()


def reading_watched(work: Callable[[Tell], Value], show: Tell) -> Value:
    """For work that a service solves. It runs on this thread, where Ctrl-C must reach it to cancel its job."""
    limits = _Limits(show)
    ended = threading.Event()
    breaches: list[JobFailed] = []

    def watch() -> None:
        try:
            while not ended.wait(_WATCH_EVERY_S):
                if limits.stage == _READING:
                    limits.check()
        except JobFailed as breach:
            breaches.append(breach)
            _thread.interrupt_main()

    threading.Thread(target=watch, daemon=True).start()
    try:
        return work(limits.tell)
    except KeyboardInterrupt:
        if breaches:
            raise breaches[0] from None
        raise
    finally:
        ended.set()


def is_abandoned() -> bool:
    """Whether a solver still runs that nobody waits for. Python's own way of exiting would wait for its threads."""
    return any(thread.name == _NAME for thread in threading.enumerate())


def _resident_bytes() -> int:
    import psutil

    return psutil.Process().memory_info().rss
