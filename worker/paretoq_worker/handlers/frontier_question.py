"""The job that answers a question about a frontier's candidates as they are now. It changes nothing."""

from typing import Any

from paretoq_engine import tools
from paretoq_engine.frontiers.questions import Questions
from paretoq_engine.solvers.context import SolverContext
from paretoq_frontiers import records
from paretoq_ledger.leases import Claimed, Outcome
from paretoq_runtime.packing import unpack
from paretoq_runtime.settings import load_settings
from paretoq_specs import jsontext
from paretoq_specs.errors import BadInput, JobFailed
from paretoq_stores import Stores
from paretoq_worker.handlers.next_generation import current_candidates, read_inputs


def answer_question(job: Claimed, stores: Stores, context: SolverContext) -> Outcome:
    request = jsontext.loads(unpack(job.input))
    try:
        with stores.reading() as connection:
            frontier = records.read(connection, job.owner, request["frontier"])
            inputs = read_inputs(connection, frontier, stores.ledger.store.now_ms())
        questions = Questions(inputs.settings, current_candidates(inputs, stores).candidates)
        answer = _check if request["question"] == "check" else _combine
        return Outcome.of(jsontext.dumps(answer(questions, request["asked"], context)))
    except BadInput as error:  # its pointer leads into an input that the caller has never seen
        raise JobFailed(error.errors[0]["message"] if error.errors else error.detail, "source_error") from None


def _check(questions: Questions, asked: dict[str, Any], context: SolverContext) -> dict[str, Any]:
    task = tools.check("candidates-check", "1.0.0", questions.check_input(asked), load_settings())
    return task.run(context) | {"differing": questions.differing_cases(asked)}


def _combine(questions: Questions, asked: dict[str, Any], context: SolverContext) -> dict[str, Any]:
    document = questions.combine_input(asked)
    output = tools.check("policies-combine", "1.0.0", document, load_settings()).run(context)
    criteria = questions.settings.document["criteria"]
    for entry in (output, *output["alternatives"].values()):
        if entry["policy"]:
            entry["policy"] = entry["policy"] | {"measured_by": {"criteria": criteria, "adds_up": output["adds_up"]}}
    return output | {"has_clusters": "clusters" in document or "route_by" in document}
