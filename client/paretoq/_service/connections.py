"""The two ways to wait for the network: in the calling thread, or on an event loop."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, nullcontext, suppress
from typing import Any, TypeVar

import httpx

from paretoq._service.transport import Transport

Value = TypeVar("Value")

# The time that httpx spends on a request grows with its connections, so more would be slower.
_MOST_REQUESTS = 8
_MOST_LONG_POLLS = 24
# Those who find no room for a long poll take a quick look in its place, but no more often than this all together.
_QUICK_LOOKS_A_SECOND = 100
_LEAST_PAUSE_S = 0.25


class BlockingTransport(Transport):
    def _open(self, **settings: Any) -> None:
        self._client = httpx.Client(**settings)

    def _build(self, method: str, url: str, **parts: Any) -> httpx.Request:
        return self._client.build_request(method, url, **parts)

    async def _send(self, request: httpx.Request, is_stream: bool, is_long_poll: bool) -> httpx.Response:
        return self._client.send(request, stream=is_stream)

    async def _pause(self, seconds: float) -> None:
        time.sleep(seconds)

    async def pieces(self, response: httpx.Response) -> AsyncIterator[bytes]:
        for piece in response.iter_bytes():
            yield piece

    async def release(self, response: httpx.Response) -> None:
        response.close()

    async def compute(self, work: Callable[[], Value]) -> Value:
        return work()

    @asynccontextmanager
    async def room_for_long_poll(self, patience_s: float) -> AsyncIterator[bool]:
        yield True

    async def close(self) -> None:
        self._client.close()


class AsyncTransport(Transport):
    """Any number of tasks share a few connections, and those that wait for slow jobs never hold up the others."""

    def _open(self, **settings: Any) -> None:
        limits = httpx.Limits(max_connections=None, max_keepalive_connections=_MOST_REQUESTS + _MOST_LONG_POLLS)
        self._client = httpx.AsyncClient(limits=limits, **settings)
        self._requests = asyncio.Semaphore(_MOST_REQUESTS)
        self._long_polls = asyncio.Semaphore(_MOST_LONG_POLLS)
        self._waiting_for_room = 0

    def _build(self, method: str, url: str, **parts: Any) -> httpx.Request:
        return self._client.build_request(method, url, **parts)

    async def _send(self, request: httpx.Request, is_stream: bool, is_long_poll: bool) -> httpx.Response:
        async with nullcontext() if is_long_poll else self._requests:
            return await self._client.send(request, stream=is_stream)

    async def _pause(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    def pieces(self, response: httpx.Response) -> AsyncIterator[bytes]:
        return response.aiter_bytes()

    async def release(self, response: httpx.Response) -> None:
        await response.aclose()

    async def compute(self, work: Callable[[], Value]) -> Value:
        return await asyncio.to_thread(work)

    @asynccontextmanager
    async def room_for_long_poll(self, patience_s: float) -> AsyncIterator[bool]:
        has_room = await self._take_room(patience_s)
        try:
            yield has_room
        finally:
            if has_room:
                self._long_polls.release()

    async def _take_room(self, patience_s: float) -> bool:
        pause_s = max(_LEAST_PAUSE_S, self._waiting_for_room / _QUICK_LOOKS_A_SECOND)
        self._waiting_for_room += 1
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(min(patience_s, pause_s)):
                    return await self._long_polls.acquire()
            return False
        finally:
            self._waiting_for_room -= 1

    async def close(self) -> None:
        await self._client.aclose()
