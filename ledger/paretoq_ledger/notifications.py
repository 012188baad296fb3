"""Hears which jobs and batches became final, on one connection."""

import time
from collections.abc import Callable
from contextlib import closing, suppress
from threading import Event

from paretoq_ledger.keys import CHANNEL
from paretoq_ledger.store import Store
from paretoq_specs.errors import StoreUnavailable

_PING_EVERY_S = 0.5
_SILENT_FOR_S = 2.0


def listen(store: Store, heard: Callable[[list[str] | None], None], stop: Event) -> None:
    """Calls `heard` with ids until `stop` is set, and with None whenever news may have been missed."""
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
                    heard(message["data"].decode().split() if message["type"] == "message" else None)
        if not stop.is_set():
            heard(None)
            stop.wait(0.25)
