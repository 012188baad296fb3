"""Every error as an RFC 9457 problem document."""

import logging
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.routing import Match

from paretoq_specs import jsontext
from paretoq_specs.errors import Fault, InvalidInput, MalformedRequest, MethodNotAllowed, NotFound, ParetoqError, quote

log = logging.getLogger(__name__)

MEDIA_TYPE = "application/problem+json"


def problem(error: ParetoqError, headers: dict[str, str] | None = None, **extensions: Any) -> Response:
    document = {"type": "about:blank", "title": HTTPStatus(error.status).phrase, "status": error.status}
    document |= {"code": error.code, "detail": error.detail, **extensions}
    if error.errors:
        document["errors"] = error.errors
    headers = dict(headers or {})
    if error.retry_after_s:
        headers["Retry-After"] = str(error.retry_after_s)
    return Response(jsontext.dumps(document), error.status, headers, MEDIA_TYPE)


def install(app: FastAPI) -> None:
    for kind in (ParetoqError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, _handle)


async def _handle(request: Request, error: Exception) -> Response:
    if isinstance(error, ParetoqError):
        return problem(error)
    if isinstance(error, RequestValidationError):
        faults = [
            Fault(
                pointer=f"/{fault['loc'][1]}",
                message=f"the parameter is {quote(fault['input'])}: {fault['msg'].lower()}",
            )
            for fault in error.errors()
        ]
        return problem(InvalidInput.of(faults))
    if isinstance(error, HTTPException):
        kind = {404: NotFound, 405: MethodNotAllowed}.get(error.status_code, MalformedRequest)
        message = f"{request.method} {quote(request.scope['path'])} is not a route; /openapi.json lists them"
        headers = {"Allow": ", ".join(_allowed(request))} if kind is MethodNotAllowed else None
        return problem(kind(message), headers)
    return problem(ParetoqError("the API failed unexpectedly; its log has the details"))


def _allowed(request: Request) -> list[str]:
    def fits(method: str) -> bool:
        scope = {**request.scope, "method": "GET" if method == "HEAD" else method}
        return any(route.matches(scope)[0] is Match.FULL for route in request.app.router.routes)

    return list(filter(fits, ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE")))
