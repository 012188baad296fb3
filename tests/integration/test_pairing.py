"""One Redis goes with one database."""

import pytest
from sqlalchemy import text

from paretoq_frontiers import identity
from paretoq_frontiers.database import Database
from paretoq_specs.errors import NewerFormat, NoDatabase, SetupError, WrongDatabase
from paretoq_stores.starting import start
from tests.integration.frontiers_by_hand import empty_redis, put, record_of

CRITERIA = [{"name": "cost", "direction": "minimize"}]


def test_a_role_on_another_database_is_refused_and_writes_nothing(new_stores):
    first = new_stores()
    start(first)
    stray = new_stores(key_prefix=first.ledger.store.prefix.removesuffix(":"))
    with pytest.raises(WrongDatabase, match="is empty"):
        start(stray)
    assert identity.identity_of(stray.database) is None
    identity.set_up(stray.database)
    for use in (start, lambda stores: put(stores, "f", criteria=CRITERIA)):
        with pytest.raises(WrongDatabase, match="has another identity"):
            use(stray)


def test_a_running_role_notices_that_an_emptied_redis_has_taken_another_database(new_stores):
    first = new_stores()
    put(first, "f", criteria=CRITERIA)
    empty_redis(first)
    start(new_stores(key_prefix=first.ledger.store.prefix.removesuffix(":")))
    with pytest.raises(WrongDatabase):
        record_of(first, "f")


def test_beside_a_database_only_roles_that_run_no_frontier_may_lack_it(new_stores):
    whole = new_stores()
    bare = new_stores(key_prefix=whole.ledger.store.prefix.removesuffix(":"), database_url="")
    start(bare, runs_frontiers=True)
    start(whole)
    start(bare)
    with pytest.raises(NoDatabase, match="PARETOQ_DATABASE_URL"):
        record_of(bare, "f")
    with pytest.raises(SetupError, match="PARETOQ_DATABASE_URL"):
        start(bare, runs_frontiers=True)


def test_a_newer_schema_is_refused_at_the_start_and_while_running(stores):
    put(stores, "f", criteria=CRITERIA)
    with stores.writing() as connection:
        connection.execute(text("UPDATE paretoq_version SET version_num = '9999'"))
    for use in (start, lambda stores: record_of(stores, "f")):
        with pytest.raises(NewerFormat, match="upgrade paretoq"):
            use(stores)


def test_sqlite_logs_ahead_syncs_every_commit_and_is_private(tmp_path):
    database = Database.in_file(tmp_path / "what? 100% é.sqlite3")
    identity.set_up(database)
    with database.reading() as connection:
        pragmas = [connection.scalar(text(f"PRAGMA {name}")) for name in ("journal_mode", "synchronous")]
    assert pragmas == ["wal", 2]
    assert {path.stat().st_mode & 0o777 for path in tmp_path.glob("what? 100% é.*")} == {0o600}


@pytest.mark.parametrize("url", ["secret", "mysql://a:secret@host/b", "sqlite://", "sqlite://secret/file"])
def test_a_url_that_cannot_serve_is_refused_without_being_repeated(url):
    with pytest.raises(SetupError, match="PARETOQ_DATABASE_URL") as refusal:
        Database(url)
    assert "secret" not in str(refusal.value)
