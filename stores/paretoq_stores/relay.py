"""What the database has to tell Redis: events for webhooks, and how much each owner stores."""

from paretoq_frontiers import events, records
from paretoq_stores import Stores

_EVENTS_AT_ONCE = 500


def relay_events(stores: Stores) -> None:
    """An event's row goes only after Redis has its delivery, which a second relay finds there."""
    with stores.reading() as connection:
        waiting = events.waiting(connection, _EVENTS_AT_ONCE)
    if not waiting:
        return
    for event in waiting:
        stores.ledger.deliveries.add(event.id, event.owner, event.frontier, event.hook, event.type, event.facts)
    with stores.writing() as connection:
        events.forget(connection, waiting)


def relay_usage(stores: Stores) -> None:
    """Each change tells Redis by itself. This makes up for one that could not, and for a Redis that was emptied."""
    recorded = stores.ledger.database_record.frontier_bytes()
    with stores.reading() as connection:
        actual = dict.fromkeys(recorded, 0) | records.bytes_by_owner(connection)
    corrections = {owner: size for owner, size in actual.items() if size != recorded.get(owner)}
    if corrections:
        stores.ledger.database_record.set_frontier_bytes(corrections)
