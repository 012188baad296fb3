import json
import os
import shlex
import uuid

import pytest

from paretoq import Conflict, InvalidInput, JobFailed, NotFound
from tests.workloads import sphere

STANDARD = [
    {"name": "accuracy", "direction": "maximize"},
    {"name": "latency", "direction": "minimize"},
    {"name": "cost", "direction": "minimize"},
    {"name": "robustness", "direction": "maximize"},
]
NAMES = [criterion["name"] for criterion in STANDARD]
ROWS = [
    [0.95, 3.0, 0.05, 0.8],
    [0.88, 1.5, 0.02, 0.85],
    [0.8, 0.8, 0.01, 0.7],
    [0.9, 2.5, 0.04, 0.95],
    [0.75, 2.0, 0.03, 0.75],
]
PROMPTS = [{"id": f"p{at + 1}", "values": dict(zip(NAMES, row, strict=True))} for at, row in enumerate(ROWS)]
TWO = [STANDARD[0], STANDARD[2]]


@pytest.fixture
def service(either_service):
    return either_service


@pytest.fixture
def name():
    return f"nightly: é*{uuid.uuid4().hex}"


@pytest.fixture
def frontiers(service):
    return service.client.frontiers


@pytest.fixture
def recompute(service, name):
    return lambda name=name: service.client.result(service.client.wait(service.client.frontiers.recompute(name)))


def ids(generation):
    return sorted(solution["id"] for solution in generation["solutions"])


def test_five_prompts(frontiers, name, recompute):
    frontiers.put(name, STANDARD, reference=dict(zip(NAMES, [0, 10, 0.1, 0], strict=True)))
    frontiers.add(name, PROMPTS)
    first = recompute()
    assert (ids(first), first["hypervolume"], first["improvement"]) == (["p1", "p2", "p3", "p4"], 0.65367, None)
    assert {each["id"]: each["contribution"] for each in first["solutions"]}["p2"] == 0.039115
    fifth = frontiers.candidate(name, "p5")
    assert (fifth.rank, fifth.dominated_by, frontiers.candidate(name, "p2").dominates) == (2, ["p2"], ["p5"])
    assert [each.id for each in frontiers.front(name, 2)] == ["p5"]
    frontiers.remove(name, "p2")
    second = recompute()
    assert (second["entered"], second["left"], second["stalled_for"]) == (["p5"], ["p2"], 1)
    assert second["improvement"] == pytest.approx(-0.039115 / 0.65367)
    assert [each.generation for each in frontiers.history(name)] == [2, 1]
    assert frontiers.generation(name, 1).hypervolume == 0.65367
    assert frontiers.get(name).last_run.status == "succeeded"

    frontiers.put(f"{name} again", STANDARD)
    assert frontiers.add(f"{name} again", frontiers.archive(name)).added == 5
    assert ids(recompute(f"{name} again")) == ids(first)


def test_runs_give_what_objectives_evaluate_gives(service, frontiers, name):
    run = {"success": True, "duration_ms": 700, "prompt_tokens": 80, "completion_tokens": 21, "quality_score": 0.9}
    candidates = [{"id": "p", "runs": [run, run, run | {"success": False, "quality_score": 0.2}]}]
    frontiers.put(name, STANDARD, cost_per_1k_tokens=0.03)
    added = service.http.post(f"/v1/frontiers/{name}/candidates?recompute=true", json={"candidates": candidates}).json()
    [solution] = service.client.wait(added["job"]["id"]).result["solutions"]
    evaluated = service.client.execute(
        "objectives-evaluate", "1.0.0", {"candidates": candidates, "cost_per_1k_tokens": 0.03}
    )
    assert solution["values"] == evaluated["candidates"][0]["objectives"]


@pytest.mark.parametrize("id", ["org/model v2", "模型", "..", "a\nb", "100%?#", "/"])
def test_an_id_may_be_any_text(frontiers, name, id):
    frontiers.put(name, TWO)
    frontiers.add(name, [{"id": id, "values": {"accuracy": "2/3", "cost": 10**30 + 1}, "metadata": {"n": 10**30}}])
    found = frontiers.candidate(name, id)
    assert (found.id, found.values, found.rank) == (id, {"accuracy": "2/3", "cost": 10**30 + 1}, None)
    frontiers.remove(name, id)
    with pytest.raises(NotFound):
        frontiers.candidate(name, id)


