"""The connection to SQLite or PostgreSQL, its two kinds of transaction, and its errors in our words."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, create_engine, exc, make_url

from paretoq_specs.errors import SetupError, StoreUnavailable, WrongDatabase, printable

# How long a change waits for another to the same frontier. On SQLite it waits for any other.
_LOCK_WAIT_S = 60

# Each long listing has an index in its order. Until it has statistics, PostgreSQL would sort the rows all the same.
_BEGIN_READING = {
    "sqlite": "BEGIN",
    "postgresql": """
        SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY;
        SET LOCAL enable_sort = off;
        SET LOCAL jit = off
    """,
}
_BEGIN_WRITING = {
    "sqlite": "BEGIN IMMEDIATE",
    "postgresql": f"""
        SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
        SET LOCAL lock_timeout = '{_LOCK_WAIT_S}s';
        SET LOCAL idle_in_transaction_session_timeout = '10min'
    """,
}
_SQLITE_PRAGMAS = (
    "journal_mode = WAL",
    "synchronous = FULL",
    "fullfsync = ON",
    "foreign_keys = ON",
    f"journal_size_limit = {64 << 20}",
)
# The URL's own parameters go before these.
_POSTGRESQL_DEFAULTS = {
    "connect_timeout": "3",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "keepalives_count": "3",
    "client_encoding": "utf8",
    "application_name": "paretoq",
}
_FORMS = "write sqlite:////path/to/frontiers.sqlite3, or postgresql://user:password@host/database"


class Database:
    """Safe to share between threads. `path` is SQLite's file, and None for PostgreSQL."""

    def __init__(self, url: str) -> None:
        parsed = _parsed(url)
        self.path: Path | None = None
        if parsed.get_backend_name() == "sqlite":
            self.path = Path(parsed.database or "").absolute()
            self.label = f"the database {printable(str(self.path))}"
            self._engine = _sqlite_engine(self.path)
        else:
            place = URL.create("postgresql", host=parsed.host, port=parsed.port, database=parsed.database)
            self.label = f"the database {place}"
            self._engine = _postgresql_engine(parsed)

    @classmethod
    def in_file(cls, path: Path) -> "Database":
        return cls(str(URL.create("sqlite", database=str(path))))

    def reading(self) -> AbstractContextManager[Connection]:
        """Every query sees the same instant, and no change waits for it."""
        return self._transaction(_BEGIN_READING)

    def writing(self) -> AbstractContextManager[Connection]:
        """All or nothing. Whatever changes a frontier first takes it with `records.lock`."""
        return self._transaction(_BEGIN_WRITING)

    def close(self) -> None:
        """Drop the idle connections, as a process must before it forks. The next transaction makes a new one."""
        self._engine.dispose()

    @contextmanager
    def _transaction(self, begin: dict[str, str]) -> Iterator[Connection]:
        driver = self._engine.dialect.loaded_dbapi
        try:
            with self._engine.begin() as connection:
                connection.exec_driver_sql(begin[connection.dialect.name])
                yield connection
        except (exc.IntegrityError, exc.DataError, driver.IntegrityError, driver.DataError):
            raise  # a fault of ours, which no retry mends
        except exc.DBAPIError as error:
            raise self._translated(error.orig or error) from None
        except driver.Error as error:
            raise self._translated(error) from None

    def _translated(self, error: BaseException) -> StoreUnavailable:
        cause = printable(str(error).partition("\n")[0][:300])  # further lines may quote a row
        if type(error) is sqlite3.DatabaseError:
            return WrongDatabase(
                f"{self.label} is damaged: {cause}. Move it aside with its -wal and -shm files, "
                "and bring a backup back with `paretoq restore FILE` and its --data-dir or --database-url"
            )
        return StoreUnavailable(f"{self.label} is unavailable: {cause}")


def _parsed(url: str) -> URL:
    """No message repeats the URL, which may hold a password."""
    try:
        parsed = make_url(url)
    except (exc.ArgumentError, ValueError):
        raise SetupError(f"PARETOQ_DATABASE_URL is not a URL; {_FORMS}") from None
    if parsed.drivername in ("postgres", "postgresql", "postgresql+psycopg"):
        return parsed.set(drivername="postgresql+psycopg")
    if parsed.drivername != "sqlite":
        raise SetupError(f"PARETOQ_DATABASE_URL names neither SQLite nor PostgreSQL; {_FORMS}")
    if parsed.host or parsed.query or parsed.database in (None, "", ":memory:"):
        raise SetupError(f"PARETOQ_DATABASE_URL must name a file for SQLite, and nothing else; {_FORMS}")
    return parsed


def _sqlite_engine(path: Path) -> Engine:
    def connect() -> sqlite3.Connection:
        existing_file = f"{path.as_uri()}?mode=rw"
        connection = sqlite3.connect(
            existing_file, uri=True, timeout=_LOCK_WAIT_S, isolation_level=None, check_same_thread=False
        )
        for pragma in _SQLITE_PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")
        return connection

    url = URL.create("sqlite", database=str(path))
    return create_engine(url, creator=connect, max_overflow=-1, hide_parameters=True)


def _postgresql_engine(url: URL) -> Engine:
    return create_engine(
        url.set(query={**_POSTGRESQL_DEFAULTS, **url.query}),
        connect_args={"prepare_threshold": None},  # a plan that suits a small frontier would be kept for a large one
        max_overflow=-1,
        pool_pre_ping=True,
        hide_parameters=True,
    )
