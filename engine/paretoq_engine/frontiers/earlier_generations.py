"""Converts the generations of Redis formats 1 and 2, and of exports of versions 1 and 2, as they are stored."""

from collections.abc import Iterable, Iterator
from typing import Any

from paretoq_specs.large_json.lazy import elements, fully_parsed

Generation = dict[str, Any]

# The fields that the first release did not write.
_LATER_FIELDS: Generation = {
    "interval": None,
    "changes": [],
    "shipped": None,
    "confidence": None,
    "verdicts": [],
    "stale": [],
    "warnings": [],
}


def with_all_fields(generation: Generation) -> Generation:
    return generation | {name: value for name, value in _LATER_FIELDS.items() if name not in generation}


def converted(generations: Iterable[Generation]) -> Iterator[Generation]:
    """One that did not say why its solutions changed gets a change for each, with the reason `unknown`."""
    old: dict[str, Any] = {}
    for generation in generations:
        new = _solutions(generation)
        complete = with_all_fields(generation)
        if "changes" not in generation:
            complete["changes"] = [
                {"id": id, "change": change, "reason": "unknown", "old": old.get(id), "new": new.get(id)}
                for change in ("entered", "left")
                for id in elements(generation[change])
            ]
        yield complete
        old = new


def history_of(generations: Iterable[Generation]) -> Iterator[dict[str, Any]]:
    """Of the candidates that they ranked, they kept only their solutions."""
    for generation in generations:
        for id, values in _solutions(generation).items():
            yield {"id": id, "values": values, "generation": generation["generation"], "rank": 1}


def _solutions(generation: Generation) -> dict[str, Any]:
    solutions = (fully_parsed(each, but=["metadata"]) for each in elements(generation["solutions"]))
    return {solution["id"]: solution["values"] for solution in solutions}
