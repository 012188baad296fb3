"""Runs operations off the event loop: small ones on threads, large ones in processes with a GIL of their own."""

import asyncio
import multiprocessing
import os
import time
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any, Concatenate, ParamSpec, TypeVar

from fastapi import Request

from paretoq_api.operations import Desk, open_desk, operate_at_desk
from paretoq_api.waiters import Waiters
from paretoq_ledger import Ledger
from paretoq_runtime.settings import Settings
from paretoq_specs.errors import StoreUnavailable

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_LARGE_BYTES = 64 << 10
_THREADS, _PROCESSES = 16, 4


class Backend:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.ledger = settings, Ledger(settings, timeout_s=2)
        self.waiters = Waiters(self.ledger.store)
        self._desk = Desk(settings, self.ledger)
        self._threads = ThreadPoolExecutor(_THREADS)
        self._processes: ProcessPoolExecutor | None = None
        self._outage: tuple[float, StoreUnavailable] | None = None

    async def call(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """Call the ledger. A call that was still queued when another found Redis down fails without its own wait."""
        arrived = time.monotonic()

        def guarded() -> Result:
            if (outage := self._outage) and outage[0] > arrived:
                raise type(outage[1])(outage[1].detail)
            try:
                return function(*arguments)
            except StoreUnavailable as error:
                self._outage = time.monotonic(), type(error)(error.detail)
                raise

        return await asyncio.get_running_loop().run_in_executor(self._threads, guarded)

    async def operate(
        self,
        size: int,
        operation: Callable[Concatenate[Desk, Arguments], Result],
        *args: Arguments.args,
        **_: Arguments.kwargs,
    ) -> Result:
        """Run an operation that has about `size` bytes of JSON to get through."""
        if size <= _LARGE_BYTES:
            return await self.call(operation, self._desk, *args)
        await self.call(self.ledger.store.now_ms)  # the processes are patient with Redis; the caller should not be
        pool = self._pool()
        try:
            return await asyncio.get_running_loop().run_in_executor(pool, operate_at_desk, operation, args)
        except BrokenProcessPool:
            if self._processes is pool:
                self._processes = None
            raise StoreUnavailable("the process that was checking this request died; send it again") from None

    async def stream(self, pieces: Iterator[bytes]) -> AsyncIterator[bytes]:
        while (piece := await self.call(next, pieces, None)) is not None:
            yield piece

    def warm_up(self) -> None:
        self._pool().submit(os.getpid)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        if self._processes:
            for child in multiprocessing.active_children():
                child.kill()
            self._processes.shutdown(cancel_futures=True)

    def _pool(self) -> ProcessPoolExecutor:
        if self._processes is None:
            context = multiprocessing.get_context("spawn")
            self._processes = ProcessPoolExecutor(_PROCESSES, context, open_desk, (self.settings, os.getpid()))
        return self._processes


def backend_of(request: Request) -> Backend:
    backend: Backend = request.app.state.backend
    return backend
