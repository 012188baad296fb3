"""From a request's bytes to a frontier's settings: all of them, those that are named, or the shipped id alone."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection

from paretoq_api.frontier_views import Snapshot, frontier_json
from paretoq_api.operations import OperationContext
from paretoq_api.operations.shipping import ship_now
from paretoq_engine.frontiers.settings import LEARNT_SETTINGS, SETTINGS_SCHEMA, FrontierSettings, checked_settings
from paretoq_engine.frontiers.watch.state import WatchState
from paretoq_frontiers import rankings, records, watches
from paretoq_frontiers.rankings import StoredRanking
from paretoq_frontiers.records import FrontierRecord
from paretoq_specs.errors import Conflict, InvalidInput, pointer_to, quote, suggestion
from paretoq_specs.frontier_names import check_name
from paretoq_specs.large_json.lazy import fully_parsed
from paretoq_specs.large_json.parsing import parse_lazily
from paretoq_specs.large_json.spans import Text
from paretoq_specs.limits import ACCEPTED, MIB
from paretoq_specs.schemas import Schema, record
from paretoq_specs.webhooks import FRONTIER_EVENTS, Subscription, checked_hook
from paretoq_tables.for_frontiers.checks import check_reading

SHIP_SCHEMA = record(["id"], id={"type": ["string", "null"], "minLength": 1, "maxLength": 1000})
_SHIP = Schema(SHIP_SCHEMA)

PATCH_SCHEMA = {"type": "object", "propertyNames": {"enum": list(SETTINGS_SCHEMA["properties"])}}
# A patch is parsed whole. The settings that it leads to may have no more than this anyway.
LONGEST_PATCH = MIB


def put(context: OperationContext, owner: str, body: Text, name: str) -> tuple[bool, bytes]:
    """Whether the frontier is new, and its JSON as this change left it. The other changes give the same JSON."""
    check_name(name)
    with context.stores.reading() as connection:
        before = records.find(connection, owner, name)
    with context.checking(len(body)):
        document = parse_lazily(body, context.settings)
        webhooks = _webhooks(context, document, before.webhooks if before else ()) or []
        settings = checked_settings(_with_what_was_learnt(document, before), context.settings)
        check_reading(settings, context.settings)
    now_ms = context.ledger.store.now_ms()
    with context.stores.changing(owner) as connection:
        frontier = None
        while frontier is None:  # another request may delete it between these two steps
            created = records.create(connection, owner, name, settings.document, now_ms)
            frontier = created or records.find(connection, owner, name, locked=True)
        frontier = _replace(connection, frontier, settings, webhooks, now_ms)
        return created is not None, _shown(context, connection, frontier)


def patch(context: OperationContext, owner: str, body: Text, name: str) -> bytes:
    now_ms = context.ledger.store.now_ms()
    changes = fully_parsed(parse_lazily(body, context.settings))
    if not isinstance(changes, dict):
        raise InvalidInput.at("", "give an object with the settings to change")
    _check_removals(changes, SETTINGS_SCHEMA, "")
    with context.stores.changing(owner) as connection:
        frontier = records.lock(connection, owner, name)
        with context.checking(len(body)):
            webhooks = _webhooks(context, changes, frontier.webhooks, keeps_unnamed=True)
            settings = checked_settings(_merged(frontier.settings, changes), context.settings)
            check_reading(settings, context.settings)
        frontier = _replace(connection, frontier, settings, frontier.webhooks if webhooks is None else webhooks, now_ms)
        return _shown(context, connection, frontier)


def ship(context: OperationContext, owner: str, body: Text, name: str) -> bytes:
    document = parse_lazily(body, context.settings)
    _SHIP.check(document)
    now_ms = context.ledger.store.now_ms()
    with context.stores.changing(owner) as connection:
        frontier = records.lock(connection, owner, name)
        settings = checked_settings(frontier.settings | {"shipped": fully_parsed(document)["id"]}, ACCEPTED)
        frontier = ship_now(connection, frontier, settings, now_ms, "/id", must_be_known=not settings.source)
        frontier = records.change(connection, frontier, settings=settings.document)
        return _shown(context, connection, frontier)


def _shown(context: OperationContext, connection: Connection, frontier: FrontierRecord) -> bytes:
    return b"".join(frontier_json.shown(Snapshot(connection, frontier, context.ledger)))


def _merged(old: Any, changes: Any) -> Any:
    """As RFC 7396 has it: objects are merged by name, a null takes a name away, and any other value replaces."""
    if not isinstance(changes, dict):
        return changes
    merged = dict(old) if isinstance(old, dict) else {}
    for name, change in changes.items():
        if change is None:
            merged.pop(name, None)
        else:
            merged[name] = _merged(merged.get(name), change)
    return merged


def _check_removals(changes: dict[str, Any], schema: dict[str, Any], pointer: str) -> None:
    """A null under a misspelt name would change nothing, and no later check would see it."""
    known = schema.get("properties")
    if not known:
        return
    for name, change in changes.items():
        place = pointer + pointer_to(name)
        if name not in known:
            raise InvalidInput.at(place, f"there is no setting {quote(name)}; {suggestion(name, known)}")
        if isinstance(change, dict):
            _check_removals(change, known[name], place)


def _webhooks(
    context: OperationContext, document: Any, stored: Sequence[Subscription], *, keeps_unnamed: bool = False
) -> list[Subscription] | None:
    """Those that `document` gives, which it is then left to show without their secrets. None if it does not name any.

    One that is given as the service showed it keeps its stored URL and secret. With `keeps_unnamed`, one of a stored
    URL keeps whatever it does not name. The schema then checks `events`.
    """
    if not isinstance(document, dict) or "webhooks" not in document:
        return None
    given = document["webhooks"]
    if given is None:
        return []
    if not isinstance(given, list):
        raise InvalidInput.at("/webhooks", 'give a short list of objects, each with "url" and, to sign it, "secret"')
    stored_hooks = {each.hook.id: each.hook for each in stored}
    subscriptions = []
    for at, each in enumerate(given):
        if isinstance(each, dict) and "id" in each:
            kept = stored_hooks.get(str(each["id"]))
            if kept is None or each.get("url") != kept.shown["url"]:
                message = 'the frontier has no such webhook; give its whole "url" alone'
                raise InvalidInput.at(f"/webhooks/{at}/id", message)
            each = {**each, "url": kept.url, "secret": each.get("secret", kept.secret or None)}
        for same in stored:
            if keeps_unnamed and isinstance(each, dict) and same.hook.url == each.get("url"):
                each = {"secret": same.hook.secret or None, "events": same.events, **each}
        further = ("events", "id", "signed", "disabled")
        hook = checked_hook(each, context.settings.webhook_hosts, f"/webhooks/{at}", further, stored_hooks.values())
        events = list(FRONTIER_EVENTS) if each.get("events") is None else each["events"]
        subscriptions.append(Subscription(hook, events))
    document["webhooks"] = [each.hook.shown | {"events": each.events} for each in subscriptions]
    return subscriptions


def _replace(
    connection: Connection,
    frontier: FrontierRecord,
    settings: FrontierSettings,
    webhooks: Sequence[Subscription],
    now_ms: int,
) -> FrontierRecord:
    document = settings.document
    if document["criteria"] != frontier.settings["criteria"]:
        frontier = _without_ranking(connection, frontier)
    if settings.shipped != frontier.settings.get("shipped"):
        frontier = ship_now(connection, frontier, settings, now_ms, "/shipped")
    # A schedule that stays keeps its due time, so that no run is skipped.
    if not frontier.next_run_ms or document.get("schedule") != frontier.settings.get("schedule"):
        frontier = records.schedule(connection, frontier, settings.first_due_ms(now_ms), now_ms)
    is_changed = document != frontier.settings or list(webhooks) != list(frontier.webhooks)
    revision = frontier.settings_revision + is_changed
    return records.change(connection, frontier, settings=document, webhooks=webhooks, settings_revision=revision)


def _with_what_was_learnt(document: Any, before: FrontierRecord | None) -> Any:
    """Those settings describe the stored values, so a caller that has never heard of them must not take them away."""
    if before is None or not isinstance(document, dict):
        return document
    if fully_parsed(document.get("criteria")) != before.settings["criteria"]:
        return document
    return {name: before.settings[name] for name in LEARNT_SETTINGS if name in before.settings} | document


def _without_ranking(connection: Connection, frontier: FrontierRecord) -> FrontierRecord:
    """For new criteria, which nothing that was measured by the old ones may outlast but the generations."""
    has_source_rows = "source" in frontier.settings and StoredRanking(connection, frontier).size
    if frontier.candidate_count or has_source_rows:
        name = quote(frontier.name)
        raise Conflict(f"frontier {name} has candidates, so its criteria cannot change; make a new frontier")
    growth = watches.replace(connection, frontier, WatchState()) - rankings.clear(connection, frontier)
    return records.change(connection, frontier, growth, carry={})
