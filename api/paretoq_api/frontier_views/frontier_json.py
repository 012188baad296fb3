"""A frontier as a whole: its settings and state, its generations, and its export."""

from collections.abc import Iterator, Mapping

from paretoq_api.frontier_views import Pieces, Snapshot, batched_list, json_list
from paretoq_api.routes import cursor_of
from paretoq_engine.frontiers import export
from paretoq_engine.frontiers.settings import FrontierSettings
from paretoq_frontiers import candidates, generations, history, records, watches
from paretoq_frontiers.rankings import StoredRanking
from paretoq_specs import jsontext
from paretoq_specs.errors import NotFound, quote
from paretoq_specs.times import stamp
from paretoq_stores import Stores, runs
from paretoq_tables.for_frontiers.units import typed_units


def shown(snapshot: Snapshot, more: Mapping[str, object] = {}) -> Iterator[bytes]:
    yield _with_latest(snapshot, more, summary=False)


def listed(stores: Stores, owner: str) -> Pieces:
    with stores.reading() as connection:
        snapshots = (Snapshot(connection, each, stores.ledger) for each in records.owned_by(connection, owner))
        yield from json_list(b'{"frontiers":', (_with_latest(each, {}, summary=True) for each in snapshots), b"}")


def _with_latest(snapshot: Snapshot, more: Mapping[str, object], *, summary: bool) -> bytes:
    connection = snapshot.connection
    frontier = snapshot.frontier
    kept = generations.numbers(connection, frontier)
    fields = {
        "name": frontier.name,
        **_shown_settings(snapshot),
        "candidate_count": frontier.candidate_count,
        "created_at": stamp(frontier.created_ms),
        "next_run_at": frontier.next_run_ms and stamp(frontier.next_run_ms),
        "last_run": runs.last_run(snapshot.ledger, connection, frontier),
        "changed_since_generation": frontier.changed_since_generation,
        "oldest_generation": kept.start if kept else None,
        **more,
    }
    latest = generations.latest(connection, frontier, summary=summary)
    return b'%b,"latest":%b}' % (jsontext.dumps(fields)[:-1], latest)


def _shown_settings(snapshot: Snapshot) -> Mapping[str, object]:
    settings = snapshot.frontier.settings
    if not settings.get("webhooks"):
        return settings
    disabled = snapshot.ledger.deliveries.disabled_hooks(snapshot.frontier.owner)
    hooks = [hook | {"disabled": True} if hook["id"] in disabled else hook for hook in settings["webhooks"]]
    return settings | {"webhooks": hooks}


def units(snapshot: Snapshot) -> Iterator[bytes]:
    settings = FrontierSettings(snapshot.frontier.settings)
    yield jsontext.dumps({name: typed_units(name, settings.units.get(name, "")) for name in settings.names})


def generation_page(snapshot: Snapshot, before: int | None, limit: int, summary: bool) -> Iterator[bytes]:
    """Newest first."""
    kept = generations.numbers(snapshot.connection, snapshot.frontier)
    remaining = range(kept.start, min(kept.stop, before or kept.stop))[::-1]
    page = remaining[:limit]
    cursor = cursor_of(page[-1] if len(remaining) > limit else None)
    found = generations.each_of(snapshot.connection, snapshot.frontier, page, summary=summary)
    return json_list(b'{"generations":', found, b',"next_cursor":%b}' % jsontext.dumps(cursor))


def generation(snapshot: Snapshot, number: int) -> Iterator[bytes]:
    name = quote(snapshot.frontier.name)
    kept = generations.numbers(snapshot.connection, snapshot.frontier)
    if 1 <= number < kept.start:
        raise NotFound(f"generation {number} of frontier {name} was pruned; it has {kept.start} to {kept[-1]}")
    if number not in kept:
        raise NotFound(f"frontier {name} has no generation {quote(number)}; it has {kept.stop - 1}")
    return generations.each_of(snapshot.connection, snapshot.frontier, range(number, number + 1))


def exported(snapshot: Snapshot) -> Iterator[bytes]:
    connection = snapshot.connection
    frontier = snapshot.frontier
    ranking = StoredRanking(connection, frontier)
    head = {"format": export.FORMAT, "version": export.VERSION, "name": frontier.name, "settings": frontier.settings}
    yield jsontext.dumps(head)[:-1]
    yield from batched_list(b',"candidates":', candidates.lines(connection, frontier))
    kept = generations.numbers(connection, frontier)
    yield from json_list(b',"generations":', generations.each_of(connection, frontier, kept))
    history_ends = frontier.latest_generation if ranking.size else kept.stop  # the standing has the rest
    yield from batched_list(b',"history":', history.exported(connection, frontier, history_ends))
    yield b',"carry":%b,"archive":%b' % (jsontext.dumps(frontier.carry), ranking.archive())
    baseline = watches.read(connection, frontier).baseline
    if baseline:
        yield b',"baseline":' + jsontext.dumps(baseline.model_dump())
    if not ranking.size:
        yield b',"standing":null}'
        return
    yield from batched_list(b',"standing":{"candidates":', ranking.all_lines())
    yield b',"ranks":' + jsontext.dumps(ranking.ranks)
    yield from batched_list(b',"crowding":', ranking.all_crowding(), b"}}")
