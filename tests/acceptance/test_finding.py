"""Finding jobs and candidates, and reading a file on a worker. All data here is made up."""

import json
import random

import pytest

from tests import workloads
from tests.stack import ROOT, Stack
from tests.waiting import eventually

BYTES = {"Content-Type": "application/octet-stream"}
CRITERIA = [{"name": "accuracy", "direction": "maximize"}, {"name": "cost", "direction": "minimize"}]


@pytest.fixture(scope="module")
def idle():
    with Stack(precompile=False, api_keys="a:key-a,b:key-b") as stack:
        stack.start("redis", "api").http.headers["Authorization"] = "Bearer key-a"
        yield stack


def every_page(http, path, **query):
    ids, cursor = [], ""
    while cursor is not None:
        page = http.get(path, params={**query, "cursor": cursor}).raise_for_status().json()
        assert len(page["jobs"]) <= query["limit"]
        ids, cursor = ids + [job["id"] for job in page["jobs"]], page["next_cursor"]
    return ids


def test_each_way_of_listing_jobs_agrees_with_a_plain_filter(idle):
    chance, http, jobs, batches = random.Random(0), idle.http, [], []
    sort = workloads.job("front-sort", {"criteria": workloads.minimised(1), "rows": [[1]]})
    # More batches in a row, and more jobs, than one request looks at.
    for size in [0, 3, 0, 0, *[1] * 120, 0, 5200, 0, 9]:
        if not size:
            jobs.append({**http.post("/v1/jobs", json=workloads.tiny()).json(), "custom_id": ""})
            continue
        entries = [{**chance.choice([sort, workloads.tiny()]), "custom_id": f'Case "{at}" é'} for at in range(size)]
        batches.append(batch := http.post("/v1/batches", json={"jobs": entries}).json()["id"])
        jobs += [{**each, "id": f"{batch}-{at}", "batch_id": batch} for at, each in enumerate(entries)]
    cancelled = {each["id"] for each in [jobs[0], *chance.sample(jobs, 30), jobs[-2], jobs[-5]]}
    for id in cancelled:
        http.post(f"/v1/jobs/{id}/cancel")

    def newest(test):
        return [each["id"] for each in reversed(jobs) if test(each)]

    assert every_page(http, "/v1/jobs", limit=700) == newest(lambda _: True)
    assert every_page(http, "/v1/jobs", limit=2, single=True) == newest(lambda each: not each["batch_id"])
    assert every_page(http, "/v1/jobs", limit=7, status="cancelled") == newest(lambda each: each["id"] in cancelled)
    assert every_page(http, "/v1/jobs", limit=2, find='case "2" é') == newest(lambda each: '"2"' in each["custom_id"])
    assert every_page(http, "/v1/jobs", limit=2, find=jobs[0]["id"][:10]) == [jobs[0]["id"]]
    assert every_page(http, "/v1/jobs", limit=2, find="null") == []
    assert every_page(http, "/v1/jobs", limit=2, find=f"{batches[-2]}-1") == [f"{batches[-2]}-1"]
    last = newest(lambda each: each["batch_id"] == batches[-1])[::-1]
    assert every_page(http, path := f"/v1/batches/{batches[-1]}/jobs", limit=4) == last
    assert every_page(http, path, limit=1, status="cancelled") == [id for id in last if id in cancelled]
    other = {"Authorization": "Bearer key-b"}
    assert http.get(path, headers=other).status_code == 404
    assert http.get("/v1/jobs", params={"find": last[0]}, headers=other).json()["jobs"] == []


def test_a_jobs_running_time_stands_still_while_it_is_queued():
    with Stack(precompile=False) as stack:
        client, leases = stack.start("redis", "api").client, stack.ledger().leases
        job = client.submit(**workloads.tiny())
        assert (job.ran_s, job.queue, job.frontier) == (None, "short", None)
        leases.claim("token", "worker", ["short"])
        eventually(lambda: client.status(job).ran_s > 0.05)
        leases.crashed("token", "it was killed")
        waiting = client.status(job)
        eventually(lambda: (client.service_status().now - waiting.started_at).total_seconds() > waiting.ran_s + 0.1)
        assert (waiting.status, waiting.ran_s) == ("queued", client.cancel(job).ran_s)


