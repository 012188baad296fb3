"""What every role does first."""

import time

from paretoq_frontiers.database import Database
from paretoq_ledger.store import Store
from paretoq_specs.errors import NewerFormat, SetupError, StoreUnavailable, WrongDatabase
from paretoq_stores import Stores
from paretoq_stores.migration import upgrade
from paretoq_stores.pairing import OldDatabaseInUse, pair

# A worker or scheduler that was killed counts as running for five seconds more.
_STOPPED_ROLES_LINGER_S = 7


def start(stores: Stores, *, runs_frontiers: bool = False) -> list[str]:
    """The role's warnings. It may start before Redis or the database does, but never on ones that it must not use.

    A role that `runs_frontiers`, as a scheduler or a long worker does, needs the database if the service has one.
    """
    try:
        stores.ledger.health.require_lasting()
        upgrade(stores)
        if stores.database:
            _pair_patiently(stores.ledger.store, stores.database)
        elif stores.ledger.database_record.identity() and runs_frontiers:
            raise SetupError(
                "this Redis goes with a database of frontiers, which this role would leave undone; "
                "set PARETOQ_DATABASE_URL as for the other roles"
            )
        return [each.message for each in stores.ledger.health.server().findings() if each.level != "ok"]
    except (NewerFormat, WrongDatabase):
        raise
    except StoreUnavailable as error:
        return [f"{error}; waiting for it"]
    finally:
        if stores.database:
            stores.database.close()  # a worker forks next


def _pair_patiently(redis: Store, database: Database) -> None:
    deadline = time.monotonic() + _STOPPED_ROLES_LINGER_S
    while True:
        try:
            pair(redis, database)
        except OldDatabaseInUse:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.25)
        else:
            return
