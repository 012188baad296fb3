"""From a claimed job to its outcome. Whatever a solver raises becomes that job's error and nobody else's."""

import logging
import time
from functools import partial

from paretoq_engine.solvers.context import SolverContext
from paretoq_ledger.leases import Claimed, Outcome
from paretoq_specs.errors import JobFailed, LimitExceeded, NoDatabase, ParetoqError, StoreUnavailable, WrongDatabase
from paretoq_specs.models import RECOMPUTE_TOOL
from paretoq_stores import Stores
from paretoq_worker.handlers import handler_of
from paretoq_worker.splitting import Splitter

log = logging.getLogger(__name__)


def execute(job: Claimed, stores: Stores, context: SolverContext, splitter: Splitter | None = None) -> Outcome:
    """Raises `StoreUnavailable` if the job's data could not be read, which is no fault of the job's."""
    started = time.perf_counter()
    try:
        run = partial(handler_of(job), job, stores)
        # A recomputation reads a new snapshot whenever it starts, so its parts could be of different candidates.
        outcome = splitter.outcome(job, context, run) if splitter and job.tool != RECOMPUTE_TOOL else run(context)
    except (NoDatabase, WrongDatabase) as error:  # waiting would not help
        outcome = Outcome("no_database", error.detail)
    except StoreUnavailable:
        raise
    except MemoryError as error:
        outcome = Outcome("out_of_memory", str(error) or "the solver ran out of memory")
    except ParetoqError as error:
        outcome = Outcome(error.code if isinstance(error, JobFailed | LimitExceeded) else "solver_error", error.detail)
    except Exception as error:
        log.exception("solver failed", extra={"job_id": job.job_id, "tool": job.tool})
        outcome = Outcome("solver_error", f"the solver raised {type(error).__name__}; the worker's log has the details")
    outcome.seconds = job.ran_s + time.perf_counter() - started
    return outcome


def timed_out(job: Claimed, limit_s: float) -> Outcome:
    advice = "raise time_limit_s or send less"
    if job.tool == RECOMPUTE_TOOL:
        advice = 'with many criteria, set the frontier\'s "method" to "estimate"; or raise PARETOQ_TIME_LIMIT_S'
    return Outcome("timed_out", f"the job passed its time limit of {limit_s:g} s; {advice}", seconds=limit_s)
