import json

import pytest

from tests.releases import departures
from tests.releases.facf773 import commands, python, routes, settings
from tests.stack import ROOT, Stack
from tests.stored_formats import load_dump


def recorded(name):
    return json.loads((commands.FOLDER / f"{name}.json").read_text())


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with Stack(source_dir=tmp_path_factory.mktemp("source")) as stack:
        yield stack.start()


def test_commands(stack, tmp_path, dead_port, monkeypatch):
    monkeypatch.setenv("PARETOQ_URL", stack.url)
    found = commands.answers(stack, tmp_path, f"http://127.0.0.1:{dead_port}")
    assert list(departures(found, recorded("commands"))) == []


def test_python(stack, dead_port):
    assert list(departures(python.answers(stack.url, f"http://127.0.0.1:{dead_port}"), recorded("python"))) == []


def test_routes(stack):
    assert list(departures(routes.answers(stack.http), recorded("routes"))) == []


def test_settings_and_roles(tmp_path):
    assert list(departures(settings.answers(tmp_path), recorded("settings"))) == []


def test_its_store_and_its_export_open_whole():
    fixture = json.loads((ROOT / "tests/stored_formats/format-1.json").read_text())
    with Stack(precompile=False) as stack:
        load_dump(stack.start("redis").redis, fixture["keys"])
        client = stack.start("api").client
        for path, expected in fixture["answers"].items():
            found = [json.loads(line) for line in stack.http.get(path).text.splitlines()]
            assert list(departures(found, expected, path)) == []
        [export] = fixture["answers"]["/v1/frontiers/prompts/export"]
        client.frontiers.restore("imported", json.dumps(export).encode())
        parts = {name: export[name] for name in ("settings", "candidates", "generations", "archive")}
        assert list(departures(json.loads(client.frontiers.export("imported")), parts)) == []
        stack.start("short", "long")
        for name in ("prompts", "imported"):
            generation = client.wait(client.frontiers.recompute(name), 60).result
            assert (generation["generation"], generation["improvement"], generation["entered"]) == (3, 0, [])
        client.execute(*python.INPUTS[0])  # a submission replaces the tickets, which a dump does not hold
        assert client.wait(fixture["waiting_job"], 60).result["ranks"] == [1, 1, 2]


def test_the_work_that_it_queued_is_finished():
    fixture, answers = recorded("waiting"), recorded("python")
    with Stack(precompile=False, retention_s=10**10) as stack:
        load_dump(stack.start("redis").redis, fixture["keys"])
        client = stack.start("api", "short", "long", "scheduler").client
        generation = client.wait(fixture["recomputation"], 60).result
        assert (generation["entered"], generation["trigger"]) == (["only"], "manual")
        assert client.frontiers.get("a b:é").last_run.status == "succeeded"
        results = [line.result for line in client.batch_results(client.wait_batch(fixture["batch"], 60))]
        expected = [answers[f"execute {tool} {version}"] for tool, version, _ in python.INPUTS]
        assert list(departures(results, expected)) == []
