"""The one error hierarchy. The API maps it to problem documents, the command line to exit codes."""

import json
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any, ClassVar, NotRequired, Self, TypedDict

MAX_FAULTS = 20


class Fault(TypedDict):
    """One thing wrong with an input, and its place as a JSON Pointer."""

    pointer: str
    message: str
    line: NotRequired[int]


class ParetoqError(Exception):
    """Base of every error that paretoq raises on purpose."""

    code: str = "internal_error"
    status: ClassVar[int] = 500
    retry_after_s: ClassVar[int | None] = None

    def __init__(self, detail: str, errors: list[Fault] | None = None) -> None:
        super().__init__(detail, errors)
        self.detail = detail
        self.errors = errors or []

    def __str__(self) -> str:
        return self.detail

    @classmethod
    def at(cls, pointer: str, message: str) -> Self:
        return cls.of([Fault(pointer=pointer, message=message)])

    @classmethod
    def of(cls, faults: list[Fault]) -> Self:
        first = faults[0]
        detail = f"{first['pointer']}: {first['message']}" if first["pointer"] else first["message"]
        if "line" in first:
            detail = f"line {first['line']}, {detail}"
        if len(faults) > 1:
            detail += " (and more: see errors)"
        return cls(detail, faults[:MAX_FAULTS])

    def under(self, prefix: str, line: int | None = None) -> Self:
        """The same error, seen from the document that holds the faulty one at `prefix`."""
        faults = [
            Fault(pointer=prefix + fault["pointer"], message=fault["message"])
            for fault in self.errors or [Fault(pointer="", message=self.detail)]
        ]
        if line is not None:
            for fault in faults:
                fault["line"] = line
        return self.of(faults)


class BadInput(ParetoqError):
    """Base of the errors that only a different request can mend."""


class MalformedRequest(BadInput):
    """The body is not the JSON, CSV or .npy that it should be."""

    code = "malformed_request"
    status = 400


class Unauthorized(ParetoqError):
    """The API key is missing or unknown."""

    code = "unauthorized"
    status = 401


class Forbidden(ParetoqError):
    """The request came from a web page on another origin, or under an unknown host name."""

    code = "forbidden"
    status = 403


class NotFound(BadInput):
    """No such object, or it belongs to another owner."""

    code = "not_found"
    status = 404


class MethodNotAllowed(BadInput):
    """The route exists, but not for this method."""

    code = "method_not_allowed"
    status = 405


class Conflict(BadInput):
    """The request contradicts what is stored."""

    code = "conflict"
    status = 409


class ResultNotReady(ParetoqError):
    """The job is still queued or running."""

    code = "result_not_ready"
    status = 409


class TooLarge(BadInput):
    """The body passes the byte limit."""

    code = "too_large"
    status = 413


class UnsupportedMediaType(BadInput):
    """The route does not read this content type."""

    code = "unsupported_media_type"
    status = 415


class InvalidInput(BadInput):
    """The input breaks a rule of its tool or route."""

    code = "invalid_input"
    status = 422


class LimitExceeded(InvalidInput):
    """The input is well formed but passes a limit."""

    code = "limit_exceeded"


class IdempotencyMismatch(BadInput):
    """The idempotency key was used before, for another request."""

    code = "idempotency_mismatch"
    status = 422


class QueueFull(ParetoqError):
    """Too many jobs are waiting, or Redis is short of memory."""

    code = "queue_full"
    status = 429
    retry_after_s = 2


class StoreUnavailable(ParetoqError):
    """Redis or the frontiers' database does not answer."""

    code = "store_unavailable"
    status = 503
    retry_after_s = 1


class RedisUnavailable(StoreUnavailable):
    """Nobody can use Redis just now, as opposed to one request having been interrupted."""


class NewerFormat(StoreUnavailable):
    """Redis or the database holds data written by a later paretoq."""


class WrongDatabase(StoreUnavailable):
    """The database is damaged, or is not the one that goes with this Redis."""


class NoDatabase(StoreUnavailable):
    """The service was started with no database, so it has no frontiers. Asking again does not help."""

    code = "no_database"
    retry_after_s = 0


class SetupError(BadInput):
    """A setting or the machine keeps a role from starting."""

    code = "setup_error"


class NoService(ParetoqError):
    """The client could not reach the API."""

    code = "no_service"


class JobFailed(ParetoqError):
    """A job ended without a result. `code` is the job's error code, or `cancelled`."""

    def __init__(self, detail: str, code: str = "solver_error") -> None:
        super().__init__(detail)
        self.args = (detail, code)
        self.code = code


def from_problem(problem: dict[str, Any]) -> ParetoqError:
    """The error that a problem document describes."""
    kinds = ParetoqError.__subclasses__()
    for kind in kinds:
        if vars(kind).get("code") == problem.get("code"):
            return kind(problem["detail"], problem.get("errors"))
        kinds += kind.__subclasses__()
    return ParetoqError(str(problem.get("detail", problem)))


def pointer_to(*path: str | int) -> str:
    """A JSON Pointer (RFC 6901)."""
    return "".join("/" + str(step)[:200].replace("~", "~0").replace("/", "~1") for step in path)


def quote(value: object) -> str:
    """A user's value for a message: short, on one line, with control characters spelled out."""
    described = getattr(value, "described", None)
    if isinstance(described, str):  # one that is too long to hold parsed
        return described
    if isinstance(value, dict):
        return "an object"
    if isinstance(value, list | tuple):
        return f"a list of {len(value)}"
    if isinstance(value, int) and value.bit_length() > 130:
        return "a very large integer"
    if isinstance(value, str) and len(value) > 60:
        value = value[:57] + "..."
    return printable(json.dumps(value, ensure_ascii=False, default=str))


def printable(text: str) -> str:
    """`text` with everything that a terminal would act on, rather than show, spelled as an escape."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else char.encode("unicode_escape").decode() for char in text)


def suggestion(word: str, known: Iterable[object]) -> str:
    """The tail of a message about an unknown name: the nearest known one, or a list of them."""
    names = list(known)
    close = get_close_matches(word[:100], [name for name in names if isinstance(name, str)], 1)
    if close:
        return f"did you mean {quote(close[0])}?"
    return "choose from " + ", ".join(map(quote, names[:30])) + (", ..." if len(names) > 30 else "")
