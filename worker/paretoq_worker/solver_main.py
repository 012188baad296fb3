"""The child process of a long slot: takes jobs from a pipe, and answers with progress and an outcome."""

import gc
import logging
import os
import signal
import sys
import time
from dataclasses import replace
from multiprocessing.connection import Connection

from paretoq_engine.solvers.context import SolverContext
from paretoq_ledger.leases import Claimed, Outcome
from paretoq_runtime.lifeline import follow_parent
from paretoq_runtime.logs import configure_logging
from paretoq_runtime.settings import load_settings
from paretoq_specs.errors import StoreUnavailable
from paretoq_stores import Stores
from paretoq_worker.execution import execute
from paretoq_worker.handlers import preload
from paretoq_worker.splitting import Splitter

log = logging.getLogger(__name__)

_REPORT_EVERY_S = 0.1
_NICENESS = 5  # an express job beside it gets three quarters of a core that they share


def main(pipe: "Connection[Outcome | float | None, Claimed]", express: bool) -> None:
    # The slot decides when this process ends, also when a signal goes to the whole process group.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    follow_parent()
    settings = load_settings()
    reported = 0.0
    configure_logging("solver", settings)

    def report(done: float) -> None:
        nonlocal reported
        if time.monotonic() - reported > _REPORT_EVERY_S:
            reported = time.monotonic()
            pipe.send(round(min(float(done), 1.0), 6))

    stores = Stores(settings)
    context = SolverContext(settings.threads or 1, report, settings.memory_limit_bytes)
    preload()
    if settings.precompile:
        from paretoq_engine.solvers.warmup import warm_up

        warm_up()
    if not express:
        os.nice(_NICENESS)
    splitter = Splitter(stores.ledger.leases, settings, express)
    gc.freeze()
    gc.set_threshold(100_000)  # by default, collecting would take a fifth of a large recomputation's time
    pipe.send(None)
    while True:
        job = pipe.recv()
        limit_s = job.time_limit_s or settings.time_limit_s
        # A little before the slot would end this process.
        deadline = time.monotonic() + limit_s - job.ran_s - min(limit_s / 20, 10)
        pipe.send(_outcome(job, stores, replace(context, deadline=deadline), splitter))


def _outcome(job: Claimed, stores: Stores, context: SolverContext, splitter: Splitter) -> Outcome:
    while True:
        try:
            return execute(job, stores, context, splitter)
        except StoreUnavailable as error:
            log.warning("%s", error, extra={"job_id": job.job_id})
            time.sleep(0.5)


if __name__ == "__main__":
    try:
        main(Connection(int(sys.argv[1])), sys.argv[2] == "express")
    except (EOFError, ConnectionError):
        sys.exit(0)
