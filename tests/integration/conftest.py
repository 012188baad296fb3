import itertools

import pytest

from tests.stack import Stack

_prefixes = itertools.count()


@pytest.fixture(scope="session")
def bare_redis():
    with Stack(redis_options=["--appendfsync", "no"]) as stack:
        yield stack.start("redis")


@pytest.fixture(scope="session")
def new_ledger(bare_redis):
    """Each ledger has keys of its own, and no worker or scheduler touches them."""
    return lambda **settings: bare_redis.ledger(**{"key_prefix": f"test{next(_prefixes)}", **settings})


@pytest.fixture
def ledger(new_ledger):
    return new_ledger()


@pytest.fixture
def new_stores(bare_redis, new_database_url, database_kind):
    """Each has keys and a database of its own, unless it is given those of another."""
    made = []

    def new(**settings):
        own = {"key_prefix": f"test{next(_prefixes)}", "database_url": new_database_url(database_kind)}
        if len(made) > 8:  # a long test would use up PostgreSQL's connections
            close(made.pop(0))
        made.append(bare_redis.stores(**own | settings))
        return made[-1]

    def close(stores):
        if stores.database:
            stores.database.close()

    yield new
    for stores in made:
        close(stores)


@pytest.fixture
def stores(new_stores):
    return new_stores()
