"""Questions about a frontier's candidates, which a worker answers."""

from fastapi import APIRouter, Request, Response

from paretoq_api.backend import frontier_backend_of
from paretoq_api.bodies import takes
from paretoq_api.operations import OperationContext
from paretoq_api.routes.jobs import accepted
from paretoq_engine.frontiers.questions import SCHEMAS
from paretoq_frontiers import records
from paretoq_ledger.jobs import NewJob, StoredJob
from paretoq_runtime.packing import pack
from paretoq_specs import jsontext
from paretoq_specs.large_json.parsing import parse_lazily
from paretoq_specs.large_json.spans import Text
from paretoq_specs.models import QUESTION_TOOL, Job
from paretoq_specs.schemas import Schema

router = APIRouter(prefix="/v1/frontiers/{name}", tags=["frontiers"])

_LONGEST_BODY = 50_000
_CHECKS = {question: Schema(schema) for question, schema in SCHEMAS.items()}


@router.post("/check", status_code=202, response_model=Job, openapi_extra=takes(SCHEMAS["check"]))
async def check_candidates(request: Request, name: str) -> Response:
    """Queue a job whose result is candidates-check's for two of its candidates, with the cases where they differ."""
    return await _ask(request, name, "check")


@router.post("/combine", status_code=202, response_model=Job, openapi_extra=takes(SCHEMAS["combine"]))
async def combine_candidates(request: Request, name: str) -> Response:
    """Queue a job whose result is policies-combine's for its candidates' results by case."""
    return await _ask(request, name, "combine")


async def _ask(request: Request, name: str, question: str) -> Response:
    backend = frontier_backend_of(request)
    async with backend.body(_LONGEST_BODY) as body:
        return accepted(await backend.operate(_submit, body, name, question))


def _submit(context: OperationContext, owner: str, body: Text, name: str, question: str) -> StoredJob:
    asked = parse_lazily(body, context.settings)
    _CHECKS[question].check(asked)
    with context.stores.reading() as connection:
        records.read(connection, owner, name)  # which refuses one that is not there
    request = jsontext.dumps({"frontier": name, "question": question, "asked": asked})
    return context.ledger.jobs.submit(owner, NewJob(QUESTION_TOOL, "1.0.0", pack(request), short=False))
