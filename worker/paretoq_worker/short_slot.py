"""Short jobs, run in the pool process itself. A batch's are taken in chunks, so that Redis syncs once for many."""

import logging
import signal
import time
from functools import partial

from paretoq_engine.solvers.context import SolverContext
from paretoq_ledger.keys import new_id
from paretoq_ledger.leases import Claimed, Outcome
from paretoq_worker.execution import execute, timed_out
from paretoq_worker.slot import Slot

log = logging.getLogger(__name__)

# A single job waits for one chunk at most, so chunks are sized to take about this long.
_CHUNK_S = 0.05
_LARGEST_CHUNK = 200
# An input's size does not always show its cost. A job that needs more processor time than this is made a long one.
_BUDGET_S = 0.5
# A slot that has just had work waits this long for more, which then need not pass through Celery's main process.
_LINGER_S = 0.25


class _NotShort(BaseException):
    """Not an Exception, which would be taken for the solver's failure."""


def _interrupt(*_: object) -> None:
    raise _NotShort


class ShortSlot(Slot):
    _chunk = 4

    def serve(self) -> None:
        signal.signal(signal.SIGVTALRM, _interrupt)
        token = new_id()
        claimed = self.claim(token, self._chunk)
        while claimed:
            self._attempt(token, claimed)
            token = new_id()
            claimed = [] if self.draining else self.claim(token, self._chunk, _LINGER_S)

    def _attempt(self, token: str, claimed: list[Claimed]) -> None:
        context = SolverContext()
        started = time.monotonic()
        done: list[tuple[Claimed, Outcome]] = []
        try:
            for job in claimed:
                try:
                    outcome = self._within_budget(job, context)
                except _NotShort:
                    log.info("moved to the long queue", extra={"job_id": job.id, "tool": job.tool})
                    self.persistently(partial(self.ledger.leases.promote, token, job.id))
                    break
                limit = job.time_limit_s or self.settings.time_limit_s
                done.append((job, timed_out(job, limit) if outcome.seconds > limit else outcome))
                if time.monotonic() - started > 2 * _CHUNK_S:
                    break
            if claimed[0].queue == "batch":
                jobs_a_second = len(done) / (time.monotonic() - started)
                self._chunk = max(1, min(int(jobs_a_second * _CHUNK_S), _LARGEST_CHUNK))
        finally:
            self.finish(token, done)

    def _within_budget(self, job: Claimed, context: SolverContext) -> Outcome:
        signal.setitimer(signal.ITIMER_VIRTUAL, _BUDGET_S)
        try:
            return execute(job, self.stores, context)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
