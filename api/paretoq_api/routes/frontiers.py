"""Frontiers as wholes: settings, recomputation, history, export and import."""

from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Path, Query, Request, Response

from paretoq_api.access import owner_of
from paretoq_api.backend import backend_of
from paretoq_api.bodies import JSON, KEYED, answer, idempotency_key, read_body, receipt_of, takes
from paretoq_api.operations import frontiers as operations
from paretoq_api.routes import Cursor, Limit, cursor_of, place_of
from paretoq_api.routes.jobs import accepted
from paretoq_engine.frontiers.export import EXPORT_SCHEMA
from paretoq_engine.frontiers.settings import SETTINGS_SCHEMA
from paretoq_ledger import Ledger
from paretoq_ledger.snapshots import Part, Snapshot
from paretoq_specs import jsontext
from paretoq_specs.errors import Conflict, NotFound, quote
from paretoq_specs.frontier_models import Frontier, FrontierList, Generation, GenerationPage
from paretoq_specs.models import Job

router = APIRouter(prefix="/v1/frontiers", tags=["frontiers"])


async def read_frontier(request: Request, name: str, *parts: Part) -> Snapshot:
    backend = backend_of(request)
    return await backend.call(backend.ledger.frontiers.read, owner_of(request), name, *parts)


async def weight_of(request: Request, name: str) -> int:
    """About how many bytes of JSON a frontier's candidates and history come to."""
    frontier = await read_frontier(request, name, "summaries")
    latest = frontier.part("summaries") or {"candidate_count": 0}
    return 150 * max(frontier.candidate_count, latest["candidate_count"]) + 100 * frontier.generation


def _shown(frontier: Snapshot, latest: Part) -> bytes:
    state = {name: getattr(frontier, name) for name in ("candidate_count", "created_at", "next_run_at", "last_run")}
    text = jsontext.dumps({"name": frontier.name, **frontier.settings, **state})
    return b'%b,"latest":%b}' % (text[:-1], frontier.parts[latest] or b"null")


def _listed(ledger: Ledger, owner: str) -> bytes:
    shown = []
    for name in ledger.frontiers.names(owner):
        try:
            shown.append(_shown(ledger.frontiers.read(owner, name, "summaries"), "summaries"))
        except NotFound:  # deleted just now
            continue
    return b'{"frontiers":[%b]}' % b",".join(shown)


@router.get("", response_model=FrontierList)
async def list_frontiers(request: Request) -> Response:
    backend = backend_of(request)
    return answer(await backend.call(_listed, backend.ledger, owner_of(request)))


@router.put(
    "/{name}", response_model=Frontier, responses={201: {"model": Frontier}}, openapi_extra=takes(SETTINGS_SCHEMA)
)
async def put_frontier(request: Request, name: str) -> Response:
    """Create a frontier, or replace its settings."""
    backend = backend_of(request)
    body = await read_body(request, backend.settings.max_body_bytes)
    for _ in range(3):
        created = await backend.operate(len(body), operations.put, owner_of(request), name, body)
        with suppress(NotFound):  # deleted in between, so this request is taken to come after that one
            return await _frontier(request, name, 201 if created else 200)
    raise Conflict(f"frontier {quote(name)} is deleted as often as it is put; stop whatever deletes it")


@router.get("/{name}", response_model=Frontier)
async def get_frontier(request: Request, name: str) -> Response:
    return await _frontier(request, name, 200)


async def _frontier(request: Request, name: str, status: int) -> Response:
    return answer(_shown(await read_frontier(request, name, "generations"), "generations"), status)


@router.delete("/{name}", status_code=204, openapi_extra=KEYED)
async def delete_frontier(request: Request, name: str) -> Response:
    backend = backend_of(request)
    await backend.call(backend.ledger.frontiers.delete, owner_of(request), name, receipt_of(request))
    return Response(status_code=204)


@router.post("/{name}/recompute", status_code=202, response_model=Job, openapi_extra=KEYED)
async def recompute(request: Request, name: str) -> Response:
    """Queue a job whose result is the new generation."""
    backend = backend_of(request)
    return accepted(
        await backend.call(backend.ledger.frontiers.recompute, owner_of(request), name, idempotency_key(request))
    )


@router.get("/{name}/generations", response_model=GenerationPage)
async def list_generations(
    request: Request,
    name: str,
    limit: Limit = 50,
    cursor: Cursor = "",
    summary: Annotated[bool, Query(description="Give each list's length in place of the list.")] = False,
) -> Response:
    """Newest first."""
    backend, frontier = backend_of(request), await read_frontier(request, name)
    newest = min(frontier.generation, (place_of(cursor) or frontier.generation + 1) - 1)
    numbers = range(newest, 0, -1)[:limit]
    found = await backend.call(lambda: backend.ledger.frontiers.generations(frontier, numbers, summaries=summary))
    after = jsontext.dumps(cursor_of(numbers[-1] if newest > limit else None))
    return answer(b'{"generations":[%b],"next_cursor":%b}' % (b",".join(found), after))


@router.get("/{name}/generations/{number}", response_model=Generation)
async def get_generation(request: Request, name: str, number: Annotated[int, Path(le=10**15)]) -> Response:
    backend, frontier = backend_of(request), await read_frontier(request, name)
    if not 1 <= number <= frontier.generation:
        raise NotFound(f"frontier {quote(name)} has no generation {quote(number)}; it has {frontier.generation}")
    return answer((await backend.call(backend.ledger.frontiers.generations, frontier, [number]))[0])


@router.get("/{name}/export", responses={200: {"content": {JSON: {"schema": EXPORT_SCHEMA}}}})
async def export_frontier(request: Request, name: str) -> Response:
    """Settings, candidates, archive and every generation, as one versioned document."""
    size = await weight_of(request, name)
    return answer(await backend_of(request).operate(size, operations.export_whole, owner_of(request), name))


@router.post(
    "/{name}/import", status_code=201, response_model=Frontier, openapi_extra=takes(EXPORT_SCHEMA, idempotent=True)
)
async def import_frontier(request: Request, name: str) -> Response:
    """Make a new frontier from an export."""
    backend = backend_of(request)
    body = await read_body(request, backend.settings.max_dataset_bytes)
    receipt = await backend.call(receipt_of, request, body)
    await backend.operate(len(body), operations.import_whole, owner_of(request), name, body, receipt)
    return await _frontier(request, name, 201)
