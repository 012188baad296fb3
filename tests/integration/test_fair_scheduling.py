"""Whose job is claimed next. Slot time is made up, by moving a lease's last word back."""

from collections import Counter

import pytest

from paretoq_ledger.leases import Outcome
from paretoq_ledger.recomputations import Recomputation
from tests.integration.by_hand import OWNER, claim, fields, keys, new_job
from tests.integration.test_retention import clear


def turn(ledger, queues, ms=100, most=1, outcome=True):
    token, jobs = claim(ledger, queues, most=most)
    for name in ("heard", "began"):
        ledger.store.call("HINCRBY", f"lease:{token}", name, -ms)
    ledger.leases.finish(token, [(job.id, Outcome.of(b"{}")) for job in jobs if outcome])
    return jobs


def submit(ledger, owner=OWNER, **job):
    return ledger.jobs.submit(owner, new_job(**job)).id


def due(ledger):
    asked = Recomputation("f", "uid", "schedule")
    return ledger.recomputations.submit(OWNER, "due", asked, due_ms=ledger.store.now_ms() - 90_000).id


@pytest.mark.parametrize(("queues", "short"), [("short batch", True), ("long", False)])
def test_owners_share_time_and_not_jobs(ledger, queues, short):
    ledger.batches.submit("slow", [new_job(short)] * 60)
    for _ in range(20):
        turn(ledger, queues, 60_000)  # alone, which it is not to pay for later
    for _ in range(150):
        submit(ledger, "quick", short=short)
    spent, cost = Counter(), {"slow": 4000, "quick": 1000}
    for _ in range(100):
        token, [job] = claim(ledger, queues)
        ledger.store.call("HINCRBY", f"lease:{token}", "heard", -cost[job.owner])
        ledger.leases.finish(token, [(job.id, Outcome.of(b"{}"))])
        spent[job.owner] += cost[job.owner]
        assert abs(spent["slow"] - spent["quick"]) <= 5000


def test_an_owner_gains_nothing_by_sending_one_job_at_a_time(ledger):
    ledger.batches.submit("steady", [new_job(False)] * 30)
    submit(ledger, "sly", short=False)
    assert turn(ledger, "long", 55_000)[0].owner == "sly"
    submit(ledger, "sly", short=False)
    assert [turn(ledger, "long", 10_000)[0].owner for _ in range(7)] == ["steady"] * 6 + ["sly"]


def test_one_owners_batches_and_single_jobs_take_turns(ledger):
    big = ledger.batches.submit(OWNER, [new_job()] * 500).id
    turn(ledger, "short batch", most=20)
    small, single = ledger.batches.submit(OWNER, [new_job()] * 10).id, submit(ledger)
    chunks = [turn(ledger, "short batch", most=20) for _ in range(4)]
    assert [(chunk[0].id, len(chunk)) for chunk in chunks] == [
        (single, 1),
        (f"{big}-20", 20),
        (f"{small}-0", 10),
        (f"{big}-40", 20),
    ]


def test_priority_orders_an_owners_own_work_only(ledger):
    ids = {priority: submit(ledger, priority=priority) for priority in (0, -1000, 1000, 3)}
    ids[2] = ledger.batches.submit(OWNER, [new_job(priority=2)]).id + "-0"
    other = submit(ledger, "another", priority=-1000)
    order = [turn(ledger, "short batch")[0].id for _ in range(6)]
    assert other in order[:2]
    assert [id for id in order if id != other] == [ids[priority] for priority in (1000, 3, 2, 0, -1000)]
    assert clear(ledger) == set()


def test_a_low_priority_is_not_starved(ledger):
    low = [submit(ledger, priority=priority) for priority in (0, 0, -5)]
    ledger.batches.submit(OWNER, [new_job(priority=9)] * 100)
    assert not {turn(ledger, "short batch")[0].id for _ in range(20)} & set(low)
    ledger.store.call("HINCRBY", "notes:short:local", "since", -10_000)
    assert [turn(ledger, "short batch")[0].id for _ in range(30)][9::10] == [low[0], low[2], low[1]]


def test_a_due_recomputation_goes_first_and_lags_until_it_starts(ledger):
    ledger.batches.submit("another", [new_job(False, priority=1000)] * 5)
    submit(ledger, short=False), submit(ledger, short=False)
    while turn(ledger, "long", 3_600_000)[0].owner != OWNER:
        pass
    id = due(ledger)
    assert ledger.health.overview().schedule_lag_s >= 90
    assert [job.id for job in claim(ledger, "long")[1]] == [id]
    assert ledger.health.overview().schedule_lag_s == 0


def test_a_queued_job_says_what_it_waits_for(ledger):
    ids = [submit(ledger) for _ in range(3)]
    assert fields(ledger, ids[2])["waiting_for"] == "worker"
    ledger.health.announce("workers", {"id": "w", "queues": ["short"], "slots": 1, "threads": 1}, 60)
    claim(ledger)
    shown = [(fields(ledger, id)["waiting_for"], fields(ledger, id)["ahead"]) for id in ids]
    assert shown == [(None, None), ("slot", 0), ("earlier_jobs", 1)]


def test_an_express_slot_tries_each_job_and_soon_gives_up_on_a_lane_of_long_ones(ledger):
    long = [submit(ledger, short=False) for _ in range(6)]
    token, [job] = claim(ledger, "express")
    assert (job.id, ledger.leases.renew(token, job.id, None)) == (long[0], "wanted")
    ledger.leases.finish(token, [])
    small = submit(ledger, short=False)
    assert turn(ledger, "express")[0].id == small
    tried = [turn(ledger, "express", 2000, outcome=False)[0].id for _ in range(2)]
    again = {turn(ledger, "express", 15_000, outcome=False)[0].id for _ in range(3)}
    assert (tried, again, claim(ledger, "express")[1]) == ([long[5], long[4]], {long[0], *tried}, [])
    assert [fields(ledger, id)["attempts"] for id in long] == [0] * 6
    assert [turn(ledger, "long")[0].id for _ in range(6)] == long
    assert clear(ledger) == set()
    assert not keys(ledger) & {"retry", "spent:long"}
