"""Messages for a frontier's webhooks. Each is written in the transaction that gives rise to it."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, delete, insert, select

from paretoq_frontiers.records import FrontierRecord
from paretoq_frontiers.schema import events
from paretoq_specs import jsontext
from paretoq_specs.webhooks import Hook


@dataclass(frozen=True)
class Event:
    """`id` becomes that of its delivery, and `facts` are what the delivery's body is made of."""

    id: str
    owner: str
    frontier: str
    type: str
    hook: Hook
    facts: Mapping[str, str]


def announce(
    connection: Connection, frontier: FrontierRecord, type: str, facts: Mapping[str, str], now_ms: int
) -> None:
    """One event for each webhook that asked for this type."""
    for subscription in frontier.webhooks:
        if type in subscription.events:
            statement = insert(events).values(
                id=f"msg_{secrets.token_hex(12)}",
                created_ms=now_ms,
                owner=frontier.owner,
                frontier=frontier.name,
                type=type,
                hook=subscription.hook.stored,
                facts=jsontext.dumps(facts),
            )
            connection.execute(statement)


def waiting(connection: Connection, most: int) -> list[Event]:
    """Oldest first."""
    query = select(events).order_by(events.c.created_ms, events.c.type).limit(most)
    return [
        Event(row.id, row.owner, row.frontier, row.type, Hook.of(row.hook), jsontext.loads(row.facts))
        for row in connection.execute(query)
    ]


def forget(connection: Connection, relayed: Sequence[Event]) -> None:
    connection.execute(delete(events).where(events.c.id.in_([event.id for event in relayed])))
