"""A frontier's own row: finding it, locking it, changing it and deleting it."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from sqlalchemy import Connection, Row, Select, func, select, update
from sqlalchemy import delete as delete_from

from paretoq_frontiers.rows import insert_if_absent
from paretoq_frontiers.schema import candidates, frontiers
from paretoq_specs import jsontext
from paretoq_specs.errors import NotFound, quote
from paretoq_specs.webhooks import Hook, Subscription

# What an empty frontier counts for, beside its settings. It covers the rows of its latest runs.
_FRONTIER_BYTES = 3000
# A database's pages are seldom full, so it takes this much for each byte that is counted.
_ON_DISK = 1.5


@dataclass(frozen=True)
class FrontierRecord:
    id: int
    # By this a job tells its frontier from a later one of the same name.
    uid: str
    owner: str
    name: str
    created_ms: int
    # As they are shown, so with no webhook's URL or secret.
    settings: dict[str, Any]
    webhooks: Sequence[Subscription] = ()
    # What a generation hands to the next: the pinned reference, and the source's files and tasks.
    carry: dict[str, Any] = field(default_factory=dict)
    next_run_ms: int | None = None
    # When that was worked out. If this lies ahead, the clock has since gone back.
    scheduled_ms: int | None = None
    # Each counts changes, so that a recomputation can tell whether what it read still stands.
    settings_revision: int = 0
    candidates_revision: int = 0
    # Of the stored candidates. None where the latest generation was imported, and nothing has changed since.
    changed_since_generation: bool | None = False
    candidate_count: int = 0
    latest_generation: int = 0
    stored_bytes: int = 0

    @property
    def pinned_reference(self) -> dict[str, Any] | None:
        return self.carry.get("reference")


def missing(name: str) -> NotFound:
    return NotFound(f"there is no frontier {quote(name)}")


def find(connection: Connection, owner: str, name: str, *, locked: bool = False) -> FrontierRecord | None:
    if not name.isprintable():  # no frontier has such a name, and PostgreSQL may not even take it
        return None
    query = select(frontiers).where(frontiers.c.owner == owner, frontiers.c.name == name)
    row = connection.execute(query.with_for_update() if locked else query).one_or_none()
    return _of_row(row) if row else None


def read(connection: Connection, owner: str, name: str, *, locked: bool = False) -> FrontierRecord:
    frontier = find(connection, owner, name, locked=locked)
    if frontier is None:
        raise missing(name)
    return frontier


def lock(connection: Connection, owner: str, name: str) -> FrontierRecord:
    """Nothing else changes the frontier until the transaction ends."""
    return read(connection, owner, name, locked=True)


def owned_by(connection: Connection, owner: str) -> list[FrontierRecord]:
    """In order of name."""
    found = _all(connection, select(frontiers).where(frontiers.c.owner == owner))
    return sorted(found, key=lambda frontier: frontier.name)


def due(connection: Connection, now_ms: int, most: int) -> list[FrontierRecord]:
    """Those whose schedule is due, with the owners taking turns, and each one's most overdue first."""
    due_ms = frontiers.c.next_run_ms
    turn = func.row_number().over(partition_by=frontiers.c.owner, order_by=due_ms)
    return _all(connection, select(frontiers).where(due_ms <= now_ms).order_by(turn, due_ms).limit(most))


def scheduled_after(connection: Connection, time_ms: int, most: int) -> list[FrontierRecord]:
    return _all(connection, select(frontiers).where(frontiers.c.scheduled_ms > time_ms).limit(most))


def soonest_run_ms(connection: Connection) -> int | None:
    soonest: int | None = connection.scalar(select(func.min(frontiers.c.next_run_ms)))
    return soonest


def bytes_of(connection: Connection, owner: str) -> int:
    total = connection.scalar(select(func.sum(frontiers.c.stored_bytes)).where(frontiers.c.owner == owner))
    return int(int(total or 0) * _ON_DISK)


def bytes_by_owner(connection: Connection) -> dict[str, int]:
    query = select(frontiers.c.owner, func.sum(frontiers.c.stored_bytes)).group_by(frontiers.c.owner)
    return {owner: int(int(total) * _ON_DISK) for owner, total in connection.execute(query)}


def create(
    connection: Connection, owner: str, name: str, settings: dict[str, Any], created_ms: int, uid: str | None = None
) -> FrontierRecord | None:
    """An empty frontier, locked. None if the name is taken."""
    frontier = FrontierRecord(secrets.randbits(63), uid or secrets.token_hex(12), owner, name, created_ms, settings)
    frontier = replace(frontier, stored_bytes=_FRONTIER_BYTES + _settings_bytes(frontier))
    statement = insert_if_absent(connection, frontiers).values(_as_row(frontier))
    is_new = connection.execute(statement.execution_options(preserve_rowcount=True)).rowcount == 1
    return frontier if is_new else None


def change(connection: Connection, frontier: FrontierRecord, growth: int = 0, **fields: Any) -> FrontierRecord:
    """Set these fields of a locked frontier. `growth` is the change in the bytes of its rows in other tables."""
    changed = replace(frontier, **fields)
    growth += _settings_bytes(changed) - _settings_bytes(frontier)
    changed = replace(changed, stored_bytes=frontier.stored_bytes + growth)
    row = _as_row(changed)
    values = {name: row[name] for name in (*fields, "stored_bytes")}
    connection.execute(update(frontiers).where(frontiers.c.id == frontier.id).values(values))
    return changed


def schedule(connection: Connection, frontier: FrontierRecord, next_run_ms: int | None, now_ms: int) -> FrontierRecord:
    return change(connection, frontier, next_run_ms=next_run_ms, scheduled_ms=now_ms if next_run_ms else None)


def delete(connection: Connection, frontier: FrontierRecord) -> None:
    """A locked frontier, with all that belongs to it."""
    connection.execute(delete_from(candidates).where(candidates.c.frontier_id == frontier.id))
    connection.execute(delete_from(frontiers).where(frontiers.c.id == frontier.id))


def _all(connection: Connection, query: Select[*tuple[Any, ...]]) -> list[FrontierRecord]:
    return [_of_row(row) for row in connection.execute(query)]


def _of_row(row: Row[*tuple[Any, ...]]) -> FrontierRecord:
    fields = row._asdict()
    fields["settings"] = jsontext.loads(row.settings)
    fields["carry"] = jsontext.loads(row.carry)
    fields["webhooks"] = [
        Subscription(Hook(each["url"], each["secret"], each.get("format", "")), each["events"])
        for each in jsontext.loads(row.webhooks)
    ]
    return FrontierRecord(**fields)


def _as_row(frontier: FrontierRecord) -> dict[str, Any]:
    webhooks = [vars(each.hook) | {"events": each.events} for each in frontier.webhooks]
    documents = {"settings": frontier.settings, "webhooks": webhooks, "carry": frontier.carry}
    return vars(frontier) | {name: jsontext.dumps(document) for name, document in documents.items()}


def _settings_bytes(frontier: FrontierRecord) -> int:
    row = _as_row(frontier)
    return len(row["settings"]) + len(row["webhooks"])
