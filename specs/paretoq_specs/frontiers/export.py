"""A whole frontier as one versioned JSON document."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pydantic import ValidationError

from paretoq_specs import jsontext
from paretoq_specs.criteria import per_criterion
from paretoq_specs.errors import InvalidInput, pointer_to, quote
from paretoq_specs.frontiers.candidates import checked_candidates
from paretoq_specs.frontiers.models import Generation
from paretoq_specs.frontiers.settings import BY_NAME, Document, checked_settings
from paretoq_specs.schemas import Schema
from paretoq_specs.settings import ACCEPTED, Limits
from paretoq_specs.shapes import record

FORMAT, VERSION = "paretoq-frontier", 1

_LIST = {"type": "array", "items": {"type": "object"}}
_STANDING = record(
    ["candidates", "ranks", "crowding"],
    candidates=_LIST,
    ranks={"type": "array", "items": {"type": "integer", "minimum": 1, "maximum": 2**31}},
    crowding={"type": "array", "items": {"type": ["number", "string"], "pattern": "^Infinity$"}},
)
_CARRY = record([], reference=BY_NAME)
EXPORT_SCHEMA = record(
    ["format", "version", "settings", "candidates", "generations", "carry", "archive", "standing"],
    format={"type": "string", "enum": [FORMAT]},
    version={"type": "integer", "enum": [VERSION]},
    name={"type": "string"},
    settings={"type": "object"},
    candidates=_LIST,
    generations=_LIST,
    carry=_CARRY,
    archive=_LIST,
    standing={**_STANDING, "type": ["object", "null"]},
)
_SCHEMA = Schema(EXPORT_SCHEMA)


def checked_export(document: Any, limits: Limits, now_ms: int) -> Document:
    version = document.get("version") if isinstance(document, dict) else None
    if isinstance(version, int) and version > VERSION:
        message = f"the export is of version {quote(version)}, and this paretoq reads up to {VERSION}; upgrade paretoq"
        raise InvalidInput.at("/version", message)
    _SCHEMA.check(document)
    with _at("/settings"):
        settings = checked_settings(document["settings"], limits)

    def candidates(listed: list[Document]) -> list[Document]:
        return checked_candidates({"candidates": listed}, settings, limits, now_ms)

    export: Document = {**document, "settings": settings, "candidates": candidates(document["candidates"])}
    with _at("/archive", "/candidates"):
        export["archive"] = candidates(document["archive"])
    if standing := document["standing"]:
        with _at("/standing"):
            export["standing"] = {**standing, "candidates": candidates(standing["candidates"])}
            if len(set(map(len, standing.values()))) > 1:
                raise InvalidInput.at("", "there must be a rank and a crowding distance for each candidate")
    if "reference" in document["carry"]:
        # A pinned reference is computed exactly, and may have more digits than any value that it came from.
        per_criterion(document["carry"]["reference"], settings["criteria"], ACCEPTED, "/carry/reference")
    for at, generation in enumerate(document["generations"]):
        try:
            number = Generation.model_validate_json(jsontext.dumps(generation), strict=True).generation
        except ValidationError as error:
            fault = error.errors()[0]
            raise InvalidInput.at(pointer_to("generations", at, *fault["loc"]), fault["msg"]) from None
        if number != at + 1:
            raise InvalidInput.at(
                f"/generations/{at}/generation", f"this should be {at + 1}: generations run from 1 in order"
            )
    return export


@contextmanager
def _at(pointer: str, in_place_of: str = "") -> Iterator[None]:
    try:
        yield
    except InvalidInput as error:
        for fault in error.errors:
            fault["pointer"] = fault["pointer"].removeprefix(in_place_of)
        raise error.under(pointer) from None
