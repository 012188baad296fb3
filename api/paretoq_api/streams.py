"""A long answer, made a step at a time on other threads, and sent as it comes."""

import asyncio
import threading
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Generator, Mapping
from concurrent.futures import Executor
from contextlib import suppress

from fastapi import Response
from fastapi.responses import StreamingResponse

from paretoq_specs.errors import StoreUnavailable

# A step holds the GIL, so it is kept short.
_STEP_BYTES = 256 << 10
_STEP_S = 0.05


class Stream:
    """`run_step` calls a step on a thread. `on_end` is called once, however the answer ends.

    An answer is broken off if its reader takes nothing for `patience_s`.
    """

    def __init__(
        self,
        pieces: Generator[bytes, None, None],
        run_step: Callable[[Callable[[], bytes]], Awaitable[bytes]],
        threads: Executor,
        patience_s: float | None = None,
        on_end: Callable[[], None] = lambda: None,
    ) -> None:
        self._pieces = pieces
        self._run_step = run_step
        self._threads = threads
        self._patience_s = patience_s
        self._on_end = on_end
        self._in_step = threading.Lock()
        self._is_complete = False
        self._has_ended = False

    async def response(self, status: int, media_type: str, headers: Mapping[str, str] | None = None) -> Response:
        """An error in the first step is an ordinary one. A later one can only break the answer off."""
        first = await self._step()
        if self._is_complete:
            return Response(first, status, headers, media_type)
        return StreamingResponse(self._all(first, self._wait_for_reader()), status, headers, media_type)

    async def _all(self, first: bytes, timer: asyncio.TimerHandle | None) -> AsyncIterator[bytes]:
        try:
            yield first
            while not self._is_complete:
                if timer:
                    timer.cancel()
                piece = await self._step()
                timer = self._wait_for_reader()
                yield piece
        finally:
            if timer:
                timer.cancel()
            self._end()

    def _wait_for_reader(self) -> asyncio.TimerHandle | None:
        if self._patience_s is None:
            return None
        return asyncio.get_running_loop().call_later(self._patience_s, self._end)

    async def _step(self) -> bytes:
        if self._has_ended:
            raise StoreUnavailable("the answer was broken off, because its reader was silent for too long")
        try:
            piece = await self._run_step(self._take)
        except BaseException:
            self._end()
            raise
        if self._is_complete:
            self._end()
        return piece

    def _take(self) -> bytes:
        taken = bytearray()
        until = time.monotonic() + _STEP_S
        with self._in_step:
            for piece in self._pieces:
                taken += piece
                if len(taken) > _STEP_BYTES or time.monotonic() > until:
                    break
            else:
                self._is_complete = True
        return bytes(taken)

    def _end(self) -> None:
        if self._has_ended:
            return
        self._has_ended = True
        self._on_end()
        if not self._is_complete:
            with suppress(RuntimeError):  # the API is stopping
                self._threads.submit(self._close)

    def _close(self) -> None:
        with self._in_step:
            self._pieces.close()
