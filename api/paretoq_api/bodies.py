"""Request bodies in, JSON answers out."""

import asyncio
import hashlib
import re
from collections.abc import Collection, Mapping
from typing import Any

from fastapi import Request, Response
from starlette.requests import ClientDisconnect

from paretoq_api.access import owner_of
from paretoq_ledger.keys import receipt_key
from paretoq_specs import jsontext
from paretoq_specs.errors import InvalidInput, MalformedRequest, TooLarge, UnsupportedMediaType, quote

JSON = "application/json"
JSON_LINES = ("application/x-ndjson", "application/jsonl", "application/x-jsonlines", "application/jsonlines")
_LONGEST_KEY = 255
_PATIENCE_S, _SLOWEST_BYTES_A_SECOND = 30.0, 10_000
KEY_HEADER = {
    "name": "Idempotency-Key",
    "in": "header",
    "schema": {"type": "string", "minLength": 1, "maxLength": _LONGEST_KEY},
}
KEYED = {"parameters": [KEY_HEADER]}


def media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


async def read_body(request: Request, limit: int, accepted: Collection[str] = (JSON,)) -> bytes:
    """Stops reading as soon as the body passes `limit`. No type that a web form can send is ever accepted."""
    if (given := media_type(request)) and given not in accepted:
        raise UnsupportedMediaType(
            f"this route does not read {quote(given)}; send Content-Type: {' or '.join(accepted)}"
        )
    if (coding := request.headers.get("content-encoding", "identity")).lower() != "identity":
        raise UnsupportedMediaType(f"a body in {quote(coding)} is not read; send it uncompressed")
    pieces, size = [], 0
    try:
        if int(request.headers.get("content-length", 0)) <= limit:
            async with asyncio.timeout(_PATIENCE_S) as deadline:
                async for piece in request.stream():
                    pieces.append(piece)
                    if (size := size + len(piece)) > limit:
                        break
                    ends = (deadline.when() or 0) + len(piece) / _SLOWEST_BYTES_A_SECOND
                    deadline.reschedule(min(ends, asyncio.get_running_loop().time() + _PATIENCE_S))
                else:
                    return b"".join(pieces)
    except TimeoutError:
        raise MalformedRequest(f"the body stalled after {size:,} bytes; send it again") from None
    except ClientDisconnect:
        raise MalformedRequest("the connection closed before the body was complete") from None
    raise TooLarge(f"the body passes the limit of {limit:,} bytes; send less at a time, or a large table as a data set")


def idempotency_key(request: Request) -> str | None:
    key = request.headers.get("idempotency-key")
    if key and (quoted := re.fullmatch(r'"(.+)"', key)):  # the draft standard's form
        key = re.sub(r"\\(.)", r"\1", quoted[1])
    if key is not None and not 0 < len(key) <= _LONGEST_KEY:
        raise InvalidInput.at("/Idempotency-Key", f"the header must have from 1 to {_LONGEST_KEY} characters")
    return key


def receipt_of(request: Request, body: bytes = b"") -> str:
    """Names a change by its Idempotency-Key, route and body, so that a retry gets the first answer."""
    if (key := idempotency_key(request)) is None:
        return ""
    digest = hashlib.sha256(repr((key, request.method, request.scope["path"], request.scope["query_string"])).encode())
    digest.update(body)
    return receipt_key(owner_of(request), digest.hexdigest()[:32])


def answer(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    """`value` may already be JSON bytes."""
    return Response(value if isinstance(value, bytes) else jsontext.dumps(value), status, headers, JSON)


def takes(schema: dict[str, Any], others: dict[str, Any] | None = None, *, idempotent: bool = False) -> dict[str, Any]:
    """OpenAPI for a body that a route reads by itself."""
    content = {kind: {"schema": each} for kind, each in {JSON: schema, **(others or {})}.items() if each}
    return {"requestBody": {"required": True, "content": content}, **(KEYED if idempotent else {})}
