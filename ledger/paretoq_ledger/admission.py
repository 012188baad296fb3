"""Whether new work may come in: back-pressure and idempotency keys."""

import hashlib
import time
from dataclasses import dataclass

from paretoq_ledger.health import Health
from paretoq_ledger.keys import segment
from paretoq_runtime.settings import Settings
from paretoq_specs.errors import IdempotencyMismatch, InvalidInput, QueueFull, StoreUnavailable

_FRESH_FOR_S = 0.5
_BYTES_A_JOB = 1000


@dataclass(frozen=True)
class Idempotency:
    key: str
    fingerprint: str


def idempotency_key(owner: str, kind: str, key: str | None) -> str:
    if key is None:
        return ""
    return f"idempotency:{segment(owner)}:{hashlib.sha256(f'{kind} {key}'.encode()).hexdigest()[:32]}"


class Admission:
    """Workers exit when Redis is full, so new work is refused while there is still room for results."""

    def __init__(self, health: Health, settings: Settings) -> None:
        self._health, self._settings = health, settings
        self._free, self._read_at = 0.0, -_FRESH_FOR_S

    def room(self, size: int, jobs: int = 1) -> int:
        """How deep the queues may get with this request: not at all, if memory is short."""
        needed = size + jobs * _BYTES_A_JOB
        if time.monotonic() - self._read_at > _FRESH_FOR_S or needed * 100 > self._free:
            used, ceiling = self._health.memory()
            self._free = ceiling * self._settings.max_memory_share - used if ceiling else float("inf")
            self._read_at = time.monotonic()
        if needed > self._free:
            return 0
        self._free -= needed
        return self._settings.max_queue_depth

    def require_memory(self, size: int) -> None:
        self.refuse("accepted" if (room := self.room(size, 0)) else "full", room)

    @staticmethod
    def refuse(verdict: str, room: int) -> None:
        """Raise the error that a script's verdict stands for, if any."""
        if verdict == "mismatch":
            raise IdempotencyMismatch("this Idempotency-Key was used for a different request; send a new key")
        if verdict == "full" and room:
            raise QueueFull(f"the queues hold at most {room:,} jobs, and this would pass that; try again shortly")
        if verdict == "full":
            raise QueueFull("Redis is too short of memory to take this; try again when finished jobs have expired")
        if verdict == "no_dataset":
            raise InvalidInput.at("/dataset", "the data set has just expired; upload it again")
        if verdict == "lost":
            raise StoreUnavailable(
                "the batch was interrupted while being stored, and none of it was accepted; send it again"
            )
