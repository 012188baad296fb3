"""Batches of jobs."""

import logging
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import StreamingResponse

from paretoq_api.access import owner_of
from paretoq_api.backend import backend_of
from paretoq_api.bodies import (
    JSON,
    JSON_LINES,
    KEYED,
    answer,
    idempotency_key,
    media_type,
    receipt_of,
    takes,
)
from paretoq_api.operations.submissions import BATCH_SCHEMA, submit_batch
from paretoq_api.routes import Cursor, Limit, Priority, Wait, cursor_of, place_of
from paretoq_api.routes.jobs import page_of_jobs
from paretoq_ledger.batches import StoredBatch
from paretoq_ledger.jobs import JobFilter
from paretoq_specs.models import Batch, BatchPage, JobPage, Status

log = logging.getLogger(__name__)
router = APIRouter(prefix="/v1/batches", tags=["batches"])

_BODY = takes(BATCH_SCHEMA, {JSON_LINES[0]: {"type": "string", "description": "One job a line."}}, idempotent=True)


@router.post("", status_code=202, response_model=Batch, openapi_extra=_BODY)
async def submit_jobs(request: Request, priority: Priority = 0) -> Response:
    """All the jobs are accepted, or none."""
    backend = backend_of(request)
    key = idempotency_key(request)
    as_lines = media_type(request) in JSON_LINES
    async with backend.body(accepted=(JSON, *JSON_LINES)) as body:
        batch = await backend.operate(submit_batch, body, key, as_lines, priority)
    log.info("batch of %d jobs accepted", batch.total, extra={"batch_id": batch.id})
    return answer(batch, 202, {"Location": f"/v1/batches/{batch.id}"})


@router.get("", response_model=BatchPage)
async def list_batches(request: Request, limit: Limit = 50, cursor: Cursor = "") -> Response:
    backend = backend_of(request)
    batches, after = await backend.call(backend.ledger.batches.page, owner_of(request), place_of(cursor), limit)
    return answer({"batches": batches, "next_cursor": cursor_of(after)})


@router.get("/{id}", response_model=Batch)
async def get_batch(request: Request, id: str, wait: Wait = 0) -> Response:
    backend = backend_of(request)
    owner = owner_of(request)

    async def fetch() -> StoredBatch:
        return await backend.call(backend.ledger.batches.get, owner, id)

    return answer(await backend.waiters.until(id, wait, fetch, lambda batch: batch.final))


@router.get("/{id}/jobs", response_model=JobPage)
async def list_batch_jobs(
    request: Request, id: str, status: Literal[Status, ""] = "", limit: Limit = 50, cursor: Cursor = ""
) -> Response:
    """In input order, without results."""
    backend = backend_of(request)
    await backend.call(backend.ledger.batches.get, owner_of(request), id)
    return await page_of_jobs(request, status, "", cursor, limit, JobFilter(batch=id))


@router.get("/{id}/results", response_class=StreamingResponse, responses={200: {"content": {JSON_LINES[0]: {}}}})
async def get_batch_results(request: Request, id: str, offset: Annotated[int, Query(ge=0)] = 0) -> Response:
    """One line a job, in input order, from line `offset`. An unfinished job has neither result nor error."""
    backend = backend_of(request)
    batch = await backend.call(backend.ledger.batches.get, owner_of(request), id)
    lines = backend.ledger.batches.result_lines(id, batch.total, offset)
    return await backend.streamed(lines, media_type=JSON_LINES[0])


@router.post("/{id}/cancel", response_model=Batch)
async def cancel_batch(request: Request, id: str) -> Response:
    backend = backend_of(request)
    return answer(await backend.call(backend.ledger.batches.cancel, owner_of(request), id))


@router.delete("/{id}", status_code=204, openapi_extra=KEYED)
async def delete_batch(request: Request, id: str) -> Response:
    """A finished batch, with all its jobs."""
    backend = backend_of(request)
    await backend.call(backend.ledger.retention.delete, "batch", owner_of(request), id, receipt_of(request))
    return Response(status_code=204)
