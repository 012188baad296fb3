"""A job that runs a tool."""

from functools import partial

from paretoq_engine import tools
from paretoq_engine.solvers.context import SolverContext
from paretoq_ledger.leases import Claimed, Outcome
from paretoq_runtime.packing import unpack
from paretoq_runtime.results import PackedResult
from paretoq_specs import jsontext
from paretoq_stores import Stores


def run_tool(job: Claimed, stores: Stores, context: SolverContext) -> Outcome:
    ledger = stores.ledger
    document = jsontext.loads(unpack(ledger.leases.input_of(job.job_id) if job.part else job.input))
    task = tools.accepted(job.tool, job.version, document, partial(ledger.datasets.summary, job.owner))
    return Outcome.of_packed(PackedResult.of_output(task.run(context)))
