"""Work that parses, checks or assembles much data. It is plain blocking code, and may run in another process."""

import signal
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from paretoq_ledger import Ledger
from paretoq_runtime.lifeline import die_with
from paretoq_runtime.settings import Settings

Result = TypeVar("Result")


@dataclass(frozen=True)
class Desk:
    """What an operation works with, in whichever process it runs."""

    settings: Settings
    ledger: Ledger


_desk_of_process: Desk


def open_desk(settings: Settings, parent: int) -> None:
    global _desk_of_process
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    die_with(parent)
    _desk_of_process = Desk(settings, Ledger(settings, timeout_s=30))


def operate_at_desk(operation: Callable[..., Result], arguments: tuple[Any, ...]) -> Result:
    return operation(_desk_of_process, *arguments)
