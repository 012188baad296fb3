"""A whole frontier as one versioned JSON document."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from pydantic import ValidationError

from paretoq_engine.frontiers import earlier_generations
from paretoq_engine.frontiers.candidates import ID_SCHEMA, Candidates, checked_candidates, checked_time
from paretoq_engine.frontiers.ranking import Ranking
from paretoq_engine.frontiers.settings import BY_NAME, FrontierSettings, checked_settings
from paretoq_engine.frontiers.watch.state import Baseline
from paretoq_specs import jsontext
from paretoq_specs.errors import InvalidInput, pointer_to, quote
from paretoq_specs.frontier_models import Generation
from paretoq_specs.large_json.lazy import LazyJson, counted_from, elements, fully_parsed, slices
from paretoq_specs.limits import ACCEPTED, Limits
from paretoq_specs.schemas import Schema, record

FORMAT = "paretoq-frontier"
VERSION = 3
_HIGHEST_NUMBER = 10**9

_LIST = {"type": "array", "items": {"type": "object"}}
_NUMBER = {"type": "integer", "minimum": 1, "maximum": _HIGHEST_NUMBER}
_RANKING = record(
    ["candidates", "ranks", "crowding"],
    candidates=_LIST,
    ranks={"type": "array", "items": _NUMBER},
    crowding={"type": "array", "items": {"type": ["number", "string"], "pattern": "^Infinity$"}},
)
_TEXTS = {"type": "array", "items": {"type": "string"}}
_CARRY = record([], reference=BY_NAME, files=_TEXTS, tasks=_TEXTS)
_HISTORY_ENTRY = record(
    ["id", "values", "generation", "rank"], id=ID_SCHEMA, values=BY_NAME, generation=_NUMBER, rank=_NUMBER
)
_INTERVAL = {"type": "array", "minItems": 2, "maxItems": 2, "items": {"type": ["number", "null"]}}
_BASELINE = record(
    ["shipped_at", "candidate"],
    shipped_at={"type": "string", "maxLength": 40},
    candidate={"type": "object"},
    intervals={"type": ["object", "null"], "additionalProperties": _INTERVAL},
)
EXPORT_SCHEMA = record(
    ["format", "version", "settings", "candidates", "generations", "carry", "archive", "standing"],
    format={"type": "string", "enum": [FORMAT]},
    version={"type": "integer", "enum": [1, 2, VERSION]},
    name={"type": "string"},
    settings={"type": "object"},
    candidates=_LIST,
    generations=_LIST,
    history={"type": "array", "items": _HISTORY_ENTRY},
    carry=_CARRY,
    baseline=_BASELINE,
    archive=_LIST,
    standing={**_RANKING, "type": ["object", "null"]},
)
_SCHEMA = Schema(EXPORT_SCHEMA, [1000])

# Goes through a list that may be too long to hold, each time that it is called.
Documents = Callable[[], Iterator[dict[str, Any]]]


@dataclass(frozen=True)
class Contents:
    """All that a frontier holds. `history` has `id`, `values`, `generation` and `rank`, and `archive` is JSON."""

    settings: FrontierSettings
    candidates: Candidates
    generations: Documents
    history: Documents
    latest_generation: int
    carry: dict[str, Any]
    archive: bytes
    ranking: Ranking
    baseline: Baseline | None = None


@dataclass(frozen=True)
class CheckedExport:
    contents: Contents
    had_webhooks: bool


def checked_export(document: Any, limits: Limits, now_ms: int) -> CheckedExport:
    """An export of an earlier version comes out in today's shape."""
    version = document.get("version") if isinstance(document, dict) else None
    if isinstance(version, int) and version > VERSION:
        message = f"the export is of version {quote(version)}, and this paretoq reads up to {VERSION}; upgrade paretoq"
        raise InvalidInput.at("/version", message)
    _SCHEMA.check(document)
    document = fully_parsed(document, but=["candidates", "generations", "history", "archive", "ranks", "crowding"])
    with _at("/settings"):  # an export has no hook's URL or secret
        settings = checked_settings(document["settings"] | {"webhooks": None}, limits)

    def candidates(listed: Any) -> Candidates:
        return checked_candidates({"candidates": listed}, settings, limits, now_ms)

    stored = candidates(document["candidates"])
    with _at("/archive", "/candidates"):
        archive = candidates(document["archive"])
    if "reference" in document["carry"]:
        # A pinned reference is computed exactly, and may have more digits than any value that it came from.
        settings.criteria.values(document["carry"]["reference"], ACCEPTED, "/carry/reference")
    generations, history, numbers = _checked_past(document)
    with _at("/standing"):
        ranking = _checked_standing(document["standing"], candidates)
        if ranking.candidates and not numbers:
            raise InvalidInput.at("", "it is the latest generation's, and there is no generation")
    contents = Contents(
        settings=settings,
        candidates=stored.take(stored.rows_by_id()),
        generations=generations,
        history=history,
        latest_generation=numbers[-1] if numbers else 0,
        carry=document["carry"],
        archive=b"[%b]" % b",".join(archive.lines),
        ranking=ranking,
        baseline=_checked_baseline(document.get("baseline"), settings, candidates),
    )
    return CheckedExport(contents, had_webhooks=bool(document["settings"].get("webhooks")))


