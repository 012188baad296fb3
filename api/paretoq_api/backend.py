"""Runs blocking work off the event loop, on threads and in processes. No owner may take more than half of either."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Generator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager, suppress
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from fastapi import Request, Response

from paretoq_api.access import owner_of
from paretoq_api.bodies import JSON
from paretoq_api.checkers import Checkers
from paretoq_api.operations import CheckInterrupted, OperationContext
from paretoq_api.streams import Stream
from paretoq_api.uploads import Body, Uploads
from paretoq_api.waiters import Waiters
from paretoq_runtime.cores import usable_cores
from paretoq_runtime.settings import Settings
from paretoq_specs.errors import MalformedRequest, RedisUnavailable
from paretoq_specs.large_json.spans import Text
from paretoq_stores import Stores

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_THREADS = 16
_PROCESSES = max(4, usable_cores())
# Threads that assemble long answers hold the GIL, so an owner gets few of them.
_STREAMING_THREADS = 2
# An answer from the database holds a transaction and a connection until it has been read.
_OPEN_SNAPSHOTS = 8
_SNAPSHOT_PATIENCE_S = 60.0


class _Share:
    """One owner's."""

    def __init__(self) -> None:
        self.threads = asyncio.Semaphore(_THREADS // 2)
        self.processes = asyncio.Semaphore(_PROCESSES // 2)
        self.streaming = asyncio.Semaphore(_STREAMING_THREADS)
        self.snapshots = asyncio.Semaphore(_OPEN_SNAPSHOTS)


class _Pool:
    """Threads and processes, and each owner's share of them."""

    def __init__(self) -> None:
        self.threads = ThreadPoolExecutor(_THREADS)
        self.processes = asyncio.Semaphore(_PROCESSES)
        self.shares = defaultdict[str | None, _Share](_Share)


class Backend:
    """What all requests share. Frontiers have a pool of their own, so that a slow database holds up no job."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.stores = Stores(settings, timeout_s=2)
        self.ledger = self.stores.ledger
        self.waiters = Waiters(self.ledger.store)
        self.uploads = Uploads(settings)
        self.checkers = Checkers(settings)
        self.job_pool = _Pool()
        self.frontier_pool = _Pool()
        # When a call last found Redis unavailable, and its message.
        self.outage: tuple[float, str] = (0, "")

    def close(self) -> None:
        for pool in (self.job_pool, self.frontier_pool):
            pool.threads.shutdown(wait=False, cancel_futures=True)
        self.checkers.close()


class Call:
    """The backend, as one request uses it."""

    def __init__(self, request: Request, backend: Backend, pool: _Pool) -> None:
        self._request = request
        self._backend = backend
        self._pool = pool
        self._share = pool.shares[request.scope.get("owner")]
        self.settings = backend.settings
        self.stores = backend.stores
        self.ledger = backend.ledger
        self.waiters = backend.waiters

    async def call(self, function: Callable[..., Result], *arguments: Any, since: float | None = None) -> Result:
        """Call a store. A call that was still queued when another found Redis away fails without its own wait."""
        arrived = since or time.monotonic()
        backend = self._backend

        def guarded() -> Result:
            outage_time, outage_message = backend.outage
            if outage_time > arrived:
                raise RedisUnavailable(outage_message)
            try:
                return function(*arguments)
            except RedisUnavailable as error:
                backend.outage = time.monotonic(), error.detail
                raise

        async with self._share.threads:
            return await asyncio.get_running_loop().run_in_executor(self._pool.threads, guarded)

    def body(self, limit: int | None = None, accepted: Collection[str] = (JSON,)) -> AbstractAsyncContextManager[Body]:
        return self._backend.uploads.received(self._request, limit or self.settings.max_body_bytes, accepted)

    async def operate(
        self,
        operation: Callable[Concatenate[OperationContext, str, Text, Arguments], Result],
        body: Body,
        *args: Arguments.args,
        **_: Arguments.kwargs,
    ) -> Result:
        """A small body is dealt with on a thread. Any other gets a process, for as long as its caller stays."""
        owner = owner_of(self._request)
        if body.is_small:
            with suppress(CheckInterrupted):
                return await self.call(operation, OperationContext(self.settings, self.stores), owner, body.text, *args)
        await self.call(self.ledger.store.now_ms)  # the processes are patient with Redis; the caller should not be

        async def in_process() -> Result:
            async with self._share.processes, self._pool.processes:
                return cast(Result, await self._backend.checkers.run(operation, owner, await body.file(), args))

        # With the body read, all that can still come is word that the caller has gone.
        work = asyncio.create_task(in_process())
        gone = asyncio.ensure_future(self._request.receive())
        try:
            await asyncio.wait([work, gone], return_when=asyncio.FIRST_COMPLETED)
            if work.done():
                return work.result()
            raise MalformedRequest("the connection closed before the answer")
        finally:
            work.cancel()
            gone.cancel()

    async def streamed(
        self,
        pieces: Generator[bytes, None, None],
        status: int = 200,
        media_type: str = JSON,
        headers: Mapping[str, str] | None = None,
    ) -> Response:
        return await Stream(pieces, self._step, self._pool.threads).response(status, media_type, headers)

    async def streamed_snapshot(self, pieces: Generator[bytes, None, None], status: int = 200) -> Response:
        """For pieces that come from one transaction."""
        snapshots = self._share.snapshots
        await snapshots.acquire()
        stream = Stream(pieces, self._step, self._pool.threads, _SNAPSHOT_PATIENCE_S, snapshots.release)
        return await stream.response(status, JSON)

    async def _step(self, take: Callable[[], bytes]) -> bytes:
        since = time.monotonic()
        async with self._share.streaming:
            return await self.call(take, since=since)


def backend_of(request: Request) -> Call:
    backend: Backend = request.app.state.backend
    return Call(request, backend, backend.job_pool)


def frontier_backend_of(request: Request) -> Call:
    """For work on the database, which the service must have."""
    backend: Backend = request.app.state.backend
    backend.stores.require_database()
    return Call(request, backend, backend.frontier_pool)
