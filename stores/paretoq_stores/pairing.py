"""One Redis goes with one database. Redis records the database's identity, and every use of the database checks it."""

from paretoq_frontiers import identity, schema
from paretoq_frontiers.database import Database
from paretoq_frontiers.identity import Identity
from paretoq_ledger.database_record import bind
from paretoq_ledger.store import Store
from paretoq_specs.errors import WrongDatabase


class OldDatabaseInUse(WrongDatabase):
    """A restored database takes another's place only once no role works on that one."""


def pair(redis: Store, database: Database) -> str:
    """Their identity. Sets the database up if it is new, and records it in a Redis that is new or was emptied."""
    bound = bind(redis)
    found = prepared(redis, database, bound)
    if found.id != bound:
        bound = bind(redis, found.id, may_replace=found.is_restored)
    if found.id != bound and found.is_restored:
        raise OldDatabaseInUse(
            f"{database.label} was restored from a backup, and this Redis's workers or schedulers still use another; "
            "stop them all, and then start them on this one"
        )
    if found.id != bound:
        raise another_database(redis, database, "has another identity")
    if found.is_restored:
        identity.mark_as_used(database)
    return found.id


def prepared(redis: Store, database: Database, bound: str | None) -> Identity:
    """`bound` must have been read before this is called, or another role could set both up in between."""
    found = identity.identity_of(database)
    if found is None and bound:
        raise another_database(redis, database, "is empty")
    if found is None or found.revision != schema.REVISION:
        return identity.set_up(database)
    return found


def another_database(redis: Store, database: Database, fact: str) -> WrongDatabase:
    return WrongDatabase(
        f"this Redis goes with another database: {database.label} {fact}. Give every role the same "
        "PARETOQ_DATABASE_URL. To move the frontiers, or if their database is lost, `paretoq restore` a backup into a "
        f"new one. To go on without them, delete the key {redis.prefix}database in Redis; under `serve`, "
        "move the folder redis aside, with its jobs"
    )
