"""Request bodies in, JSON answers out."""

from collections.abc import Collection, Mapping
from typing import Any

from fastapi import Request, Response
from starlette.requests import ClientDisconnect

from paretoq_specs import jsontext
from paretoq_specs.errors import InvalidInput, MalformedRequest, TooLarge, UnsupportedMediaType, quote

JSON = "application/json"
JSON_LINES = ("application/x-ndjson", "application/jsonl", "application/x-jsonlines", "application/jsonlines")
_LONGEST_KEY = 255


def media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


async def read_body(request: Request, limit: int, accepted: Collection[str] = (JSON,)) -> bytes:
    """Stops reading as soon as the body passes `limit`. No type that a web form can send is ever accepted."""
    if (given := media_type(request)) and given not in accepted:
        raise UnsupportedMediaType(
            f"this route does not read {quote(given)}; send Content-Type: {' or '.join(accepted)}"
        )
    pieces, size = [], 0
    try:
        if int(request.headers.get("content-length", 0)) <= limit:
            async for piece in request.stream():
                pieces.append(piece)
                if (size := size + len(piece)) > limit:
                    break
            else:
                return b"".join(pieces)
    except ClientDisconnect:
        raise MalformedRequest("the connection closed before the body was complete") from None
    raise TooLarge(f"the body passes the limit of {limit:,} bytes; send less at a time, or a large table as a data set")


def idempotency_key(request: Request) -> str | None:
    key = request.headers.get("idempotency-key")
    if key is not None and not 0 < len(key) <= _LONGEST_KEY:
        raise InvalidInput.at("/Idempotency-Key", f"the header must have from 1 to {_LONGEST_KEY} characters")
    return key


def answer(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    """`value` may already be JSON bytes."""
    return Response(value if isinstance(value, bytes) else jsontext.dumps(value), status, headers, JSON)


def takes(schema: dict[str, Any], others: dict[str, Any] | None = None, *, idempotent: bool = False) -> dict[str, Any]:
    """OpenAPI for a body that a route reads by itself."""
    content = {kind: {"schema": each} for kind, each in {JSON: schema, **(others or {})}.items() if each}
    key = {
        "name": "Idempotency-Key",
        "in": "header",
        "schema": {"type": "string", "minLength": 1, "maxLength": _LONGEST_KEY},
    }
    return {"requestBody": {"required": True, "content": content}, **({"parameters": [key]} if idempotent else {})}