@pytest.mark.parametrize(
    ("bad", "pointer"),
    [
        ({"values": {"accuracy": 1}}, "/values"),
        ({"values": {"accuracy": 1, "cost": "cheap"}}, "/values/cost"),
        ({"values": {"accuracy": 1, "cost": 1, "costs": 1}}, "/values/costs"),
        ({"values": {"accuracy": 1, "cost": 1}, "measured_at": "yesterday"}, "/measured_at"),
        ({"values": {"accuracy": 1e200, "cost": 1e250}}, "/values/cost"),
        ({"runs": []}, "/runs"),
        ({}, ""),
    ],
)
def test_one_bad_candidate_refuses_all(frontiers, name, bad, pointer):
    frontiers.put(name, TWO)
    with pytest.raises(InvalidInput) as refusal:
        frontiers.add(name, [{"id": "good", "values": {"accuracy": 1, "cost": 1}}, {"id": "bad", **bad}])
    assert refusal.value.errors[0]["pointer"] == f"/candidates/1{pointer}"
    assert frontiers.get(name).candidate_count == 0


@pytest.mark.parametrize(
    ("settings", "pointer"),
    [
        ({"schedule": {"cron": "0 2 * *"}}, "/schedule/cron"),
        ({"schedule": {"cron": "0 2 31 2 *"}}, "/schedule/cron"),
        ({"schedule": {"cron": "0 2 * * *", "timezone": "../Mars"}}, "/schedule/timezone"),
        ({"source": {"pattern": "../*.csv"}}, "/source/pattern"),
        ({"source": {"pattern": "/x.csv"}}, "/source/pattern"),
        ({"source": {"pattern": "evals/**.csv"}}, "/source/pattern"),
        ({"source": {"pattern": "x.csv", "where": ["cost > 0", "cost >>> 1"]}}, "/source/where/1"),
        ({"reference": {"accuracy": 0}}, "/reference"),
        ({"max_size": 0}, "/max_size"),
        ({"relative_error": 0.1}, "/relative_error"),
        ({"method": "estimate", "trim_by": "hypervolume"}, "/trim_by"),
    ],
)
def test_bad_settings_are_refused(frontiers, name, settings, pointer):
    with pytest.raises(InvalidInput) as refusal:
        frontiers.put(name, TWO, **settings)
    assert refusal.value.errors[0]["pointer"] == pointer


def test_criteria_are_fixed_once_there_are_candidates(frontiers, name):
    frontiers.put(name, TWO)
    frontiers.put(name, STANDARD)
    frontiers.add(name, PROMPTS)
    assert frontiers.put(name, STANDARD, max_size=7)["max_size"] == 7
    with pytest.raises(Conflict):
        frontiers.put(name, TWO)


def test_a_source_is_read_at_each_run_and_its_failure_leaves_the_last_generation(
    service, frontiers, name, recompute, tmp_path
):
    folder = service.settings["source_dir"] / uuid.uuid4().hex
    folder.mkdir()
    frontiers.put(name, TWO, source={"pattern": f"{folder.name}/*.csv", "id": "model", "columns": {"cost": "usd"}})
    with pytest.raises(JobFailed, match="no file in the source folder matches"):
        recompute()
    (folder / "monday.csv").write_text("model,accuracy,usd\na,0.9,2\nb,0.8,1\nc,,1\n")
    os.utime(folder / "monday.csv", (1e9, 1e9))
    first = recompute()
    assert (ids(first), len(first["skipped"])) == (["a", "b"], 1)
    (folder / "friday.csv").write_text("model;accuracy;usd\nb;0,95;1\n")
    assert recompute()["left"] == ["a"]
    with pytest.raises(Conflict):
        frontiers.put(name, STANDARD)
    frontiers.add(name, [{"id": "a", "values": {"accuracy": 1, "cost": 0}}])
    overlaid = frontiers.candidate(name, "a")
    assert (overlaid.values, overlaid.dominated_by) == ({"accuracy": 0.9, "cost": 2}, ["b"])

    (tmp_path / "private.csv").write_text("model,accuracy,usd\nz,1,0\n")
    (folder / "link.csv").symlink_to(tmp_path / "private.csv")
    with pytest.raises(JobFailed, match="leads out of the source folder"):
        recompute()
    (folder / "link.csv").unlink()
    (folder / "friday.csv").write_text("model,accuracy,usd\nb,high,1\n")
    with pytest.raises(JobFailed, match=r"friday\.csv.*line 2"):
        recompute()
    frontier = frontiers.get(name)
    assert (frontier.latest.generation, frontier.last_run.error.code) == (2, "source_error")
    assert str(folder.parent) not in frontier.last_run.error.message


