"""What a pool process needs to make attempts, whether short or long."""

import logging
import math
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from paretoq_ledger.leases import SPLIT, Claimed, Outcome
from paretoq_runtime.settings import Settings
from paretoq_specs.errors import QueueFull, StoreUnavailable
from paretoq_stores import Stores

log = logging.getLogger(__name__)
Result = TypeVar("Result")


class Slot:
    def __init__(self, settings: Settings, worker: str, queues: Sequence[str]) -> None:
        self.settings = settings
        self.worker = worker
        self.queues = queues
        self.stores = Stores(settings)
        self.ledger = self.stores.ledger
        self._leave_at = math.inf

    def drain(self, within_s: float) -> None:
        """The worker is stopping. What has not finished by then is handed back."""
        self._leave_at = min(self._leave_at, time.monotonic() + within_s)

    @property
    def draining(self) -> bool:
        return self._leave_at < math.inf

    def must_leave(self) -> bool:
        return time.monotonic() >= self._leave_at

    def serve(self) -> None:
        """Start on whatever is next in the slot's queues."""
        raise NotImplementedError

    def persistently(self, step: Callable[[], Result]) -> Result | None:
        """Ledger steps are safe to replay, so an outage only delays them. None if the worker left first."""
        while True:
            try:
                return step()
            except (StoreUnavailable, QueueFull) as error:
                log.warning("%s", error)
                if self.must_leave():
                    return None
                time.sleep(0.5)

    def claim(self, token: str, chunk: int = 1, wait_s: float = 0) -> list[Claimed]:
        claim = partial(self.ledger.leases.claim, token, self.worker, self.queues, chunk, wait_s)
        return self.persistently(claim) or []

    def finish(self, token: str, done: Sequence[tuple[Claimed, Outcome]]) -> None:
        """End the attempt. Claimed jobs that are not in `done` go back to their queue."""
        outcomes = [(job.id, end) for job, end in done]
        recorded = self.persistently(lambda: self.ledger.leases.finish(token, outcomes))
        for job, outcome in done:
            status = (outcome.code or "succeeded") if recorded else "discarded"
            is_finished_part = job.part and status == SPLIT
            is_one_success_of_many = len(done) > 1 and status == "succeeded"
            level = logging.DEBUG if is_finished_part or is_one_success_of_many else logging.INFO
            if not log.isEnabledFor(level):
                continue
            details = {"job_id": job.job_id, "tool": job.tool, "status": status, "seconds": round(outcome.seconds, 6)}
            log.log(level, "attempt ended", extra=details)
