"""Webhook deliveries: listing them, sending one again or stopping it, and tests."""

from typing import Any, Literal

from fastapi import APIRouter, Request, Response

from paretoq_api.access import owner_of
from paretoq_api.backend import backend_of, frontier_backend_of
from paretoq_api.bodies import answer, takes
from paretoq_api.operations import OperationContext
from paretoq_api.routes import Cursor, Limit, cursor_of, place_of
from paretoq_frontiers import records
from paretoq_specs.errors import Conflict, InvalidInput, quote
from paretoq_specs.large_json.parsing import parse_lazily
from paretoq_specs.large_json.spans import Text
from paretoq_specs.models import Delivery, DeliveryPage
from paretoq_specs.webhooks import HOOK_SCHEMA, checked_hook
from paretoq_stores import Stores

router = APIRouter(prefix="/v1", tags=["webhooks"])

_LONGEST_TEST = 10_000


@router.get("/deliveries", response_model=DeliveryPage)
async def list_deliveries(
    request: Request,
    frontier: str = "",
    job: str = "",
    batch: str = "",
    status: Literal["", "pending", "delivered", "failed", "cancelled"] = "",
    limit: Limit = 50,
    cursor: Cursor = "",
) -> Response:
    """Newest first."""
    backend = backend_of(request)
    subjects = [each for each in (("frontier", frontier), ("job", job), ("batch", batch)) if each[1]]
    if len(subjects) > 1:
        raise InvalidInput.at(f"/{subjects[1][0]}", "give only one of frontier, job and batch")
    subject = next(iter(subjects), None)
    page = backend.ledger.deliveries.page
    found, after = await backend.call(page, owner_of(request), subject, status, place_of(cursor), limit)
    return answer({"deliveries": found, "next_cursor": cursor_of(after)})


@router.get("/deliveries/{id}", response_model=Delivery)
async def get_delivery(request: Request, id: str) -> Response:
    backend = backend_of(request)
    return answer(await backend.call(backend.ledger.deliveries.get, owner_of(request), id))


@router.post("/deliveries/{id}/resend", response_model=Delivery)
async def resend_delivery(request: Request, id: str) -> Response:
    """The same body under the same `webhook-id`, now."""
    backend = backend_of(request)
    return answer(await backend.call(backend.ledger.deliveries.resend, owner_of(request), id))


@router.post("/deliveries/{id}/cancel", response_model=Delivery)
async def cancel_delivery(request: Request, id: str) -> Response:
    """Make no further attempt. One that is already final stays as it is."""
    backend = backend_of(request)
    return answer(await backend.call(backend.ledger.deliveries.cancel, owner_of(request), id))


@router.delete("/deliveries/{id}", status_code=204)
async def delete_delivery(request: Request, id: str) -> Response:
    """Stop it, and free it now."""
    backend = backend_of(request)
    await backend.call(backend.ledger.deliveries.delete, owner_of(request), id)
    return Response(status_code=204)


@router.post("/webhooks/test", response_model=DeliveryPage, openapi_extra=takes(HOOK_SCHEMA))
async def test_webhook(request: Request) -> Response:
    """Queue a `webhook.test` event for any hook."""
    backend = backend_of(request)
    async with backend.body(_LONGEST_TEST) as body:
        return answer({"deliveries": await backend.operate(_test, body), "next_cursor": None})


def _test(context: OperationContext, owner: str, body: Text) -> list[dict[str, Any]]:
    hook = checked_hook(parse_lazily(body, context.settings), context.settings.webhook_hosts, "")
    return context.ledger.deliveries.test(owner, [hook])


@router.post("/frontiers/{name}/webhooks/test", response_model=DeliveryPage)
async def test_frontier_webhooks(request: Request, name: str) -> Response:
    """Queue a `webhook.test` event for each of a frontier's hooks."""
    backend = frontier_backend_of(request)
    deliveries = await backend.call(_test_frontier, backend.stores, owner_of(request), name)
    return answer({"deliveries": deliveries, "next_cursor": None})


def _test_frontier(stores: Stores, owner: str, name: str) -> list[dict[str, Any]]:
    with stores.reading() as connection:
        hooks = [each.hook for each in records.read(connection, owner, name).webhooks]
    if not hooks:
        raise Conflict(f"frontier {quote(name)} has no webhooks; give it some in its settings")
    return stores.ledger.deliveries.test(owner, hooks, name)