def test_a_source_takes_the_reading_flags(service, name, recompute):
    file = service.settings["source_dir"] / f"{uuid.uuid4().hex}.txt"
    notes = "# \u0421\u0442\u0430\u0440\u043e\u0435\n\n|a|b|\n|-|-|\n|1|2|\n\n# New\n\n|model|time|cost|\n|-|-|-|\n"
    file.write_bytes(f"{notes}|\u0436|1,250|0|\n|b|2 s|1|\n|c|3 s|2|\n|d|4 s|3|\n".encode("cp1251"))
    how = shlex.split("--format markdown --encoding cp1251 --table New --decimal comma --unit time=ms --strict")
    done = service.run("frontier", "create", name, "--min", "time", "--min", "cost", "--source", file.name, *how)
    assert done.returncode == 0, done.stderr
    generation = recompute()
    assert [(each["id"], each["values"]) for each in generation["solutions"]] == [("\u0436", {"time": 1.25, "cost": 0})]
    assert generation["warnings"] == []


def test_a_doubt_that_matters_fails_the_night_and_the_last_generation_stands(service, frontiers, name, recompute):
    file = service.settings["source_dir"] / f"{uuid.uuid4().hex}.csv"
    criteria = [{"name": "score", "direction": "maximize"}]
    source = {"pattern": file.name, "candidate": "model", "case": "case"}
    frontiers.put(name, criteria, source=source)
    file.write_text("model,case,score\na,1,0\nb,1,1\nb,2,1\nb,3,0\n")
    assert '"a" lacks 2 of 3 results' in recompute()["warnings"][0]
    file.write_text("model,case,score\na,1,1\nb,1,1\nb,2,1\nb,3,0\n")
    job = service.client.wait(frontiers.recompute(name), 60)
    assert (job.error.code, "--missing worst" in job.error.message) == ("source_error", True)
    assert [each.id for each in frontiers.get(name).latest.solutions] == ["b"]
    frontiers.put(name, criteria, source=source | {"missing": "ignore"})
    assert [each["id"] for each in recompute()["solutions"]] == ["a"]


def test_an_added_file_is_set_against_the_solutions_and_may_leave_no_figure_in_doubt(frontiers, name, recompute):
    frontiers.put(name, [{"name": "score", "direction": "maximize"}])
    frontiers.add(name, {"name": ["old"], "score": [0.6]})
    recompute()
    gappy = {"model": ["new"] * 4, "case": [1, 2, 3, 4], "score": [1, 1, 0, None]}
    with pytest.raises(InvalidInput, match="missing='worst'"):
        frontiers.add(name, gappy, candidate="model", case="case")
    with pytest.raises(InvalidInput, match="decimal='comma'"):
        frontiers.add(name, {"name": ["big"], "score": ["1,200"]})
    with pytest.raises(InvalidInput, match="every row is skipped"):
        frontiers.add(name, {"name": ["old"], "score": [None]})
    assert frontiers.add(name, gappy, candidate="model", case="case", missing="worst").candidate_count == 2


def test_a_source_and_an_added_table_may_hold_a_row_a_case(service, frontiers, name, recompute):
    file = service.settings["source_dir"] / f"{uuid.uuid4().hex}.csv"
    file.write_text("model,case,accuracy,usd\na,1,1,2\na,2,0,4\na,3,0,3\n")
    how = {"candidate": "model", "case": "case", "derive": ["cost = sum(usd)"]}
    frontiers.put(name, TWO, source={"pattern": file.name, **how})
    frontiers.add(name, [{"model": "b", "case": at, "accuracy": 1, "usd": 5} for at in (1, 2)], **how)
    found = {each["id"]: each["values"] for each in recompute()["solutions"]}
    assert found == {"a": {"accuracy": "1/3", "cost": 9}, "b": {"accuracy": 1, "cost": 10}}


