"""Long jobs, each run in a child process that the pool process watches. Only a kill stops native code."""

import logging
import math
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from paretoq_ledger.keys import new_id
from paretoq_ledger.leases import Claimed, Outcome, Renewal
from paretoq_runtime.settings import Settings
from paretoq_specs.errors import QueueFull, StoreUnavailable
from paretoq_specs.limits import MIB
from paretoq_worker.execution import timed_out
from paretoq_worker.slot import Slot
from paretoq_worker.solver_process import Crashed, SolverProcess

log = logging.getLogger(__name__)

_WATCH_EVERY_S = 0.05
_RENEW_EVERY_S = 0.25


@dataclass
class Lease:
    """What an attempt shares with the thread that renews its lease."""

    renewal: Renewal = "go on"
    over: threading.Event = field(default_factory=threading.Event)


class LongSlot(Slot):
    """`busy_since` is when its attempt began, and infinite between attempts."""

    def __init__(self, settings: Settings, worker: str, queues: Sequence[str]) -> None:
        super().__init__(settings, worker, queues)
        self._solver = SolverProcess(settings, queues[0])
        self.busy_since = math.inf

    def serve(self) -> None:
        self._solver.await_ready()
        if self.draining:
            return
        token = new_id()
        for job in self.claim(token):  # which gives one at most
            self._attempt(token, job)

    def _attempt(self, token: str, job: Claimed) -> None:
        details = {"job_id": job.job_id, "tool": job.tool}
        log.log(logging.DEBUG if job.part else logging.INFO, "attempt started", extra=details)
        lease = Lease()
        outcome = None
        self._solver.progress = None
        self.busy_since = time.monotonic()
        # On a thread of its own, so that a silent Redis does not blind the watch on time and memory.
        threading.Thread(target=self._renew, args=(token, job, lease), daemon=True).start()
        try:
            outcome = self._watch(job, lease)
        except Crashed as crash:
            log.warning("%s", crash, extra=details)
            self.persistently(partial(self.ledger.leases.crashed, token, str(crash)))
        finally:
            self._free_solver()
            self.finish(token, [(job, outcome)] if outcome else [])
            lease.over.set()
            self.busy_since = math.inf

    def _free_solver(self) -> None:
        self._solver.replace_if_busy()

    def _makes_way(self, elapsed_s: float, lease: Lease) -> bool:
        """Whether to hand the job back."""
        return self.must_leave()

    def _watch(self, job: Claimed, lease: Lease) -> Outcome | None:
        """None where the job is to be left: cancelled, given to another attempt, or handed back."""
        # The ledger keeps the time of a job's parts.
        limit_s = math.inf if job.part else job.time_limit_s or self.settings.time_limit_s
        elapsed = 0.0
        self._solver.begin(job)
        while lease.renewal != "stop" and not self._makes_way(elapsed, lease):
            if self._solver.resident_bytes() > self.settings.memory_limit_bytes:
                limit = f"{self.settings.memory_limit_bytes // MIB:,} MiB"
                return Outcome("out_of_memory", f"the job passed the worker's memory limit of {limit}", seconds=elapsed)
            outcome = self._solver.poll(_WATCH_EVERY_S)
            elapsed = time.monotonic() - self.busy_since
            ran_s = outcome.seconds if outcome else job.ran_s + elapsed
            if ran_s > limit_s:
                return timed_out(job, limit_s)
            if outcome:
                return outcome
        return None

    def _renew(self, token: str, job: Claimed, lease: Lease) -> None:
        while lease.renewal != "stop" and not lease.over.wait(_RENEW_EVERY_S):
            with suppress(StoreUnavailable, QueueFull):
                lease.renewal = self.ledger.leases.renew(token, job.id, self._solver.progress)
