"""One more slot on each long worker, so that a small job does not wait behind one that cannot be split.

It takes no Celery messages. It works only once the slot beside it has been busy for a while, and keeps no job for long.
The exception is the run of a frontier whose owner has no other slot. While it keeps one, a further slot stands in.
"""

import logging
import threading
import time
from collections.abc import Sequence

from paretoq_ledger.leases import EXPRESS_S
from paretoq_runtime.settings import Settings
from paretoq_specs.errors import ParetoqError
from paretoq_specs.limits import MIB
from paretoq_worker.long_slot import Lease, LongSlot
from paretoq_worker.solver_process import Crashed, SolverProcess

log = logging.getLogger(__name__)

_BUSY_S = 0.5
_LOOK_EVERY_S = 0.1
# A job may run this long however many others wait.
_LEAST_S = 2.0
_MEMORY_BYTES = 1024 * MIB
_MOST_SLOTS = 4


class ExpressSlot(LongSlot):
    def __init__(self, settings: Settings, worker: str, queues: Sequence[str] = ("express",)) -> None:
        super().__init__(settings, worker, queues)
        self._spare: SolverProcess | None = None
        self._is_staying = False

    @property
    def is_taken_over(self) -> bool:
        return self._is_staying and time.monotonic() - self.busy_since > _LEAST_S

    def close(self) -> None:
        for solver in filter(None, (self._solver, self._spare)):
            solver.stop()

    def _makes_way(self, elapsed_s: float, lease: Lease) -> bool:
        is_wanted = lease.renewal == "wanted"
        if is_wanted and elapsed_s > _LEAST_S / 4:  # so that the next job need not wait for a solver to start
            self._spare = self._spare or SolverProcess(self.settings, "express")
        self._is_staying = lease.renewal == "stay"
        longest_s = _LEAST_S if is_wanted else EXPRESS_S
        is_out_of_time = elapsed_s > longest_s and not self._is_staying
        return is_out_of_time or self._solver.resident_bytes() > _MEMORY_BYTES or self.must_leave()

    def _free_solver(self) -> None:
        if self._spare and self._solver.busy:
            self._solver.stop()
            self._solver = self._spare
            self._spare = None
        self._solver.replace_if_busy()


class Express(threading.Thread):
    """Its solver is started when first needed, and from this thread, which it would not outlive."""

    def __init__(self, beside: LongSlot, stands_in_for: "Express | None" = None) -> None:
        super().__init__(daemon=True)
        self._beside = beside
        self._stands_in_for = stands_in_for
        self._slot: ExpressSlot | None = None
        self._stopping = threading.Event()

    def drain(self, within_s: float) -> None:
        self._stopping.set()
        slot = self._slot
        if slot:
            slot.drain(within_s)

    def run(self) -> None:
        while not self._stopping.wait(_LOOK_EVERY_S):
            if self._is_needed():
                self._slot = self._slot or ExpressSlot(self._beside.settings, self._beside.worker)
                try:
                    self._slot.serve()
                except (ParetoqError, Crashed) as error:
                    log.warning("%s", error)
            elif self._slot and self._stands_in_for:  # which is seldom needed, so it keeps no solver
                self._slot.close()
                self._slot = None

    def _is_needed(self) -> bool:
        other = self._stands_in_for
        if other is None:
            return time.monotonic() - self._beside.busy_since > _BUSY_S
        slot = other._slot
        return slot is not None and slot.is_taken_over and other._is_needed()


def start_express_slots(beside: LongSlot) -> list[Express]:
    threads = [Express(beside)]
    while len(threads) < _MOST_SLOTS:
        threads.append(Express(beside, threads[-1]))
    for thread in threads:
        thread.start()
    return threads
