"""Frontiers as wholes: settings, recomputation, history, export and import."""

from collections.abc import Callable, Iterator
from typing import Annotated, Any

from fastapi import APIRouter, Path, Query, Request, Response

from paretoq_api.access import owner_of
from paretoq_api.backend import frontier_backend_of
from paretoq_api.bodies import JSON, KEYED, answer, idempotency_key, receipt_of, takes
from paretoq_api.frontier_views import frontier_json, viewed
from paretoq_api.operations import frontier_settings
from paretoq_api.operations import frontiers as operations
from paretoq_api.routes import Cursor, Limit, place_of
from paretoq_api.routes.jobs import accepted
from paretoq_engine.frontiers.export import EXPORT_SCHEMA
from paretoq_engine.frontiers.settings import SETTINGS_SCHEMA
from paretoq_specs.frontier_models import Frontier, FrontierList, Generation, GenerationPage, Pruned
from paretoq_specs.models import Job
from paretoq_stores import runs

router = APIRouter(prefix="/v1/frontiers", tags=["frontiers"])

_MERGE_PATCH = "application/merge-patch+json"


async def view(
    request: Request, name: str, pieces: Callable[..., Iterator[bytes]], *arguments: object, status: int = 200
) -> Response:
    backend = frontier_backend_of(request)
    return await backend.streamed_snapshot(viewed(backend.stores, owner_of(request), name, pieces, *arguments), status)


@router.get("", response_model=FrontierList)
async def list_frontiers(request: Request) -> Response:
    backend = frontier_backend_of(request)
    return await backend.streamed_snapshot(frontier_json.listed(backend.stores, owner_of(request)))


@router.put(
    "/{name}", response_model=Frontier, responses={201: {"model": Frontier}}, openapi_extra=takes(SETTINGS_SCHEMA)
)
async def put_frontier(request: Request, name: str) -> Response:
    """Create a frontier, or replace all of its settings."""
    backend = frontier_backend_of(request)
    async with backend.body() as body:
        is_new, shown = await backend.operate(frontier_settings.put, body, name)
    return Response(shown, 201 if is_new else 200, media_type=JSON)


@router.patch(
    "/{name}",
    response_model=Frontier,
    openapi_extra=takes(frontier_settings.PATCH_SCHEMA, {_MERGE_PATCH: frontier_settings.PATCH_SCHEMA}),
)
async def patch_frontier(request: Request, name: str) -> Response:
    """Change only the settings that are named. Objects are merged by name, and a null takes a setting away."""
    backend = frontier_backend_of(request)
    longest = min(frontier_settings.LONGEST_PATCH, backend.settings.max_body_bytes)
    async with backend.body(longest, (JSON, _MERGE_PATCH)) as body:
        return Response(await backend.operate(frontier_settings.patch, body, name), media_type=JSON)


@router.get("/{name}", response_model=Frontier)
async def get_frontier(request: Request, name: str) -> Response:
    return await view(request, name, frontier_json.shown)


@router.get("/{name}/units", response_model=dict[str, Any])
async def get_units(request: Request, name: str) -> Response:
    """By criterion: the `unit` to show beside it, and what each of the `suffixes` that a person may type is worth."""
    return await view(request, name, frontier_json.units)


@router.put("/{name}/shipped", response_model=Frontier, openapi_extra=takes(frontier_settings.SHIP_SCHEMA))
async def ship_candidate(request: Request, name: str) -> Response:
    """Set `shipped`, or take it away with null. No other setting changes."""
    backend = frontier_backend_of(request)
    async with backend.body() as body:
        return Response(await backend.operate(frontier_settings.ship, body, name), media_type=JSON)


@router.delete("/{name}", status_code=204, openapi_extra=KEYED)
async def delete_frontier(request: Request, name: str) -> Response:
    backend = frontier_backend_of(request)
    await backend.call(operations.delete, backend.stores, owner_of(request), name, receipt_of(request))
    return Response(status_code=204)


@router.post("/{name}/recompute", status_code=202, response_model=Job, openapi_extra=KEYED)
async def recompute(request: Request, name: str) -> Response:
    """Queue a job whose result is the new generation."""
    backend = frontier_backend_of(request)
    job = await backend.call(runs.start_now, backend.stores, owner_of(request), name, idempotency_key(request))
    return accepted(job)


@router.get("/{name}/generations", response_model=GenerationPage)
async def list_generations(
    request: Request,
    name: str,
    limit: Limit = 50,
    cursor: Cursor = "",
    summary: Annotated[bool, Query(description="Give each list's length in place of the list.")] = False,
) -> Response:
    """Newest first."""
    return await view(request, name, frontier_json.generation_page, place_of(cursor), limit, summary)


@router.delete("/{name}/generations", response_model=Pruned, openapi_extra=KEYED)
async def prune_generations(
    request: Request, name: str, before: Annotated[int, Query(ge=1, description="The lowest number to keep.")]
) -> Response:
    """Delete the older generations. The latest always stays, and no number is used again."""
    backend = frontier_backend_of(request)
    owner = owner_of(request)
    return answer(await backend.call(operations.prune, backend.stores, owner, name, before, receipt_of(request)))


@router.get("/{name}/generations/{number}", response_model=Generation)
async def get_generation(request: Request, name: str, number: Annotated[int, Path(le=10**15)]) -> Response:
    return await view(request, name, frontier_json.generation, number)


@router.get("/{name}/export", responses={200: {"content": {JSON: {"schema": EXPORT_SCHEMA}}}})
async def export_frontier(request: Request, name: str) -> Response:
    """Settings, candidates, archive, every generation and the history, as one versioned document."""
    return await view(request, name, frontier_json.exported)


@router.post(
    "/{name}/import", status_code=201, response_model=Frontier, openapi_extra=takes(EXPORT_SCHEMA, idempotent=True)
)
async def import_frontier(request: Request, name: str) -> Response:
    """Make a new frontier from an export. `webhooks_dropped` is true if it had some; set them again."""
    backend = frontier_backend_of(request)
    async with backend.body(max(backend.settings.max_import_bytes, backend.settings.max_dataset_bytes)) as body:
        receipt = receipt_of(request, body.digest.digest())
        had_webhooks = await backend.operate(operations.import_whole, body, name, receipt)
    more = {"webhooks_dropped": True} if had_webhooks else {}
    return await view(request, name, frontier_json.shown, more, status=201)
