"""A whole frontier as one versioned JSON document."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from paretoq_engine.frontiers.candidates import StoredCandidate, checked_candidates
from paretoq_engine.frontiers.settings import BY_NAME, FrontierSettings, checked_settings
from paretoq_engine.frontiers.standing import Standing
from paretoq_specs import jsontext
from paretoq_specs.errors import InvalidInput, pointer_to, quote
from paretoq_specs.frontier_models import Generation
from paretoq_specs.limits import ACCEPTED, Limits
from paretoq_specs.schemas import Schema, record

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


@dataclass(frozen=True)
class Export:
    settings: FrontierSettings
    candidates: list[StoredCandidate]
    generations: list[dict[str, Any]]  # as they were written, with any field that this release does not know
    carry: dict[str, Any]
    archive: list[StoredCandidate]
    standing: Standing | None


def checked_export(document: Any, limits: Limits, now_ms: int) -> Export:
    version = document.get("version") if isinstance(document, dict) else None
    if isinstance(version, int) and version > VERSION:
        message = f"the export is of version {quote(version)}, and this paretoq reads up to {VERSION}; upgrade paretoq"
        raise InvalidInput.at("/version", message)
    _SCHEMA.check(document)
    with _at("/settings"):
        settings = checked_settings(document["settings"], limits)

    def candidates(listed: list[Any]) -> list[StoredCandidate]:
        return checked_candidates({"candidates": listed}, settings, limits, now_ms)

    stored, standing = candidates(document["candidates"]), None
    with _at("/archive", "/candidates"):
        archive = candidates(document["archive"])
    if ranked := document["standing"]:
        with _at("/standing"):
            standing = Standing(candidates(ranked["candidates"]), ranked["ranks"], ranked["crowding"])
            if len(set(map(len, ranked.values()))) > 1:
                raise InvalidInput.at("", "there must be a rank and a crowding distance for each candidate")
    if "reference" in document["carry"]:
        # A pinned reference is computed exactly, and may have more digits than any value that it came from.
        settings.criteria.values(document["carry"]["reference"], ACCEPTED, "/carry/reference")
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
    return Export(settings, stored, document["generations"], document["carry"], archive, standing)


@contextmanager
def _at(pointer: str, in_place_of: str = "") -> Iterator[None]:
    try:
        yield
    except InvalidInput as error:
        for fault in error.errors:
            fault["pointer"] = fault["pointer"].removeprefix(in_place_of)
        raise error.under(pointer) from None
