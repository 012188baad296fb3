import itertools

import pytest

from tests.stack import Stack

_prefixes = itertools.count()


@pytest.fixture(scope="session")
def bare_redis():
    with Stack() as stack:
        yield stack.start("redis")


@pytest.fixture(scope="session")
def new_ledger(bare_redis):
    """Each ledger has keys of its own, and no worker or scheduler touches them."""
    return lambda **settings: bare_redis.ledger(**{"key_prefix": f"test{next(_prefixes)}", **settings})


@pytest.fixture
def ledger(new_ledger):
    return new_ledger()
