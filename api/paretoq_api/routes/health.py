"""Liveness, readiness, the state of the service, and metrics."""

import asyncio
from contextlib import suppress

from fastapi import APIRouter, Request, Response

from paretoq_api import metrics
from paretoq_api.access import owner_of
from paretoq_api.backend import backend_of, frontier_backend_of
from paretoq_api.bodies import answer
from paretoq_specs.errors import StoreUnavailable
from paretoq_specs.models import Finding, Liveness, Readiness, ServiceStatus
from paretoq_specs.times import stamp
from paretoq_stores import status

router = APIRouter(tags=["health"])

# Jobs go on without the database, so none of these waits long for it.
_DATABASE_PATIENCE_S = 2


@router.get("/healthz", response_model=Liveness)
async def healthz() -> Response:
    """200 while this process runs, whatever Redis does."""
    return answer({"status": "ok", "service": "paretoq"})


@router.get("/readyz", response_model=Readiness)
async def readyz(request: Request) -> Response:
    """200 when Redis takes writes."""
    backend = backend_of(request)
    await backend.call(backend.ledger.health.require_writable)
    state = await _status(request)
    shown = state.model_dump(include={"schedulers", "durable", "durability", "warnings"})
    return answer({"status": "ready", "workers": len(state.workers), **shown})


@router.get("/v1/status", response_model=ServiceStatus)
async def get_status(request: Request) -> Response:
    """Queues, workers and Redis, across all owners, and the caller's own quota."""
    backend = backend_of(request)
    state = await _status(request, owner_of(request))
    return answer(state.model_dump() | {"now": stamp(await backend.call(backend.ledger.store.now_ms))})


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
async def get_metrics(request: Request) -> Response:
    backend = backend_of(request)
    frontiers = None
    with suppress(StoreUnavailable, TimeoutError):
        reading = frontier_backend_of(request).call(metrics.frontier_figures, backend.stores, owner_of(request))
        frontiers = await asyncio.wait_for(reading, _DATABASE_PATIENCE_S)
    exposition = await backend.call(metrics.exposition, backend.stores, frontiers)
    return Response(exposition, media_type=metrics.MEDIA_TYPE)


async def _status(request: Request, owner: str | None = None) -> ServiceStatus:
    backend = backend_of(request)
    state = await backend.call(backend.ledger.health.status, owner)
    if backend.stores.database is None:
        return status.with_database(backend.stores, state)
    try:
        asking = frontier_backend_of(request).call(status.with_database, backend.stores, state)
        return await asyncio.wait_for(asking, _DATABASE_PATIENCE_S)
    except TimeoutError:
        silence = f"{backend.stores.database.label} has not answered within {_DATABASE_PATIENCE_S} s"
        return status.with_finding(state, Finding(level="problem", message=silence))
