"""Following one candidate, changing some settings, and pruning."""

import json
import shlex
import uuid

import pytest

from paretoq import InvalidInput, NotFound
from tests import command_line
from tests.receiver import SECRET

CRITERIA = [{"name": "score", "direction": "maximize"}, {"name": "cost", "direction": "minimize"}]
HOOK = {"url": "http://127.0.0.1:9/never-sent", "secret": SECRET, "events": ["frontier.failed"]}
SCHEDULE = {"cron": "0 2 29 2 *", "timezone": "Asia/Tokyo"}


@pytest.fixture
def service(either_service):
    return either_service


@pytest.fixture
def frontiers(service):
    return service.client.frontiers


@pytest.fixture
def name(service, frontiers):
    """Three nights, in which `a/history` falls behind `a`."""
    name = uuid.uuid4().hex
    frontiers.put(name, CRITERIA, webhooks=[HOOK], schedule=SCHEDULE, shipped="a", weights={"score": 3, "cost": 1})
    frontiers.add(name, [{"id": "a", "values": {"score": "2/3", "cost": 1}}])
    for score in (0.9, 0.7, 0.5):
        frontiers.add(name, [{"id": "a/history", "values": {"score": score, "cost": 2}}])
        service.client.wait(frontiers.recompute(name))
    return name


@pytest.fixture
def run(service, name):
    def run(command, flags=""):
        return command_line.run("frontier", command, name, *shlex.split(flags), "--url", service.url)

    return run


def test_a_candidates_history_is_paged_and_outlasts_it(service, frontiers, name, run):
    frontiers.remove(name, "a/history")
    entries = list(frontiers.history(name, "a/history"))
    assert [(each.generation, each.values["score"], each.rank) for each in entries] == [
        (1, 0.9, 1),
        (2, 0.7, 1),
        (3, 0.5, 2),
    ]
    assert entries[0].created_at == frontiers.generation(name, 1).created_at
    path = f"/v1/frontiers/{name}/candidates/a/history"
    first = service.http.get(path, params={"limit": 2}).json()
    rest = service.http.get(path, params={"cursor": first["next_cursor"]}).json()
    assert ([each["generation"] for each in first["history"] + rest["history"]], rest["next_cursor"]) == (
        [1, 2, 3],
        None,
    )
    printed = json.loads(run("history", "a --json").stdout)["history"]
    assert [each["values"] for each in printed] == [{"score": "2/3", "cost": 1}] * 3
    assert run("history", "a --limit 1").stdout.split()[-3:] == ["0.666667", "1", "1"]
    with pytest.raises(NotFound):
        list(frontiers.history(name, "never there"))


def test_an_id_that_ends_in_history_is_still_a_candidate(service, frontiers, name):
    assert service.http.delete(f"/v1/frontiers/{name}/candidates/a/history").status_code == 405
    assert frontiers.candidate(name, "a/history").dominated_by == ["a"]


def test_only_the_settings_that_are_named_change(service, frontiers, name, run):
    def shown():
        return frontiers.get(name).model_dump(mode="json")

    expected = shown() | {"max_size": 7, "weights": {"score": 3, "cost": 2}}
    frontiers.update(name, max_size=7, weights={"cost": 2})
    assert shown() == expected
    assert run("set", "--archive-size 9").returncode == 0
    assert run("create", f"--min cost --max score --max-size 8 --webhook {HOOK['url']} --replace").returncode == 0
    assert shown() == expected | {"archive_size": 9, "max_size": 8}
    assert run("set", "--cron @yearly --unset shipped").returncode == 0
    assert (shown()["schedule"], shown().get("shipped")) == (SCHEDULE | {"cron": "@yearly"}, None)
    assert shown()["next_run_at"] != expected["next_run_at"]
    with service.stores().reading() as connection:
        assert (
            SECRET.encode()
            in connection.exec_driver_sql(f"SELECT webhooks FROM frontiers WHERE name = '{name}'").scalar()
        )


def test_a_bad_change_names_its_place_and_changes_nothing(frontiers, name):
    before = frontiers.get(name)
    bad_changes = {
        "/max_sise": {"max_sise": None},
        "/max_size": {"max_size": 0},
        "/shipped": {"shipped": "nobody"},
        "/schedule/cron": {"schedule": {"cron": "never"}},
    }
    for pointer, change in bad_changes.items():
        with pytest.raises(InvalidInput) as refusal:
            frontiers.update(name, archive_size=3, **change)
        assert refusal.value.errors[0]["pointer"] == pointer
    assert frontiers.get(name) == before


def test_pruning_needs_a_number_and_keeps_the_latest(service, frontiers, name, run):
    assert run("prune").returncode == 2
    assert service.http.delete(f"/v1/frontiers/{name}/generations").status_code == 422
    assert json.loads(run("prune", "--before 2 --yes --json").stdout) == {"deleted": 1, "oldest_generation": 2}
    assert "was pruned" in run("diff", "1 3").stderr
    assert frontiers.prune(name, 10**6).deleted == 1
    assert service.client.wait(frontiers.recompute(name)).result["generation"] == 4
    assert [each.generation for each in frontiers.history(name)] == [4, 3]
    assert [each.generation for each in frontiers.history(name, "a")] == [3, 4]
