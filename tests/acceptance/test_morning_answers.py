"""The morning's answer, from files to sentences."""

import json
import os
import uuid

import pytest

from paretoq import InvalidInput, JobFailed
from tests.stack import ROOT

TWO = [{"name": "accuracy", "direction": "maximize"}, {"name": "cost", "direction": "minimize"}]


@pytest.fixture
def service(either_service):
    return either_service


@pytest.fixture
def name():
    return uuid.uuid4().hex


def recompute(service, name):
    return service.client.result(service.client.wait(service.client.frontiers.recompute(name)))


def rows(path, text, modified=None):
    path.write_text("id,accuracy,cost\n" + text.replace(" ", "\n"))
    if modified:
        os.utime(path, (modified, modified))
    return path


def test_show_and_diff_say_what_changed_and_why(service, name, tmp_path):
    frontiers = service.client.frontiers
    frontiers.put(name, TWO, max_size=3, schedule={"cron": "@daily"}, weights={"cost": 2})
    frontiers.add(name, rows(tmp_path / "a.csv", "top,0.99,9 ours,0.8,3 mid,0.7,2.9 tiny,0.1,1"))
    with pytest.raises(InvalidInput, match='no candidate "our"'):
        frontiers.ship(name, "our")
    before = frontiers.get(name)
    assert "Shipped" in service.run("frontier", "ship", name, "ours").stdout
    assert frontiers.get(name).model_dump() == before.model_dump() | {"shipped": "ours"}
    assert (before.next_run_at.hour, recompute(service, name)["shipped"]["on_front"]) == (0, True)
    frontiers.add(name, rows(tmp_path / "b.csv", "best,0.9,2 good,0.85,2.5 top,,9 free,0.2,0"))
    recompute(service, name)
    assert frontiers.get(name).changed_since_generation is False
    frontiers.remove(name, "mid")
    shown = service.run("frontier", "show", name).stdout
    for sentence in (
        'The shipped "ours" is beaten by "best" ("accuracy" +0.1, "cost" -1), "good" ("accuracy" +0.05, "cost" -0.5)',
        '"tiny" left the front: "free" beats it',
        '"best" is new on the front',
        'Stale: "top" keeps its values of',
        "line 4: accuracy is",
        "The candidates have changed since the latest generation",
    ):
        assert sentence in " ".join(shown.split()), shown
    metrics = service.http.get("/metrics").text
    assert f'paretoq_frontier_shipped_beaten{{frontier="{name}",owner="local"}} 1.0' in metrics
    assert f'paretoq_frontier_last_success_timestamp_seconds{{frontier="{name}",owner="local"}} 1.' in metrics
    frontiers.add(name, rows(tmp_path / "c.csv", "top,0.98,9 better,0.95,2.1"))
    last = recompute(service, name)
    assert (last["stale"], len(last["trimmed"])) == ([], 1)
    told = service.run("frontier", "diff", name, 3, 1).stdout
    assert ('"tiny" left the front' in told, '"top" stayed, with "accuracy" 0.99 to 0.98' in told) == (True, True), told


def test_a_diff_dates_each_change_and_says_what_moved_after_it(service, name, tmp_path):
    service.client.frontiers.put(name, TWO, shipped="a", max_age_days=9)
    for night in ("a,0.8,5 b,0.7,6", "b,0.9,6", "a,0.3,9 b,0.5,7"):
        service.client.frontiers.add(name, rows(tmp_path / "night.csv", night))
        recompute(service, name)
    assert service.run("frontier", "diff", name, 1, 3).stdout.splitlines()[1:4] == [
        'Generation 3: "a" got worse, and left the front: "b" beats it ("accuracy" 0.8 to 0.3, "cost" 5 to 9)',
        'Generation 2: "b" improved, and entered the front ("accuracy" 0.7 to 0.9)',
        '"b" then stayed, with "accuracy" 0.9 to 0.5, "cost" 6 to 7',
    ]
    replaced = service.run("frontier", "create", name, "--max=accuracy", "--min=cost", "--replace", "--shipped=b")
    assert "Kept as they were: max_size, archive_size, trim_by, max_age_days" in replaced.stderr


def test_a_source_with_files_in_other_units_fails(service, name):
    (folder := service.settings["source_dir"] / name).mkdir()
    service.client.frontiers.put(name, TWO, source={"pattern": f"{name}/*.csv"})
    rows(folder / "1.csv", "a,90%,2", 1e9), rows(folder / "2.csv", "b,85,1", 1.1e9)
    job = service.client.wait(service.client.frontiers.recompute(name), 60)
    assert job.error.message == f'{name}/2.csv has other units than {name}/1.csv in "accuracy"; write both in %'


def test_a_source_says_what_is_empty_gone_or_stale(service, name):
    (folder := service.settings["source_dir"] / name).mkdir()
    service.client.frontiers.put(name, TWO, source={"pattern": f"{name}/*.csv"})
    rows(folder / "1.csv", "a,0.9,2 b,0.8,1", 1e9), rows(folder / "2.csv", "c,0.95,3", 1.1e9)
    recompute(service, name)
    (folder / "2.csv").unlink(), rows(folder / "3.csv", "a,,2 b,0.81,1 d,,1")
    second = recompute(service, name)
    assert [(each["id"], each["reason"]) for each in second["changes"]] == [("c", "removed")]
    assert second["warnings"] == [f"{name}/2.csv has gone since the last generation, and its rows with it"]
    [stale] = second["stale"]
    assert (stale["id"], stale["measured_at"][:4], f"{name}/3.csv, line 2" in stale["reason"]) == ("a", "2001", True)
    (folder / "1.csv").unlink()
    for text in ("", "a,,2"):
        rows(folder / "3.csv", text)
        with pytest.raises(JobFailed, match="no usable row"):
            recompute(service, name)
    assert service.client.frontiers.get(name).latest.generation == 2


def test_results_by_case_get_the_verdicts_of_the_command_pushed_or_from_a_source(service, name):
    file, frontiers = service.settings["source_dir"] / f"{name}.csv", service.client.frontiers
    file.write_bytes((ROOT / "examples/cases.csv").read_bytes())
    criteria, roles = ["--max", "solved", "--min", "p90(cost_cents)"], ["--candidate", "model", "--case", "case"]
    in_clusters = ["--cluster", "topic", "--confidence", 0.98]  # a first night has two fifths of the risk
    expected = json.loads(service.run("front", file, *criteria, *roles, *in_clusters, "--json").stdout)
    for each, how in ((name, []), (f"{name} read", ["--source", file.name, *roles])):
        made = service.run("frontier", "create", each, *criteria, "--confidence", "95%", "--shipped", "medium", *how)
        assert made.returncode == 0, made.stderr
    with pytest.raises(InvalidInput, match="several rows"):
        frontiers.add(name, file)
    frontiers.add(name, file, candidate="model", case="case")
    pushed, read = recompute(service, name), recompute(service, f"{name} read")
    assert pushed["verdicts"] == read["verdicts"]
    assert 'judged in clusters by "topic"' in " ".join(read["warnings"])
    assert {each["id"]: each["verdict"] for each in pushed["verdicts"]} == {
        each["id"]: each["verdict"] for each in expected["candidates"]
    } | {"medium": "beaten"}  # it is named beforehand, so its own comparisons have more of the risk
    frontiers.restore(f"{name} copy", frontiers.export(name))
    assert recompute(service, f"{name} copy")["verdicts"] == pushed["verdicts"]