def test_an_export_comes_back_whole_and_carries_on(frontiers, name, recompute):
    frontiers.put(name, STANDARD, schedule={"cron": "0 2 1 1 *", "timezone": "Asia/Tokyo"})
    frontiers.add(name, PROMPTS)
    recompute()
    frontiers.remove(name, "p2")
    last = recompute()
    export, copy = frontiers.export(name), f"{name} copy"
    assert frontiers.restore(copy, export).next_run_at == frontiers.get(name).next_run_at
    assert json.loads(frontiers.export(copy)) == json.loads(export) | {"name": copy}
    after = recompute(copy)
    assert (after["generation"], after["reference"], after["improvement"]) == (3, last["reference"], 0)
    with pytest.raises(Conflict):
        frontiers.restore(copy, export)
    for change, says in (({"version": 4}, "upgrade paretoq"), ({"generations": [last, last]}, "should be 3")):
        with pytest.raises(InvalidInput, match=says):
            frontiers.restore("refused", json.dumps(json.loads(export) | change).encode())


def test_an_export_comes_back_with_a_reference_longer_than_any_input(frontiers, name, recompute):
    frontiers.put(name, TWO)
    frontiers.add(name, [{"id": str(cost), "values": {"accuracy": cost, "cost": cost}} for cost in (1e-150, 0.5)])
    reference = recompute()["reference"]
    assert len(reference["cost"]) > 128
    assert frontiers.restore(f"{name} copy", frontiers.export(name)).latest.reference == reference


def test_the_commands(service, name, tmp_path):
    def run(command, *arguments, exits=0):
        done = service.run("frontier", command, name, *arguments)
        assert done.returncode == exits, done.stderr
        return done.stdout + done.stderr

    (tmp_path / "runs.csv").write_text("id,score,cost\n[red]a\x1b[2J,0.9,2\nb,0.8,1\nc,0.7,1\n")
    assert "Next run" in run("create", "--max", "accuracy", "--min", "cost", "--cron", "0 2 1 1 *")
    assert "--replace" in run("create", "--max", "accuracy", exits=2)
    shown = run("add", tmp_path / "runs.csv", "--column", "accuracy=score", "--recompute")
    assert "2 of 3 candidates" in shown
    assert "[red]a\\x1b[2J" in shown
    assert "Left: b" in run("remove", "b", "--recompute")
    assert [each["generation"] for each in json.loads(run("history", "--json"))["generations"]] == [2, 1]
    run("delete")
    assert "no frontier" in run("show", exits=2)


def test_an_estimate_reaches_many_criteria_and_claims_no_gain_within_its_error(service, frontiers, name, recompute):
    names = [f"c{at}" for at in range(15)]
    rows = [
        {"id": str(at), "values": dict(zip(names, row, strict=True))} for at, row in enumerate(sphere(200, 15).tolist())
    ]
    flags = [part for each in names for part in ("--min", each)]
    assert service.run("frontier", "create", name, *flags, "--estimate", "--relative-error", 0.02).returncode == 0
    frontiers.add(name, rows[:199])
    first, same = recompute(), recompute()
    assert first["interval"][0] < first["hypervolume"] < first["interval"][1] < 1.03 * first["interval"][0]
    assert (first["solutions"][0]["contribution"], same["improvement"]) == (None, 0)
    frontiers.add(name, rows[199:])
    assert (recompute()["improvement"], frontiers.get(name).latest.stalled_for) == (None, 2)
    frontiers.add(name, [{"id": "best", "values": dict.fromkeys(names, 0)}])
    assert recompute()["improvement"] > 0.1
    assert "an estimate, with a 95% interval" in service.run("frontier", "show", name).stdout
    assert frontiers.restore(f"{name} copy", frontiers.export(name)).latest.interval
