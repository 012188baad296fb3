"""One handler for each kind of job, from the claimed job to its outcome."""

from collections.abc import Callable
from importlib import import_module

from paretoq_engine.solvers.context import SolverContext
from paretoq_engine.tools import all_tools
from paretoq_ledger.leases import Claimed, Outcome
from paretoq_specs.models import QUESTION_TOOL, READ_TOOL, RECOMPUTE_TOOL
from paretoq_stores import Stores
from paretoq_worker.handlers.file_preview import read_file
from paretoq_worker.handlers.frontier_question import answer_question
from paretoq_worker.handlers.recomputation import recompute
from paretoq_worker.handlers.tool import run_tool

Handler = Callable[[Claimed, Stores, SolverContext], Outcome]

_BY_TOOL: dict[str, Handler] = {RECOMPUTE_TOOL: recompute, READ_TOOL: read_file, QUESTION_TOOL: answer_question}


def handler_of(job: Claimed) -> Handler:
    return _BY_TOOL.get(job.tool, run_tool)


def preload() -> None:
    """Import what the tools would import on first use, so that no job waits for it."""
    all_tools()
    import_module("moocore")
