"""Frontier operations whose cost grows with the number of candidates. Each returns JSON."""

from collections.abc import Callable
from functools import partial
from typing import Any

from orjson import Fragment

from paretoq_api.operations import Desk
from paretoq_engine.frontiers import export
from paretoq_engine.frontiers.candidates import check_reach, checked_candidates
from paretoq_engine.frontiers.settings import FrontierSettings, checked_settings
from paretoq_engine.frontiers.standing import Standing
from paretoq_specs import jsontext
from paretoq_specs.errors import InvalidInput, NotFound, StoreUnavailable, quote
from paretoq_specs.frontier_names import check_name
from paretoq_specs.limits import Limits
from paretoq_specs.options import spelled_as_flags
from paretoq_tables.shaping.conditions import comparisons
from paretoq_tables.shaping.formulas import Formula


def put(desk: Desk, owner: str, name: str, body: bytes) -> bool:
    check_name(name)
    settings = checked_settings(jsontext.parse(body, desk.settings), desk.settings)
    _check_source(settings, desk.settings, "")
    return desk.ledger.frontiers.put(owner, name, settings.document, _first_due_ms(desk, settings))


def _check_source(settings: FrontierSettings, limits: Limits, pointer: str) -> None:
    """What can be seen without the files."""
    if source := settings.source:
        parsers: dict[str, Callable[[str], object]] = {
            "where": partial(comparisons, limits=limits, decimal=source.decimal),
            "derive": Formula.parse,
        }
        for name, parse in parsers.items():
            for at, text in enumerate(getattr(source, name)):
                try:
                    with spelled_as_flags():
                        parse(text)
                except InvalidInput as error:
                    raise InvalidInput.at(f"{pointer}/source/{name}/{at}", error.detail) from None


def _first_due_ms(desk: Desk, settings: FrontierSettings) -> int | None:
    return settings.schedule.next_due_ms(desk.ledger.store.now_ms()) if settings.schedule else None


def add(desk: Desk, owner: str, name: str, body: bytes, recompute: bool, receipt: str = "") -> dict[str, Any]:
    limits, frontiers, document = desk.settings, desk.ledger.frontiers, jsontext.parse(body, desk.settings)
    for _ in range(3):
        frontier = frontiers.read(owner, name)
        settings = FrontierSettings(frontier.settings)
        candidates = checked_candidates(document, settings, limits, frontier.now_ms)
        check_reach(candidates, settings, frontier.carry.get("reference"))
        most = min(limits.max_rows, limits.max_cells // len(settings.criteria))
        if (added := frontiers.add(frontier, candidates, most, recompute, receipt)) is not None:
            return added._asdict() | {"job": added.job and added.job.wire()}
    raise StoreUnavailable("the frontier's settings kept changing while the candidates were checked; send them again")


def candidates(desk: Desk, owner: str, name: str) -> bytes:
    found = desk.ledger.frontiers.read(owner, name, "candidates").part("candidates")
    return jsontext.dumps({"candidates": sorted(found, key=lambda candidate: candidate["id"])})


def candidate(desk: Desk, owner: str, name: str, id: str) -> bytes:
    """Its values as stored now, and its place in the latest generation."""
    frontier = desk.ledger.frontiers.read(owner, name, "standing")
    stored = desk.ledger.frontiers.candidate(frontier, id)
    ranked = Standing.of(frontier.part("standing")).detail(id, FrontierSettings(frontier.settings))
    if ranked and "source" in frontier.settings:  # a row of the source lies over the stored one
        return jsontext.dumps(ranked)
    if not stored:
        raise no_candidate(name, id)
    place = dict(ranked) if ranked else {"rank": None, "crowding": None, "dominated_by": [], "dominates": []}
    return jsontext.dumps(place | stored)


def front(desk: Desk, owner: str, name: str, rank: int) -> bytes:
    found = Standing.of(desk.ledger.frontiers.read(owner, name, "standing").part("standing")).front(rank)
    return jsontext.dumps({"candidates": found, "total": len(found)})


def standing(desk: Desk, owner: str, name: str, limit: int) -> bytes:
    latest = Standing.of(desk.ledger.frontiers.read(owner, name, "standing").part("standing"))
    return jsontext.dumps({"candidates": latest.sample(limit), "total": len(latest.candidates)})


def export_whole(desk: Desk, owner: str, name: str) -> bytes:
    frontiers = desk.ledger.frontiers
    frontier = frontiers.read(owner, name, "candidates", "archive", "standing")
    numbers = range(1, frontier.generation + 1)
    generations = [
        each for at in range(0, len(numbers), 100) for each in frontiers.generations(frontier, numbers[at : at + 100])
    ]
    return jsontext.dumps(
        {
            "format": export.FORMAT,
            "version": export.VERSION,
            "name": name,
            "settings": Fragment(jsontext.dumps(frontier.settings)),
            "candidates": Fragment(jsontext.dumps(sorted(frontier.part("candidates"), key=lambda each: each["id"]))),
            "generations": list(map(Fragment, generations)),
            "carry": frontier.carry,
            "archive": Fragment(frontier.parts["archive"] or b"[]"),
            "standing": Fragment(frontier.parts["standing"] or b"null"),
        }
    )


def import_whole(desk: Desk, owner: str, name: str, body: bytes, receipt: str = "") -> None:
    check_name(name)
    # An export wraps what was once sent on its own, so it may nest a little deeper.
    limits = desk.settings.model_copy(update={"max_json_depth": desk.settings.max_json_depth + 2})
    checked = export.checked_export(jsontext.parse(body, limits), limits, desk.ledger.store.now_ms())
    _check_source(checked.settings, limits, "/settings")
    desk.ledger.frontiers.restore(
        owner, name, checked.settings.document, _first_due_ms(desk, checked.settings), checked.candidates,
        checked.generations, receipt, carry=checked.carry, archive=checked.archive, standing=checked.standing,
    )  # fmt: skip


def no_candidate(name: str, id: str) -> NotFound:
    return NotFound(f"frontier {quote(name)} has no stored candidate {quote(id)}")
