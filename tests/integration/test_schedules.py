"""The scheduler's chore, on an injected clock."""

from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from unittest import mock

import pytest

from paretoq_api.frontier_views import frontier_json
from paretoq_specs.models import RECOMPUTE_TOOL, STATUSES
from paretoq_specs.times import milliseconds_of, stamp
from paretoq_worker.chores import schedules
from tests.integration.by_hand import OWNER
from tests.integration.frontiers_by_hand import (
    put,
    record_of,
    viewed,
    work,
)

CRITERIA = [{"name": "cost", "direction": "minimize"}]


def at(text):
    return milliseconds_of(datetime.fromisoformat(text))


def schedule(stores, now, cron="0 2 * * *", timezone="UTC", **settings):
    with mock.patch.object(stores.ledger.store, "now_ms", lambda: at(now)):
        put(stores, "f", criteria=CRITERIA, schedule={"cron": cron, "timezone": timezone}, **settings)


def job_count(stores):
    return len(stores.ledger.jobs.page(OWNER, STATUSES, [RECOMPUTE_TOOL], None, 100)[0])


def firings(stores, start, end):
    fired = []
    for now in range(at(start), at(end), 15 * 60_000):
        schedules.run(stores, now)
        fired += [stamp(now)[:16] for _ in work(stores)]
    return fired


def test_a_time_that_spring_skips_runs_just_after_the_change(stores):
    schedule(stores, "2027-03-27T12:00Z", "30 2 * * *", "Europe/Berlin")
    assert firings(stores, "2027-03-27T12:00Z", "2027-03-29T12:00Z") == ["2027-03-28T01:00", "2027-03-29T00:30"]


def test_a_time_that_autumn_repeats_runs_once(stores):
    schedule(stores, "2027-10-30T12:00Z", "30 2 * * *", "Europe/Berlin")
    assert firings(stores, "2027-10-30T12:00Z", "2027-11-01T12:00Z") == ["2027-10-31T00:30", "2027-11-01T01:30"]


@pytest.mark.parametrize(
    ("cron", "day", "times"),
    [
        ("*/30 2 * * *", "2027-03-28", ["01:00"]),
        ("0 */2 * * *", "2027-03-28", ["01:00", "02:00"]),
        ("*/30 2 * * *", "2027-10-31", ["00:00", "00:30"]),
        ("0 * * * *", "2027-10-31", ["00:00", "01:00", "02:00"]),
    ],
)
def test_wildcards_follow_the_clock_unless_every_hour_is_due(stores, cron, day, times):
    schedule(stores, f"{day}T00:45+01:00", cron, "Europe/Berlin")
    assert firings(stores, f"{day}T00:00Z", f"{day}T02:30Z") == [f"{day}T{time}" for time in times]


def test_a_catch_up_inside_the_repeated_hour_runs_once(stores):
    schedule(stores, "2027-10-30T12:00Z", "30 2 * * *", "Europe/Berlin")
    assert firings(stores, "2027-10-31T01:15Z", "2027-10-31T12:00Z") == ["2027-10-31T01:15"]


def test_three_missed_nights_make_one_run(stores):
    schedule(stores, "2027-01-01T12:00Z")
    assert firings(stores, "2027-01-04T09:00Z", "2027-01-04T12:00Z") == ["2027-01-04T09:00"]
    frontier = viewed(stores, frontier_json.shown, "f")
    assert frontier["next_run_at"] == "2027-01-05T02:00:00.000Z"
    assert (frontier["latest"]["generation"], frontier["latest"]["trigger"]) == (1, "schedule")


def test_a_due_time_that_finds_the_last_run_unfinished_makes_no_second(stores):
    schedule(stores, "2027-01-01T12:00Z")
    for now in ("2027-01-02T02:00Z", "2027-01-03T02:00Z"):
        schedules.run(stores, at(now))
    assert job_count(stores) == 1
    work(stores)
    assert firings(stores, "2027-01-03T02:15Z", "2027-01-04T03:00Z") == ["2027-01-04T02:00"]


def test_of_many_schedulers_that_see_one_due_time_one_fires(stores):
    schedule(stores, "2027-01-01T12:00Z")
    with ThreadPoolExecutor(6) as threads:
        for night in range(2, 12):
            list(threads.map(schedules.run, [stores] * 6, [at(f"2027-01-{night:02}T02:00Z")] * 6))
            assert len(work(stores) + work(stores)) == 1
    assert job_count(stores) == record_of(stores, "f").latest_generation == 10


def test_changing_other_settings_keeps_a_due_run_and_dropping_the_schedule_ends_it(stores):
    schedule(stores, "2027-01-01T12:00Z")
    schedule(stores, "2027-01-02T02:01Z", max_size=5)
    assert record_of(stores, "f").next_run_ms == at("2027-01-02T02:00Z")
    put(stores, "f", criteria=CRITERIA)
    assert firings(stores, "2030-01-01T00:00Z", "2030-01-01T03:00Z") == []
