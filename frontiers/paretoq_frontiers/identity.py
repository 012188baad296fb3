"""Setting a database up, and the identity by which every role knows that it works on the same one."""

import secrets
from dataclasses import dataclass

from sqlalchemy import Connection, column, func, insert, inspect, select, table, update

from paretoq_frontiers import schema
from paretoq_frontiers.database import Database
from paretoq_specs.errors import NewerFormat, SetupError

_SET_UP_LOCK = 0x70617265746F71  # "paretoq", among PostgreSQL's advisory locks

_revision = select(table(schema.VERSION_TABLE, column("version_num"))).scalar_subquery()
_QUERY = select(schema.identity, _revision)


@dataclass(frozen=True)
class Identity:
    id: str
    is_restored: bool
    revision: str


def identity_of(database: Database) -> Identity | None:
    """None if the database has not been set up."""
    if database.path and not database.path.exists():
        return None
    with database.reading() as connection:
        return _if_set_up(connection)


def _if_set_up(connection: Connection) -> Identity | None:
    if not inspect(connection).has_table(schema.VERSION_TABLE):
        return None
    return current(connection)


def current(connection: Connection) -> Identity:
    """That of a database which has been set up."""
    identity = Identity(*connection.execute(_QUERY).one())
    if identity.revision > schema.REVISION:
        raise NewerFormat(
            f"the frontiers are stored in schema {identity.revision}, and this paretoq reads up to {schema.REVISION}; "
            "upgrade paretoq"
        )
    return identity


def set_up(database: Database) -> Identity:
    """Make the tables, or bring them to the current schema. Any number of processes may do so at once."""
    create_file(database)
    with database.writing() as connection:
        return set_up_within(connection)


def set_up_within(connection: Connection, *, is_restored: bool = False) -> Identity:
    """`is_restored` is for a database that gets its identity now."""
    from paretoq_frontiers.migrations import migrate  # Alembic is slow to import, and seldom needed

    lock_database(connection)
    found = _if_set_up(connection)
    migrate(connection)
    if found:
        return Identity(found.id, found.is_restored, schema.REVISION)
    id = secrets.token_hex(8)
    connection.execute(insert(schema.identity).values(id=id, is_restored=is_restored))
    return Identity(id, is_restored, schema.REVISION)


def create_file(database: Database) -> None:
    """SQLite's file is private from the start, since it will hold the webhooks' secrets."""
    if database.path is None or database.path.exists():
        return
    try:
        database.path.touch(mode=0o600)
    except OSError as error:
        raise SetupError(f"{database.label} cannot be made: {error.strerror}; check its folder") from None


def lock_database(connection: Connection) -> None:
    """Wait for any other process that sets this database up, or fills it. On SQLite, writing is already such a lock."""
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.pg_advisory_xact_lock(_SET_UP_LOCK)))


def mark_as_used(database: Database) -> None:
    with database.writing() as connection:
        connection.execute(update(schema.identity).values(is_restored=False))
