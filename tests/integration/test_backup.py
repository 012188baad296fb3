import gzip

import pytest

from paretoq_api.frontier_views import frontier_json
from paretoq_frontiers import backup, identity
from paretoq_specs.errors import Conflict, InvalidInput, WrongDatabase
from paretoq_stores.starting import start
from tests.integration.frontiers_by_hand import add, put, recompute, record_of, viewed
from tests.receiver import SECRET

CRITERIA = [{"name": "cost", "direction": "minimize"}]
OWNERS = ("local", "other team")
HOOK = {"url": "http://127.0.0.1:9/private-path", "secret": SECRET}


@pytest.fixture
def file(stores, tmp_path):
    for owner in OWNERS:
        put(stores, "f", owner, criteria=CRITERIA, webhooks=[HOOK], schedule={"cron": "@daily"}, confidence=0.9)
        for night in range(2):
            cases = {"ids": ["q1", "q2"], "results": {"cost": [1, night]}}
            add(stores, "f", [{"id": f"{owner}\0{night}", "cases": cases}], owner)
            recompute(stores, "f", owner)
    assert backup.back_up(stores.database, tmp_path / "backup") == backup.Totals(2, 2, 4)
    return tmp_path / "backup"


def everything(stores):
    views = [
        viewed(stores, view, "f", owner=owner)
        for view in (frontier_json.shown, frontier_json.exported)
        for owner in OWNERS
    ]
    return views, [record_of(stores, "f", owner) for owner in OWNERS]


@pytest.mark.parametrize("target_kind", ["sqlite", "postgresql"])
def test_a_backup_restores_whole_into_either_kind(stores, file, new_stores, new_database_url, target_kind):
    target = new_stores(database_url=new_database_url(target_kind))
    assert backup.restore(target.database, file) == backup.Totals(2, 2, 4)
    assert everything(target) == everything(stores)
    assert record_of(target, "f").webhooks[0].hook.secret == SECRET
    assert recompute(target, "f")["generation"] == 3
    assert file.stat().st_mode & 0o777 == 0o600


def test_a_restored_database_takes_the_place_of_one_that_was_lost(stores, file, new_stores):
    successor = new_stores(key_prefix=stores.ledger.store.prefix.removesuffix(":"))
    backup.restore(successor.database, file)
    start(successor)
    assert recompute(successor, "f")["generation"] == 3


def test_a_restored_database_takes_anothers_place_only_once(stores, file, new_stores):
    prefix = stores.ledger.store.prefix.removesuffix(":")
    first, second = (new_stores(key_prefix=prefix) for _ in range(2))
    for successor in (first, second):
        backup.restore(successor.database, file)
        start(successor)
    with pytest.raises(WrongDatabase, match="has another identity"):
        start(first)


def test_a_restore_over_frontiers_changes_nothing(stores, file):
    recompute(stores, "f")
    before = everything(stores)
    with pytest.raises(Conflict, match="not empty"):
        backup.restore(stores.database, file)
    assert everything(stores) == before


def test_a_damaged_backup_restores_nothing(file, new_stores):
    whole = file.read_bytes()
    middle = len(whole) // 2
    overwritten = whole[:middle] + bytes(range(100)) + whole[middle + 100 :]
    wrong_checksum = whole[:-8] + bytes([whole[-8] ^ 1]) + whole[-7:]
    others = (b"", b'{"format": "paretoq-frontier"}', gzip.compress(b"x"))
    target = new_stores()
    for damaged in (whole[:-1], whole[:middle], overwritten, wrong_checksum, *others):
        file.write_bytes(damaged)
        with pytest.raises(InvalidInput, match="not a whole backup"):
            backup.restore(target.database, file)
    assert identity.identity_of(target.database) is None


def test_a_backup_replaces_an_earlier_one_and_no_other_file(stores, file, tmp_path, new_stores):
    successor = new_stores()
    start(successor)
    with pytest.raises(InvalidInput, match="backup of another database"):
        backup.back_up(successor.database, file)
    recompute(stores, "f")
    assert backup.back_up(stores.database, file).generations == 5
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(InvalidInput, match="is no backup"):
        backup.back_up(stores.database, tmp_path / "notes")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["backup", "notes"]
    assert (tmp_path / "notes").read_text() == "mine"
