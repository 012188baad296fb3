"""From a request's bytes to a changed frontier."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from paretoq_api.operations import Desk
from paretoq_engine.frontiers.candidates import check_reach, checked_candidates
from paretoq_engine.frontiers.export import checked_export
from paretoq_engine.frontiers.settings import FrontierSettings, checked_settings
from paretoq_ledger.frontiers import hook_lines, hooks_by_id
from paretoq_ledger.snapshots import Sequel, Snapshot
from paretoq_specs.errors import InvalidInput, NotFound, StoreUnavailable, quote
from paretoq_specs.frontier_names import check_name
from paretoq_specs.limits import ACCEPTED, Limits
from paretoq_specs.nesting import Text
from paretoq_specs.options import spelled_as_flags
from paretoq_specs.outlines import outline
from paretoq_specs.schemas import Schema, record
from paretoq_specs.slices import whole
from paretoq_specs.webhooks import FRONTIER_EVENTS, Hook, checked_hook
from paretoq_tables.shaping.conditions import comparisons
from paretoq_tables.shaping.formulas import Formula

SHIP_SCHEMA = record(["id"], id={"type": ["string", "null"], "minLength": 1, "maxLength": 1000})
_SHIP = Schema(SHIP_SCHEMA)


def put(desk: Desk, owner: str, body: Text, name: str) -> tuple[bool, Snapshot]:
    check_name(name)
    with desk.checking(len(body)):
        document, hooks = outline(body, desk.settings), list[tuple[Sequence[str], Hook]]()
        if isinstance(document, dict) and document.get("webhooks") is not None:
            hooks = _hooks(desk, owner, name, document["webhooks"])
            document["webhooks"] = [hook.shown | {"events": events} for events, hook in hooks]
        settings = checked_settings(document, desk.settings)
        _check_source(settings, desk.settings, "")
    done = desk.ledger.frontiers.put(owner, name, settings.document, _first_due_ms(desk, settings), hook_lines(hooks))
    assert done
    return done


def _hooks(desk: Desk, owner: str, name: str, given: Any) -> list[tuple[Sequence[str], Hook]]:
    """One that is given as the service showed it keeps its stored URL and secret. The schema then checks `events`."""
    if not isinstance(given, list):
        raise InvalidInput.at("/webhooks", 'give a short list of objects, each with "url" and, to sign it, "secret"')
    stored, hooks = dict[str, Hook](), []
    with suppress(NotFound):
        stored = hooks_by_id(desk.ledger.frontiers.read(owner, name))
    for at, each in enumerate(given):
        if isinstance(each, dict) and "id" in each:
            if (kept := stored.get(str(each["id"]))) is None or each.get("url") != kept.shown["url"]:
                raise InvalidInput.at(
                    f"/webhooks/{at}/id", 'the frontier has no such webhook; give its whole "url" alone'
                )
            each = {**each, "url": kept.url, "secret": each.get("secret", kept.secret or None)}
        hook = checked_hook(each, desk.settings.webhook_hosts, f"/webhooks/{at}", ("events", "id", "signed"))
        hooks.append((FRONTIER_EVENTS if each.get("events") is None else each["events"], hook))
    return hooks


def ship(desk: Desk, owner: str, body: Text, name: str) -> Snapshot:
    _SHIP.check(document := outline(body, desk.settings))
    id, frontiers = whole(document)["id"], desk.ledger.frontiers
    for _ in range(10):
        with frontiers.opened(owner, name, "candidates", "standing") as frontier:
            stored, ranked, now = frontier.candidates, frontier.standing.listing, frontier.snapshot
            # Until a source has been read, its ids are not known.
            if id and (ranked or "source" not in now.settings) and not (stored.find(id) or ranked.find(id)):
                raise InvalidInput.at(
                    "/id", f"frontier {quote(name)} has no candidate {quote(id)}; add it, or recompute"
                )
        settings = checked_settings(now.settings | {"shipped": id}, ACCEPTED)
        if done := frontiers.put(owner, name, settings.document, _first_due_ms(desk, settings), now.hooks, now):
            return done[1]
    raise StoreUnavailable("the frontier's settings kept changing; send this again")


def _check_source(settings: FrontierSettings, limits: Limits, pointer: str) -> None:
    """What can be seen without the files."""
    if source := settings.source:
        parsers: dict[str, Callable[[str], object]] = {
            "where": partial(comparisons, limits=limits, decimal=source.reading.get("decimal")),
            "derive": Formula.parse,
        }
        for name, parse in parsers.items():
            for at, text in enumerate(source.reading.get(name, ())):
                try:
                    with spelled_as_flags():
                        parse(text)
                except InvalidInput as error:
                    raise InvalidInput.at(f"{pointer}/source/{name}/{at}", error.detail) from None


def _first_due_ms(desk: Desk, settings: FrontierSettings) -> int | None:
    return settings.schedule.next_due_ms(desk.ledger.store.now_ms()) if settings.schedule else None


def add(desk: Desk, owner: str, body: Text, name: str, recompute: bool, receipt: str = "") -> dict[str, Any]:
    limits, frontiers = desk.settings, desk.ledger.frontiers
    for _ in range(3):
        with desk.checking(len(body)):
            document, frontier = outline(body, limits), frontiers.read(owner, name)
            settings = FrontierSettings(frontier.settings)
            candidates = checked_candidates(document, settings, limits, frontier.now_ms)
            check_reach(candidates, settings, frontier.carry.get("reference"))
        most = min(limits.max_rows, limits.max_cells // len(settings.criteria))
        candidates = candidates.take(candidates.rows_by_id())
        failed = {each["id"]: each["reason"] for each in whole(document, but=["candidates"]).get("failed", ())}
        if added := frontiers.add(frontier, candidates.ids, candidates.lines, most, recompute, receipt, failed):
            return added._asdict() | {"job": added.job and added.job.wire()}
    raise StoreUnavailable("the frontier's settings kept changing while the candidates were checked; send them again")


def import_whole(desk: Desk, owner: str, body: Text, name: str, receipt: str = "") -> bool:
    """Whether the frontier had webhooks, which do not come with it."""
    check_name(name)
    # An export wraps what was once sent on its own, so it may nest a little deeper.
    limits = desk.settings.model_copy(update={"max_json_depth": desk.settings.max_json_depth + 2})
    with desk.checking(len(body)):
        export = checked_export(outline(body, limits), limits, desk.ledger.store.now_ms())
        _check_source(export.settings, limits, "/settings")
    desk.ledger.frontiers.restore(
        owner, name, export.settings.document, _first_due_ms(desk, export.settings),
        (export.candidates.ids, export.candidates.lines), export.each_generation(),
        Sequel(export.carry, b"[%b]" % b",".join(export.archive.lines), export.standing.to_store()), receipt,
    )  # fmt: skip
    return export.had_webhooks
