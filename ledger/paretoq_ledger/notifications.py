"""Hears which jobs and batches became final, on one connection."""

import time
from collections.abc import Callable
from contextlib import closing, suppress
from threading import Event
from typing import NamedTuple

from paretoq_ledger.keys import CHANNEL
from paretoq_ledger.store import Store
from paretoq_specs.errors import StoreUnavailable

_PING_EVERY_S = 0.5
_SILENT_FOR_S = 2.0


class Notification(NamedTuple):
    """`chunk` is all of the stored result, if it is about one job that has a small one."""

    ids: list[str]
    chunk: bytes = b""

    @classmethod
    def of(cls, message: bytes) -> "Notification":
        ids, _, chunk = message.partition(b"\n")
        return cls(ids.decode().split(), chunk)


def listen(store: Store, heard: Callable[[Notification | None], None], stop: Event) -> None:
    """Calls `heard` until `stop` is set, and with None whenever news may have been missed."""
    while not stop.is_set():
        with suppress(StoreUnavailable), store.translated(), closing(store.redis.pubsub()) as channel:
            channel.subscribe(store.prefix + CHANNEL)
            last_heard = time.monotonic()
            while not stop.is_set() and time.monotonic() - last_heard < _SILENT_FOR_S:
                message = channel.get_message(timeout=_PING_EVERY_S)
                if message is None:
                    channel.ping()
                    continue
                last_heard = time.monotonic()
                if message["type"] != "pong":
                    heard(Notification.of(message["data"]) if message["type"] == "message" else None)
        if not stop.is_set():
            heard(None)
            stop.wait(0.25)
