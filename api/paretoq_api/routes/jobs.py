"""Jobs: submitting, polling, results, cancelling and listing."""

import logging
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response

from paretoq_api.access import owner_of
from paretoq_api.backend import backend_of
from paretoq_api.bodies import KEYED, answer, idempotency_key, receipt_of, takes
from paretoq_api.operations.submissions import JOB_SCHEMA, submit_job
from paretoq_api.problems import problem
from paretoq_api.routes import Cursor, Limit, Wait, cursor_of, place_of
from paretoq_ledger.jobs import JobFilter, StoredJob
from paretoq_runtime import results
from paretoq_specs import catalog, jsontext
from paretoq_specs.errors import Conflict, ResultNotReady
from paretoq_specs.limits import MIB
from paretoq_specs.models import QUESTION_TOOL, READ_TOOL, RECOMPUTE_TOOL, STATUSES, Job, JobPage, Status
from paretoq_stores import runs

log = logging.getLogger(__name__)
router = APIRouter(prefix="/v1/jobs", tags=["jobs"])


@router.post("", status_code=202, response_model=Job, openapi_extra=takes(JOB_SCHEMA, idempotent=True))
async def submit(request: Request) -> Response:
    backend = backend_of(request)
    key = idempotency_key(request)
    async with backend.body() as body:
        return accepted(await backend.operate(submit_job, body, key))


@router.get("/{id}", response_model=Job)
async def get_job(request: Request, id: str, wait: Wait = 0) -> Response:
    job = await await_job(request, id, wait)
    text = jsontext.dumps(job.wire())
    result = job.result
    if result and len(result) < MIB:
        text = b'%b,"result":%b}' % (text.removesuffix(b"}"), result)
    return answer(text)


@router.get("/{id}/result", response_model=dict[str, Any])
async def get_result(request: Request, id: str) -> Response:
    return await result_of(request, await await_job(request, id, 0))


@router.get("/{id}/labels", response_model=dict[str, Any])
async def get_labels(request: Request, id: str) -> Response:
    """Those that it was submitted with, or an empty object."""
    backend = backend_of(request)
    return answer(await backend.call(backend.ledger.jobs.labels, owner_of(request), id))


@router.post("/{id}/cancel", response_model=Job)
async def cancel_job(request: Request, id: str) -> Response:
    """A job that is already final stays as it is."""
    backend = backend_of(request)
    await backend.call(backend.ledger.jobs.cancel, owner_of(request), [id])
    return await get_job(request, id)


@router.get("", response_model=JobPage)
async def list_jobs(
    request: Request,
    status: Literal[Status, ""] = "",
    tool: str = "",
    limit: Limit = 50,
    cursor: Cursor = "",
    single: Annotated[bool, Query(description="Leave out the jobs of batches.")] = False,
    find: Annotated[str, Query(max_length=1000, description="Text in the id or the custom id.")] = "",
    exact: Annotated[bool, Query(description="With `find`: only a whole id or custom id.")] = False,
) -> Response:
    """Newest first, without results. With `single` or `find`, a page that is not the last may be short or empty."""
    which = JobFilter(single=single, find=find, is_exact=exact)
    return await page_of_jobs(request, status, tool, cursor, limit, which)


@router.delete("/{id}", status_code=204, openapi_extra=KEYED)
async def delete_job(request: Request, id: str) -> Response:
    """A final job, with its result and its idempotency key."""
    backend = backend_of(request)
    if backend.stores.database:  # or a scheduler would take its run for one that has lost its job
        await backend.call(runs.record_end, backend.stores, owner_of(request), id)
    await backend.call(backend.ledger.retention.delete, "job", owner_of(request), id, receipt_of(request))
    return Response(status_code=204)


async def page_of_jobs(request: Request, status: str, tool: str, cursor: str, limit: int, which: JobFilter) -> Response:
    backend = backend_of(request)
    statuses = [status] if status else STATUSES
    all_tools = {RECOMPUTE_TOOL, READ_TOOL, QUESTION_TOOL, *catalog.tool_ids()}
    tools = all_tools & {tool} if tool else all_tools
    page = backend.ledger.jobs.page
    jobs, after = await backend.call(page, owner_of(request), statuses, tools, place_of(cursor), limit, which)
    return answer({"jobs": [job.wire() for job in jobs], "next_cursor": cursor_of(after)})


async def await_job(request: Request, id: str, wait_s: float) -> StoredJob:
    backend = backend_of(request)
    owner = owner_of(request)
    return await backend.waiters.until(
        id, wait_s, lambda: backend.call(backend.ledger.jobs.get, owner, id), lambda job: job.final
    )


def accepted(job: StoredJob) -> Response:
    log.debug("job accepted", extra={"job_id": job.id, "tool": job.tool})
    return answer(job.wire(), 202, {"Location": f"/v1/jobs/{job.id}"})


async def result_of(request: Request, job: StoredJob) -> Response:
    """JSON, unless the caller accepts the chunks as they are stored."""
    status = job.status
    error = job.error
    if not job.final:
        raise ResultNotReady(f"job {job.id} is {status}; wait for it at /v1/jobs/{job.id}?wait=60")
    if status != "succeeded":
        reason = f"failed with {error.code}: {error.message}" if error else "was cancelled"
        return problem(Conflict(f"job {job.id} {reason}"), job=job.wire())
    if job.only_chunk:
        return result_of_chunk(request, job.only_chunk)
    backend = backend_of(request)
    chunks = backend.ledger.jobs.result_chunks(job.id, job.chunks)
    if _takes_chunks(request):
        return await backend.streamed((results.framed(chunk) for chunk in chunks), media_type=results.MEDIA_TYPE)
    pieces = (results.text_of(chunk) for chunk in chunks)
    return await backend.streamed(pieces, headers={"Content-Length": str(job.result_bytes)})


def result_of_chunk(request: Request, only_chunk: bytes) -> Response:
    if _takes_chunks(request):
        return Response(results.framed(only_chunk), media_type=results.MEDIA_TYPE)
    return answer(results.text_of(only_chunk))


def _takes_chunks(request: Request) -> bool:
    return results.MEDIA_TYPE in request.headers.get("accept", "")
