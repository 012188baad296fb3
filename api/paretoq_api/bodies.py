"""What a request's headers say of its body, JSON answers, and how both are described."""

import hashlib
import re
from collections.abc import Mapping
from typing import Any

from fastapi import Request, Response

from paretoq_api.access import owner_of
from paretoq_ledger.keys import receipt_key
from paretoq_specs import jsontext
from paretoq_specs.errors import InvalidInput

JSON = "application/json"
JSON_LINES = ("application/x-ndjson", "application/jsonl", "application/x-jsonlines", "application/jsonlines")
_LONGEST_KEY = 255
KEY_HEADER = {
    "name": "Idempotency-Key",
    "in": "header",
    "schema": {"type": "string", "minLength": 1, "maxLength": _LONGEST_KEY},
}
KEYED = {"parameters": [KEY_HEADER]}


def media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


def idempotency_key(request: Request) -> str | None:
    key = request.headers.get("idempotency-key")
    quoted = re.fullmatch(r'"(.+)"', key or "")  # the draft standard's form
    if quoted:
        key = re.sub(r"\\(.)", r"\1", quoted[1])
    if key is not None and not 0 < len(key) <= _LONGEST_KEY:
        raise InvalidInput.at("/Idempotency-Key", f"the header must have from 1 to {_LONGEST_KEY} characters")
    return key


def receipt_of(request: Request, body_digest: bytes = b"") -> str:
    """Names a change by its Idempotency-Key, route and body, so that a retry gets the first answer."""
    key = idempotency_key(request)
    if key is None:
        return ""
    digest = hashlib.sha256(repr((key, request.method, request.scope["path"], request.scope["query_string"])).encode())
    digest.update(body_digest)
    return receipt_key(owner_of(request), digest.hexdigest()[:32])


def answer(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    """`value` may already be JSON bytes."""
    return Response(value if isinstance(value, bytes) else jsontext.dumps(value), status, headers, JSON)


def takes(schema: dict[str, Any], others: dict[str, Any] | None = None, *, idempotent: bool = False) -> dict[str, Any]:
    """OpenAPI for a body that a route reads by itself."""
    content = {kind: {"schema": each} for kind, each in {JSON: schema, **(others or {})}.items() if each}
    return {"requestBody": {"required": True, "content": content}, **(KEYED if idempotent else {})}
