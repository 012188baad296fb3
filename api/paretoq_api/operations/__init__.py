"""Work that parses and checks a request's body. It is plain blocking code, and may run in a process of its own."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from paretoq_ledger import Ledger
from paretoq_runtime.settings import Settings
from paretoq_specs.errors import LimitExceeded
from paretoq_specs.limits import MIB
from paretoq_stores import Stores


class CheckInterrupted(BaseException):
    """The check is more than its thread or its time allows. Not an Exception, which could be taken for a refusal."""


@dataclass(frozen=True)
class OperationContext:
    """What an operation works with. A small request's runs on a thread, and any other in a process of its own."""

    settings: Settings
    stores: Stores
    has_own_process: bool = False

    @property
    def ledger(self) -> Ledger:
        return self.stores.ledger

    def require_process(self) -> None:
        """On a thread, give up: the operation starts again in a process. Nothing may have been stored yet."""
        if not self.has_own_process:
            raise CheckInterrupted

    @contextmanager
    def checking(self, size: int) -> Iterator[None]:
        """Limits the processor time of the part of an operation that stores nothing."""
        if not self.has_own_process:
            yield
            return

        def interrupt(*_: object) -> None:
            raise CheckInterrupted

        limit_s = self.settings.max_check_s + size / MIB
        signal.signal(signal.SIGPROF, interrupt)
        signal.setitimer(signal.ITIMER_PROF, limit_s)
        try:
            yield
        except CheckInterrupted:
            message = (
                f"checking this request takes over {limit_s:.3g} s, and none of it was accepted; send less at a time"
            )
            raise LimitExceeded.at("", message) from None
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