def test_a_ranked_candidate_lists_its_rivals_by_rank(service):
    chance, frontiers = random.Random(1), service.client.frontiers
    rows = {
        id: (chance.randint(1, 30), chance.randint(1, 30)) for id in [".", "..", *(f"Row {n}" for n in range(3000))]
    }
    frontiers.put("finding", CRITERIA)
    frontiers.add("finding", [{"id": id, "values": {"accuracy": a, "cost": c}} for id, (a, c) in rows.items()])
    assert service.client.wait(frontiers.recompute("finding")).frontier == "finding"
    frontiers.add("finding", [{"id": ".", "values": {"accuracy": 99, "cost": 0}}])

    def get(path, **query):
        return service.http.get(f"/v1/frontiers/finding/standing{path}", params=query).json()

    def beats(a, b):
        return rows[a] != rows[b] and rows[a][0] >= rows[b][0] and rows[a][1] <= rows[b][1]

    ranks = {each["id"]: each["rank"] for each in get("")["candidates"]}
    ranked = [{"id": id, "rank": ranks[id]} for id in sorted(rows, key=lambda id: (ranks[id], id))]
    for id in (".", "..", "Row 77", ranked[0]["id"]):
        found = get("/candidate", id=id, limit=1000, offset=2)
        above, below = [x for x in ranked if beats(x["id"], id)], [x for x in ranked if beats(id, x["id"])]
        assert (found["beaten_by"], found["beats"]) == (above[2:1002], below[2:1002])
        assert (found["beaten_by_count"], found["beats_count"]) == (len(above), len(below))
        assert tuple(found["values"].values()) == rows[id]
    assert get("/candidate", id="nobody")["code"] == "not_found"
    assert {each["id"] for each in get("", find="row 299")["candidates"]} == {id for id in rows if "Row 299" in id}
    assert (get("", find="row 2", limit=5)["total"], get("", find="nobody")["candidates"]) == (1111, [])


def read(service, name, content, **options):
    query = {"name": name, "options": json.dumps(options)}
    answer = service.http.post("/v1/files/read", params=query, content=content, headers=BYTES)
    return service.client.wait(answer.json()["id"]) if answer.status_code == 202 else answer.json()


def test_a_worker_reads_a_file_as_the_client_would(service):
    content = "name;accuracy;cost\ncafé;0,9;3 ms\nb;;1 s\nc;0,5;2 s\n".encode("cp1252")
    seen = read(service, "results.csv", content).result
    assert (seen["rows"], seen["columns"][1]) == (3, {"name": "accuracy", "examples": ["0,9", "0,5"]})
    assert "Windows-1252" in seen["warnings"][0]
    found = read(service, "results.csv", content, criteria=CRITERIA).result
    assert [(each["id"], each["values"]) for each in found["candidates"]] == [
        ("café", {"accuracy": 0.9, "cost": 0.003}),
        ("c", {"accuracy": 0.5, "cost": 2}),
    ]
    assert (found["skipped"], found["units"]) == (["line 3: accuracy is empty"], {"cost": "s"})
    held = json.dumps({"candidates": found["candidates"]})
    again = read(service, "again.json", held, criteria=CRITERIA).result
    assert ([each["name"] for each in again["columns"]], again["candidates"]) == (
        ["accuracy", "cost"],
        found["candidates"],
    )


@pytest.mark.parametrize("name", [str(ROOT / "examples/prompts.csv"), "-", "*.csv", "."])
def test_a_files_name_is_only_a_label(service, name):
    assert [each["name"] for each in read(service, name, "x,y\n1,2\n").result["columns"]] == ["x", "y"]


def test_a_file_or_an_option_that_cannot_be_read_is_named(service):
    assert read(service, "none.csv", b"").error.model_dump() == {"code": "source_error", "message": "none.csv is empty"}
    assert 'no column "cost"' in read(service, "a.csv", "id,accuracy\na,1\n", criteria=CRITERIA).error.message
    assert read(service, "a.csv", "x", join="other.csv")["errors"][0]["pointer"].startswith("/options")
    assert read(service, "a.csv", "x", criteria=CRITERIA * 2)["errors"][0]["pointer"].startswith("/options/criteria")