def _checked_baseline(
    given: Any, settings: FrontierSettings, candidates: Callable[[Any], Candidates]
) -> Baseline | None:
    if given is None:
        return None
    with _at("/baseline/candidate", "/candidates/0"):
        candidate = candidates([given["candidate"]])[0]
        if candidate["id"] != settings.shipped:
            raise InvalidInput.at("/id", "it must be that of the shipped candidate")
    shipped_at = checked_time(given["shipped_at"], "/baseline/shipped_at")
    return Baseline(shipped_at=shipped_at, candidate=dict(candidate), intervals=given.get("intervals"))


def _checked_standing(given: Any, candidates: Callable[[Any], Candidates]) -> Ranking:
    ranked = given or {"candidates": [], "ranks": [], "crowding": []}
    if len(set(map(len, ranked.values()))) > 1:
        raise InvalidInput.at("", "there must be a rank and a crowding distance for each candidate")
    members = candidates(ranked["candidates"]).without_cases()
    return Ranking.in_order(
        members, np.array(fully_parsed(ranked["ranks"]), np.int64), fully_parsed(ranked["crowding"])
    )


def _checked_past(document: dict[str, Any]) -> tuple[Documents, Documents, range]:
    """The generations, the history, and the generations' numbers."""

    def written() -> Iterator[dict[str, Any]]:
        """A generation keeps any field that this release does not know. Its lists may be `LazyJson`."""
        for generation in elements(document["generations"]):
            yield dict(chain.from_iterable(part.items() for _, part in slices(generation)))

    if document["version"] < VERSION:
        numbers = _checked_generations(map(earlier_generations.with_all_fields, written()))
        return (
            lambda: earlier_generations.converted(written()),
            lambda: earlier_generations.history_of(written()),
            numbers,
        )

    def history() -> Iterator[dict[str, Any]]:
        return map(fully_parsed, elements(document["history"]))

    if "history" not in document:
        raise InvalidInput.at("", f'an export of version {VERSION} needs "history"')
    numbers = _checked_generations(written())
    _check_history(history(), numbers)
    return written, history, numbers


def _checked_generations(generations: Iterator[dict[str, Any]]) -> range:
    """Their numbers, which begin above 1 if the frontier was pruned."""
    numbers = range(0)
    for at, generation in enumerate(generations):
        with _at(f"/generations/{at}"):
            _check_generation(generation)
            number = generation["generation"]
            if not 1 <= number <= _HIGHEST_NUMBER:
                raise InvalidInput.at("/generation", f"it must be from 1 to {_HIGHEST_NUMBER:,}")
            if numbers and number != numbers.stop:
                raise InvalidInput.at("/generation", f"this should be {numbers.stop}: generations run in order")
        numbers = range(number - at, number + 1)
    return numbers


def _check_history(entries: Iterator[dict[str, Any]], numbers: range) -> None:
    current = numbers.start
    seen: set[str] = set()
    for at, entry in enumerate(entries):
        number = entry["generation"]
        if not current <= number < numbers.stop:
            raise InvalidInput.at(
                f"/history/{at}/generation", "it must be one of the export's generations, and they come in order"
            )
        if number > current:
            current = number
            seen = set()
        if entry["id"] in seen:
            raise InvalidInput.at(f"/history/{at}/id", f"generation {number} has {quote(entry['id'])} twice")
        seen.add(entry["id"])


def _check_generation(generation: dict[str, Any]) -> None:
    """Its long lists are checked a slice at a time, because pydantic's report takes 500 bytes a fault."""
    long = {name: value for name, value in generation.items() if isinstance(value, LazyJson) and value.is_list}
    rest: dict[str, Any] = generation | {name: [] for name in long}
    _validate(rest)
    for name, listed in long.items():
        for first, part in slices(listed):
            with counted_from(first, pointer_to(name)):
                _validate(rest | {name: part})


def _validate(generation: dict[str, Any]) -> None:
    try:
        Generation.model_validate_json(jsontext.dumps(generation), strict=True)
    except ValidationError as error:
        fault = error.errors(include_input=False)[0]
        raise InvalidInput.at(pointer_to(*fault["loc"]), fault["msg"]) from None


@contextmanager
def _at(pointer: str, in_place_of: str = "") -> Iterator[None]:
    try:
        yield
    except InvalidInput as error:
        for fault in error.errors:
            fault["pointer"] = fault["pointer"].removeprefix(in_place_of)
        raise error.under(pointer) from None
