"""Where Redis and the frontiers' database meet.

No transaction spans both. So a change that concerns both commits in one, and is safe to repeat in the other.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from sqlalchemy import Connection

from paretoq_frontiers import identity, records
from paretoq_frontiers.database import Database
from paretoq_ledger import Ledger
from paretoq_ledger.admission import over_quota
from paretoq_runtime.settings import Settings
from paretoq_specs.errors import NoDatabase, QueueFull, StoreUnavailable
from paretoq_stores import pairing


class ResultOverQuota(Exception):
    def __init__(self, needed_bytes: int) -> None:
        self.needed_bytes = needed_bytes


class Stores:
    """Safe to share between threads. `database` is None where the settings name none."""

    def __init__(self, settings: Settings, timeout_s: float = 10) -> None:
        self.ledger = Ledger(settings, timeout_s)
        url = settings.database_url
        self.database = Database(url.get_secret_value()) if url else None
        self._paired_id: str | None = None

    def require_database(self) -> Database:
        if self.database is None:
            raise NoDatabase(
                "frontiers need a database, and this role has none; set PARETOQ_DATABASE_URL for every role"
            )
        return self.database

    def reading(self) -> AbstractContextManager[Connection]:
        return self._in_paired_database(Database.reading)

    def writing(self) -> AbstractContextManager[Connection]:
        return self._in_paired_database(Database.writing)

    @contextmanager
    def _in_paired_database(
        self, begin: Callable[[Database], AbstractContextManager[Connection]]
    ) -> Iterator[Connection]:
        """Redis may have been emptied, and the database replaced, since the last transaction. So both are asked."""
        database = self.require_database()
        paired_id = self._paired_id
        if paired_id is None or self.ledger.database_record.identity() != paired_id:
            paired_id = self._paired_id = pairing.pair(self.ledger.store, database)
        with begin(database) as connection:
            if identity.current(connection).id != paired_id:
                self._paired_id = None
                raise StoreUnavailable(f"{database.label} has just been replaced by another")
            yield connection

    @contextmanager
    def changing(self, owner: str, *, for_result: bool = False) -> Iterator[Connection]:
        """A transaction on one owner's frontiers. It is undone if it grows them past the owner's quota."""
        allowance = self.ledger.database_record.allowance(owner, for_result=for_result)
        with self.writing() as connection:
            before = records.bytes_of(connection, owner)
            yield connection
            after = records.bytes_of(connection, owner)
            growth = after - before
            if allowance.quota and growth > 0 and allowance.used + after > allowance.quota:
                if for_result:
                    raise ResultOverQuota(growth)
                raise over_quota(allowance.quota, allowance.used + before, growth)
        with suppress(StoreUnavailable, QueueFull):  # a scheduler tells it later
            self.ledger.database_record.set_frontier_bytes({owner: after})
