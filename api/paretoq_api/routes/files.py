"""A file that a worker reads, for a caller that has no reader of its own."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

from paretoq_api.backend import backend_of
from paretoq_api.bodies import takes
from paretoq_api.operations import OperationContext
from paretoq_api.routes.jobs import accepted
from paretoq_engine.frontiers.settings import CRITERIA_SCHEMA, PRICE, READING_FIELDS, checked_settings
from paretoq_ledger.jobs import NewJob, StoredJob
from paretoq_runtime.packing import pack
from paretoq_specs import jsontext
from paretoq_specs.errors import BadInput
from paretoq_specs.large_json.parsing import parse_lazily
from paretoq_specs.large_json.spans import Text
from paretoq_specs.limits import Limits
from paretoq_specs.models import READ_TOOL, Job
from paretoq_specs.reading import SOURCE_OPTIONS
from paretoq_specs.schemas import Schema, record

router = APIRouter(prefix="/v1/files", tags=["files"])

_BYTES = "application/octet-stream"
_OPTIONS = Schema(
    record(
        [],
        criteria=CRITERIA_SCHEMA,
        by_case={"type": "boolean"},
        for_form={"type": "boolean"},
        frontier={"type": "string", "minLength": 1, "maxLength": 200},
        cost_per_1k_tokens=PRICE,
        **READING_FIELDS,
    )
)


@router.get("/options")
async def reading_options() -> dict[str, list[dict[str, Any]]]:
    """The options that say how to read a file, with what a form needs to ask for each."""
    shown = ("kind", "label", "help", "section", "choices")
    return {
        "options": [
            {"name": name, **{part: getattr(option, part) for part in shown}} for name, option in SOURCE_OPTIONS.items()
        ]
    }


@router.post(
    "/read",
    status_code=202,
    response_model=Job,
    openapi_extra=takes({}, {_BYTES: {"type": "string", "format": "binary"}}),
)
async def read_file(
    request: Request,
    name: Annotated[str, Query(min_length=1, max_length=255, description="Its ending hints at the format.")],
    options: Annotated[str, Query(max_length=20_000, description="A JSON object of how to read it.")] = "{}",
) -> Response:
    """Queue a job whose result is the file's columns and, given criteria, its candidates. It stores nothing else."""
    backend = backend_of(request)
    head = jsontext.dumps({"name": name, "options": _checked(options, backend.settings)})
    async with backend.body(accepted=(_BYTES,)) as body:
        return accepted(await backend.operate(_submit, body, head))


def _checked(text: str, limits: Limits) -> Any:
    try:
        options = parse_lazily(text.encode(), limits)
        _OPTIONS.check(options)
        if "criteria" in options:
            checked_settings({"criteria": options["criteria"]}, limits)
    except BadInput as error:
        raise error.under("/options") from None
    return options


def _submit(context: OperationContext, owner: str, body: Text, head: bytes) -> StoredJob:
    return context.ledger.jobs.submit(owner, NewJob(READ_TOOL, "1.0.0", pack(b"\n".join([head, body])), short=False))
