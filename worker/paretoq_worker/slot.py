"""What a pool process needs to make attempts, whether short or long."""

import logging
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

from paretoq_ledger import Ledger
from paretoq_ledger.leases import Claimed, Outcome
from paretoq_runtime.settings import Settings
from paretoq_specs.errors import QueueFull, StoreUnavailable

log = logging.getLogger(__name__)
Result = TypeVar("Result")


class Slot:
    """`must_leave` turns true once the worker is stopping and its time to drain has run out."""

    def __init__(self, settings: Settings, worker: str, must_leave: Callable[[], bool]) -> None:
        self.settings, self.worker, self.must_leave = settings, worker, must_leave
        self.ledger = Ledger(settings)

    def serve(self, queue: str) -> None:
        """Use one ticket."""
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

    def claim(self, token: str, queue: str, most: int = 1) -> list[Claimed]:
        return self.persistently(lambda: self.ledger.leases.claim(token, self.worker, queue, most)) or []

    def finish(self, token: str, done: Sequence[tuple[Claimed, Outcome]]) -> None:
        """End the attempt. Claimed jobs that are not in `done` go back to their queue."""
        recorded = self.persistently(lambda: self.ledger.leases.finish(token, [(job.id, end) for job, end in done]))
        for job, outcome in done:
            status = outcome.code or "succeeded" if recorded else "discarded"
            level = logging.DEBUG if len(done) > 1 and status == "succeeded" else logging.INFO
            details = {"job_id": job.id, "tool": job.tool, "status": status, "seconds": round(outcome.seconds, 6)}
            log.log(level, "attempt ended", extra=details)
