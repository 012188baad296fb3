import json

import pytest

from paretoq_frontiers.backup import restore
from tests.releases import departures
from tests.stack import ROOT, Stack
from tests.stored_formats import load_dump


@pytest.mark.parametrize(("number", "kind"), [(2, "postgresql"), (3, "sqlite")])
def test_a_store_and_its_export_open_whole(number, kind, new_database_url):
    file = ROOT / f"tests/stored_formats/format-{number}.json"
    fixture = json.loads(file.read_text())
    with Stack(database_url=new_database_url(kind), precompile=False, retention_s=10**10) as stack:
        load_dump(stack.start("redis").redis, fixture["keys"])
        if file.with_suffix(".backup").exists():
            restore(stack.stores().database, file.with_suffix(".backup"))
        client = stack.start("api").client
        for path, expected in fixture["answers"].items():
            found = [json.loads(line) for line in stack.http.get(path).text.splitlines()]
            for job in expected[0].get("jobs", ()):  # which workers there were is not stored
                del job["waiting_for"], job["ahead"]
            assert list(departures(found, expected, path)) == []
        [export] = fixture["answers"]["/v1/frontiers/prompts/export"]
        client.frontiers.restore("imported", json.dumps(export).encode())
        stack.start("short", "long")
        for name in ("prompts", "imported"):
            generation = client.wait(client.frontiers.recompute(name), 60).result
            assert (generation["generation"], generation["improvement"], generation["changes"]) == (3, 0, [])
        stack.start("scheduler")  # only now, because the stored schedule is overdue
        assert client.wait(fixture["waiting_job"], 60).result["ranks"] == [1, 1, 2]
