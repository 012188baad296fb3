"""Runs a list of calls, several at once if asked to. A call may give a coroutine in place of its result."""

import asyncio
import os
import threading
from collections.abc import Awaitable, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import cache
from typing import Any, TypeVar

Item = TypeVar("Item")

_STARTING = threading.Lock()


def for_each(action: Callable[[Item], None], items: Iterable[Item], concurrency: int) -> None:
    """After an error or Ctrl-C it starts no more, but lets those on other threads end: they have been paid for."""
    if concurrency == 1:
        for item in items:
            action(item)
        return
    remaining = iter(items)
    lock = threading.Lock()
    stopping = threading.Event()

    def work() -> None:
        try:
            while not stopping.is_set():
                with lock:
                    item = next(remaining)
                action(item)
        except StopIteration:
            return
        except BaseException:
            stopping.set()
            raise

    with ThreadPoolExecutor(concurrency, "paretoq-race") as threads:
        try:
            workers = [threads.submit(copy_context().run, work) for _ in range(concurrency)]
            for worker in workers:
                worker.result()
        finally:
            stopping.set()


@cache
def _event_loop(_process_id: int) -> asyncio.AbstractEventLoop:
    """It has its own thread, since a notebook already runs a loop.

    It lasts as long as the process, since a client or a semaphore that one race has used belongs to that race's loop.
    """
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="paretoq-race-loop", daemon=True).start()
    return loop


async def _outcome_of(awaitable: Awaitable[Any]) -> tuple[Any, BaseException | None]:
    """These two errors would end the loop itself, so they are handed to the caller instead."""
    try:
        return await awaitable, None
    except (SystemExit, KeyboardInterrupt) as error:
        return None, error


def wait_for(awaitable: Awaitable[Any]) -> Any:
    with _STARTING:
        loop = _event_loop(os.getpid())
    future = asyncio.run_coroutine_threadsafe(_outcome_of(awaitable), loop)
    try:
        result, error = future.result()
    finally:
        future.cancel()  # which matters only after Ctrl-C
    if error:
        raise error
    return result
