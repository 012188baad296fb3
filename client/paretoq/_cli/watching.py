"""Solving in this process under a worker's limits. On a thread, so that Ctrl-C need not wait for native code."""

import threading
import time
from collections.abc import Callable
from contextvars import copy_context
from typing import TypeVar

from paretoq_specs.errors import JobFailed

Value = TypeVar("Value")
Tell = Callable[[str, float | None], None]

_NAME = "paretoq-solver"
_WATCH_EVERY_S = 0.1


def watched(work: Callable[[Tell], Value], show: Tell) -> Value:
    from concurrent.futures import Future

    from paretoq._analysis.running import SOLVING
    from paretoq_runtime.settings import process_settings
    from paretoq_specs.limits import MIB

    settings, outcome, solving = process_settings(), Future[Value](), threading.Event()

    def tell(stage: str, done: float | None) -> None:
        if stage == SOLVING:
            solving.set()
        show(stage, done)

    def run() -> None:
        try:
            outcome.set_result(work(tell))
        except BaseException as error:
            outcome.set_exception(error)

    thread = threading.Thread(target=copy_context().run, args=(run,), name=_NAME, daemon=True)
    thread.start()
    start: tuple[float, int] | None = None  # the data that has been read is not the solver's memory
    while thread.is_alive():
        if solving.is_set():
            start = start or (time.monotonic(), _resident_bytes())
            if time.monotonic() - start[0] > settings.time_limit_s:
                limit = f"{settings.time_limit_s:g} s; raise PARETOQ_TIME_LIMIT_S or send less"
                raise JobFailed(f"timed_out: solving passed the time limit of {limit}", "timed_out")
            if _resident_bytes() - start[1] > settings.memory_limit_bytes:
                limit = f"{settings.memory_limit_bytes // MIB:,} MiB; raise PARETOQ_MEMORY_LIMIT_BYTES or send less"
                raise JobFailed(f"out_of_memory: solving passed the memory limit of {limit}", "out_of_memory")
        thread.join(_WATCH_EVERY_S)
    return outcome.result()


def is_abandoned() -> bool:
    """Whether a solver still runs that nobody waits for. Python's own way of exiting would wait for its threads."""
    return any(thread.name == _NAME for thread in threading.enumerate())


def _resident_bytes() -> int:
    import psutil

    return psutil.Process().memory_info().rss
