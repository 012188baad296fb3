"""Frontiers move from the Redis of each earlier release to the database."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import count

import pytest

from paretoq_api.frontier_views import frontier_json
from paretoq_frontiers import candidates
from paretoq_ledger.store import Store
from paretoq_specs.errors import SetupError
from paretoq_stores.starting import start
from tests.integration.by_hand import keys
from tests.integration.frontiers_by_hand import empty_redis, recompute, viewed
from tests.releases import departures
from tests.stack import ROOT
from tests.stored_formats import load_dump

FRONTIER_KEYS = {"frontier", "frontiers", "candidates", "generations", "pages", "shelf", "schedules"}


class Killed(BaseException):
    pass


@pytest.fixture(params=[1, 2], scope="module")
def fixture(request):
    return json.loads((ROOT / f"tests/stored_formats/format-{request.param}.json").read_text())


def loaded(stores, fixture):
    store = stores.ledger.store
    load_dump(store.redis, {key.replace("paretoq:", store.prefix, 1): each for key, each in fixture["keys"].items()})
    return stores


def require_moved(stores, fixture):
    [export] = fixture["answers"]["/v1/frontiers/prompts/export"]
    assert list(departures(viewed(stores, frontier_json.exported, "prompts"), export)) == []
    assert not {key.partition(":")[0] for key in keys(stores.ledger)} & FRONTIER_KEYS


@contextmanager
def killed_after(steps, monkeypatch):
    """A step is a command or a script in Redis. Every transaction of the migration has some inside it and after it."""
    taken = count()

    def mortal(method):
        def step(*arguments, **options):
            if next(taken) >= steps:
                raise Killed
            return method(*arguments, **options)

        return step

    with monkeypatch.context() as patches, suppress(Killed):
        for name in ("call", "run"):
            patches.setattr(Store, name, mortal(getattr(Store, name)))
        yield


def test_a_migration_killed_at_any_step_is_finished_by_the_next_role(new_stores, fixture, monkeypatch):
    stores = loaded(new_stores(), fixture)
    steps = 0
    has_finished = False
    while not has_finished:
        with killed_after(steps, monkeypatch):
            start(stores)
            has_finished = True
        start(stores)
        require_moved(stores, fixture)
        stores = loaded(new_stores(), fixture)
        steps += 1
    assert steps > 20


def test_a_job_that_was_queued_again_keeps_its_running_time(stores, fixture):
    store = loaded(stores, fixture).ledger.store
    jobs = [key for key in keys(stores.ledger) if key.startswith("job:")]
    job = next(key for key in jobs if store.call("HGET", key, "status") == b"queued")
    # As format 2 wrote it: it started at 1,000, had been idle for 200 before, and was queued again at 4,000.
    store.call("HSET", job, "started", 1000, "idle", 200 - 4000)
    start(stores)
    assert stores.ledger.jobs.get("local", job.removeprefix("job:")).ran_s == 2.8


def test_a_half_written_data_set_is_deleted_and_a_whole_one_stays(stores, fixture):
    store = loaded(stores, fixture).ledger.store
    whole = store.call("ZRANGE", "datasets", 0, -1)
    store.call("HSET", "dataset:local:half", "0", "1,2")
    store.call("ZADD", "datasets", 1, "local:half")
    start(stores)
    assert whole
    assert store.call("ZRANGE", "datasets", 0, -1) == whole
    assert not store.call("EXISTS", "dataset:local:half")


def test_roles_that_start_together_move_each_frontier_once(stores, fixture):
    loaded(stores, fixture)
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(start, [stores] * 4))
    require_moved(stores, fixture)


def test_without_a_database_the_role_refuses_and_redis_is_untouched(new_stores, fixture):
    stores = loaded(new_stores(database_url=""), fixture)
    before = keys(stores.ledger)
    with pytest.raises(SetupError, match=r"Redis holds frontiers \(1\).*PARETOQ_DATABASE_URL"):
        start(stores)
    assert (keys(stores.ledger), stores.ledger.store.call("GET", "format") in (b"1", b"2")) == (before, True)


def test_a_copy_that_differs_deletes_nothing(stores, fixture, monkeypatch):
    before = keys(loaded(stores, fixture).ledger)
    put = candidates.put
    monkeypatch.setattr(candidates, "put", lambda on, frontier, ids, lines: put(on, frontier, ids[1:], lines[1:]))
    with pytest.raises(SetupError, match="differs from the one in Redis in its candidates"):
        start(stores)
    assert keys(stores.ledger) == before


def test_a_redis_from_before_the_move_changes_neither_store(stores, fixture):
    start(loaded(stores, fixture))
    recompute(stores, "prompts")
    empty_redis(stores)
    before = keys(loaded(stores, fixture).ledger)
    with pytest.raises(SetupError, match="If the database is the newer"):
        start(stores)
    assert (keys(stores.ledger), stores.ledger.store.call("GET", "format") in (b"1", b"2")) == (before, True)
    empty_redis(stores)
    assert recompute(stores, "prompts")["generation"] == 4
