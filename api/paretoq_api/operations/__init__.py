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


class TooHeavy(BaseException):
    """The check is more than its thread or its time allows. Not an Exception, which could be taken for a refusal."""


@dataclass(frozen=True)
class Desk:
    """What an operation works with. It is `apart` in a process that does nothing else."""

    settings: Settings
    stores: Stores
    apart: bool = False

    @property
    def ledger(self) -> Ledger:
        return self.stores.ledger

    def require_process(self) -> None:
        """On a thread, give up: the operation starts again apart. Nothing may have been stored yet."""
        if not self.apart:
            raise TooHeavy

    @contextmanager
    def checking(self, size: int) -> Iterator[None]:
        """Limits the processor time of the part of an operation that stores nothing."""
        if not self.apart:
            yield
            return

        def interrupt(*_: object) -> None:
            raise TooHeavy

        limit_s = self.settings.max_check_s + size / MIB
        signal.signal(signal.SIGPROF, interrupt)
        signal.setitimer(signal.ITIMER_PROF, limit_s)
        try:
            yield
        except TooHeavy:
            message = (
                f"checking this request takes over {limit_s:.3g} s, and none of it was accepted; send less at a time"
            )
            raise LimitExceeded.at("", message) from None
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
