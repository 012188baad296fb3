"""Requests that wait for a job or a batch. Each is an event in a dict; one Redis connection wakes them all."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from paretoq_ledger.notifications import Notification, listen
from paretoq_ledger.store import Store

State = TypeVar("State")


class Waiters:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._stop = threading.Event()
        self._events: dict[str, set[asyncio.Event]] = {}
        # By the id of a job that is being watched: its stored result, if its notification had that.
        self.chunks: dict[str, bytes] = {}

    def start(self) -> None:
        loop = asyncio.get_running_loop()

        def heard(notification: Notification | None) -> None:
            if notification is None or not self._events.keys().isdisjoint(notification.ids):
                with suppress(RuntimeError):  # the loop has closed
                    loop.call_soon_threadsafe(self._wake, notification)

        threading.Thread(target=listen, args=(self._store, heard, self._stop), daemon=True).start()

    def stop(self) -> None:
        """Let every waiter answer with what there is now."""
        self._stop.set()
        self._wake(None)

    def _wake(self, notification: Notification | None) -> None:
        for id in self._events if notification is None else notification.ids:
            if notification and notification.chunk and id in self._events:
                self.chunks[id] = notification.chunk
            for event in self._events.get(id, ()):
                event.set()

    @contextmanager
    def watching(self, id: str) -> Iterator[asyncio.Event]:
        event = asyncio.Event()
        self._events.setdefault(id, set()).add(event)
        try:
            yield event
        finally:
            self._events[id].discard(event)
            if not self._events[id]:
                del self._events[id]
                self.chunks.pop(id, None)

    async def until(
        self,
        id: str,
        wait_s: float,
        fetch: Callable[[], Awaitable[State]],
        final: Callable[[State], bool],
        first: Callable[[], Awaitable[State]] | None = None,
    ) -> State:
        """The state once it is final, or after `wait_s`. Watching starts before the first look, to miss nothing."""
        loop = asyncio.get_running_loop()
        with self.watching(id) as event:
            state = await (first or fetch)()
            deadline = loop.time() + wait_s
            while not final(state) and loop.time() < deadline and not self._stop.is_set():
                timer = loop.call_at(deadline + 0.002, event.set)
                try:
                    await event.wait()
                finally:
                    timer.cancel()
                event.clear()
                state = await fetch()
            return state
