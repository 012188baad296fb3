"""Tools: their manifests, and running one in a single request."""

from typing import Any

from fastapi import APIRouter, Request, Response

from paretoq_api.access import owner_of
from paretoq_api.backend import backend_of
from paretoq_api.bodies import answer, idempotency_key, takes
from paretoq_api.operations.submissions import submit_input
from paretoq_api.routes import Priority
from paretoq_api.routes.jobs import accepted, await_job, result_of, result_of_chunk
from paretoq_ledger.jobs import StoredJob
from paretoq_ledger.keys import new_id
from paretoq_specs import catalog
from paretoq_specs.errors import StoreUnavailable
from paretoq_specs.models import Job, Manifest, ToolList

router = APIRouter(prefix="/v1/tools", tags=["tools"])


@router.post(
    "/{id}/versions/{version}/execute",
    response_model=dict[str, Any],
    responses={202: {"model": Job, "description": "Not finished yet: poll the Location."}},
    openapi_extra=takes({"type": "object"}, idempotent=True),
)
async def execute(request: Request, id: str, version: str, priority: Priority = 0) -> Response:
    """Run a tool through the queue, and answer with its output."""
    backend = backend_of(request)
    owner = owner_of(request)
    key = idempotency_key(request)
    job_id = new_id()
    job: StoredJob | None = None

    async def submit() -> StoredJob:
        nonlocal job
        async with backend.body() as body:
            job = await backend.operate(submit_input, body, id, version, key, job_id, priority)
        return job

    async def fetch() -> StoredJob | bytes:
        return backend.waiters.chunks.get(job_id) or await backend.call(backend.ledger.jobs.get, owner, job_id)

    def settled(state: StoredJob | bytes) -> bool:
        return isinstance(state, bytes) or state.final or state.id != job_id

    try:
        wait_s = backend.settings.execute_wait_s
        state = await backend.waiters.until(job_id, wait_s, fetch, settled, submit)
        if isinstance(state, bytes):
            return result_of_chunk(request, state)
        job = state
        if job.id != job_id:  # the idempotency key led to an earlier job
            job = await await_job(request, job.id, wait_s)
    except StoreUnavailable:
        if job is None:
            raise
        return accepted(job)  # it is stored, so the caller must learn its id
    return await result_of(request, job) if job.final else accepted(job)


@router.get("", response_model=ToolList)
async def list_tools() -> Response:
    return answer({"tools": list(catalog.manifests().values())})


@router.get("/{id}/versions/{version}", response_model=Manifest)
async def get_tool(id: str, version: str) -> Response:
    return answer(catalog.manifest(id, version))
