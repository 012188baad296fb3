"""Tools: their manifests, and running one in a single request."""

from fastapi import APIRouter, Request, Response

from paretoq_api.access import owner_of
from paretoq_api.backend import backend_of
from paretoq_api.bodies import answer, idempotency_key, read_body, takes
from paretoq_api.operations.submissions import effort_of, submit_input
from paretoq_api.routes.jobs import accepted, await_job, result_of
from paretoq_ledger.jobs import StoredJob
from paretoq_ledger.keys import new_id
from paretoq_specs import catalog
from paretoq_specs.errors import StoreUnavailable
from paretoq_specs.models import Job, ToolList

router = APIRouter(prefix="/v1/tools", tags=["tools"])


@router.post(
    "/{id}/versions/{version}/execute",
    responses={202: {"model": Job, "description": "Not finished yet: poll the Location."}},
    openapi_extra=takes({"type": "object"}, idempotent=True),
)
async def execute(request: Request, id: str, version: str) -> Response:
    """Run a tool through the queue, and answer with its output."""
    backend, owner, key, job_id = backend_of(request), owner_of(request), idempotency_key(request), new_id()
    body = await read_body(request, backend.settings.max_body_bytes)
    job: StoredJob | None = None

    async def submit() -> StoredJob:
        nonlocal job
        job = await backend.operate(effort_of(body), submit_input, owner, id, version, body, key, job_id)
        return job

    def settled(state: StoredJob) -> bool:
        return state.final or state.id != job_id

    try:
        wait_s = backend.settings.execute_wait_s
        job = await backend.waiters.until(
            job_id, wait_s, lambda: backend.call(backend.ledger.jobs.get, owner, job_id), settled, submit
        )
        if job.id != job_id:  # the idempotency key led to an earlier job
            job = await await_job(request, job.id, wait_s)
    except StoreUnavailable:
        if job is None:
            raise
        return accepted(job)  # it is stored, so the caller must learn its id
    return result_of(backend, job) if job.final else accepted(job)


@router.get("", response_model=ToolList)
async def list_tools() -> Response:
    return answer({"tools": list(catalog.manifests().values())})


@router.get("/{id}/versions/{version}")
async def get_tool(id: str, version: str) -> Response:
    return answer(catalog.manifest(id, version))
