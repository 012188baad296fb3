"""A run crosses from the database to Redis and back. Each crossing is cut here, and then repeated."""

import pytest

from paretoq_api.frontier_views import frontier_json
from paretoq_api.operations import frontiers
from paretoq_engine.solvers.context import SolverContext
from paretoq_frontiers import events
from paretoq_specs import jsontext
from paretoq_stores import runs, schedules
from paretoq_stores.relay import relay_events
from paretoq_worker.execution import execute
from paretoq_worker.handlers import recomputation
from tests.integration.by_hand import OWNER, claim, expire, fields
from tests.integration.frontiers_by_hand import add, empty_redis, patch, put, recompute, set_due, viewed, work

CRITERIA = [{"name": "cost", "direction": "minimize"}]
HOOK = {"url": "http://127.0.0.1:9/never-sent"}


@pytest.fixture(autouse=True)
def frontier(stores):
    put(stores, "f", criteria=CRITERIA, webhooks=[HOOK], schedule={"cron": "0 2 * * *"})
    add(stores, "f", [{"id": "old", "values": {"cost": 2}}])


def generations(stores):
    return viewed(stores, frontier_json.exported, "f")["generations"]


def deliveries(stores):
    return stores.ledger.store.redis.keys(f"{stores.ledger.store.prefix}delivery:*")


def interrupt_solving(monkeypatch, meanwhile):
    """`meanwhile` happens once, after the next recomputation has read its snapshot."""
    solve = recomputation.next_generation

    def interrupted(*arguments):
        monkeypatch.setattr(recomputation, "next_generation", solve)
        meanwhile()
        return solve(*arguments)

    monkeypatch.setattr(recomputation, "next_generation", interrupted)


def test_an_attempt_that_dies_after_its_commit_leaves_its_generation_to_the_next(stores):
    job = runs.start_now(stores, OWNER, "f")
    token, [claimed] = claim(stores.ledger, "long")
    execute(claimed, stores, SolverContext())
    expire(stores.ledger, token)
    add(stores, "f", [{"id": "new", "values": {"cost": 1}}])
    assert work(stores) == [job.id]
    assert [jsontext.loads(stores.ledger.jobs.get(OWNER, job.id).result)] == generations(stores)
    assert len(deliveries(stores)) == 1


def test_an_older_snapshot_never_lands_after_a_newer_one(stores, monkeypatch):
    def overtake():
        add(stores, "f", [{"id": "new", "values": {"cost": 1}}])
        recompute(stores, "f")

    interrupt_solving(monkeypatch, overtake)
    recompute(stores, "f")
    assert [[each["id"] for each in generation["solutions"]] for generation in generations(stores)] == [["new"]] * 2


def test_settings_that_change_during_a_run_are_those_of_its_generation(stores, monkeypatch):
    interrupt_solving(monkeypatch, lambda: patch(stores, "f", reference={"cost": 10}))
    assert recompute(stores, "f")["hypervolume"] == 8


def test_a_job_for_a_deleted_frontier_leaves_its_namesake_alone(stores, monkeypatch):
    def replace():
        frontiers.delete(stores, OWNER, "f")
        put(stores, "f", criteria=CRITERIA)

    interrupt_solving(monkeypatch, replace)
    monkeypatch.setattr(stores.ledger.jobs, "cancel", lambda *_: None)  # which is only a courtesy
    job = runs.start_now(stores, OWNER, "f")
    work(stores)
    shown = viewed(stores, frontier_json.shown, "f")
    assert (fields(stores.ledger, job.id)["status"], shown["latest"], shown["last_run"]) == ("failed", None, None)


def test_a_run_is_not_recorded_for_a_namesake_made_while_it_was_submitted(stores, monkeypatch):
    submit = stores.ledger.recomputations.submit

    def replace_and_submit(*arguments, **options):
        frontiers.delete(stores, OWNER, "f")
        put(stores, "f", criteria=CRITERIA)
        return submit(*arguments, **options)

    monkeypatch.setattr(stores.ledger.recomputations, "submit", replace_and_submit)
    runs.start_now(stores, OWNER, "f")
    assert viewed(stores, frontier_json.shown, "f")["last_run"] is None


def test_a_run_whose_job_was_lost_with_redis_gets_it_again(stores):
    now_ms = stores.ledger.store.now_ms()
    set_due(stores, "f", now_ms)
    schedules.start_due(stores, now_ms)
    runs.reconcile(stores)
    id = viewed(stores, frontier_json.shown, "f")["last_run"]["job_id"]
    empty_redis(stores)
    for _ in range(2):
        runs.reconcile(stores)
    assert (work(stores), work(stores)) == ([id], [])
    assert [each["trigger"] for each in generations(stores)] == ["schedule"]


def test_an_event_waits_in_the_database_and_is_relayed_once(stores, monkeypatch):
    with monkeypatch.context() as cut:
        cut.setattr(recomputation, "relay_events", lambda _: None)
        recompute(stores, "f")
        empty_redis(stores)
        cut.setattr(events, "forget", lambda *_: None)
        relay_events(stores)
    relay_events(stores)
    with stores.reading() as connection:
        assert (len(deliveries(stores)), events.waiting(connection, 10)) == (1, [])
