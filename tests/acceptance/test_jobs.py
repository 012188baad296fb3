import json
import random
import socket
import uuid
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from prometheus_client.parser import text_string_to_metric_families

import paretoq
from paretoq import InvalidInput, JobFailed, NotFound, ResultNotReady
from paretoq_engine.tools import check
from paretoq_specs.limits import Limits
from tests import workloads
from tests.waiting import alive, eventually
from tests.workloads import TINY_ANSWER, endless, minimised, tiny


def test_a_job_from_submission_to_result(service):
    accepted = service.http.post("/v1/jobs", json=tiny())
    assert (accepted.status_code, accepted.json()["status"], accepted.json()["attempts"]) == (202, "queued", 0)
    job = service.http.get(accepted.headers["location"], params={"wait": 60}).json()
    assert (job["status"], job["progress"], job["attempts"], job["error"]) == ("succeeded", 1, 1, None)
    assert job["created_at"] <= job["started_at"] <= job["finished_at"]
    assert job["result"] == service.http.get(f"/v1/jobs/{job['id']}/result").json() == TINY_ANSWER
    assert service.http.post(f"/v1/jobs/{job['id']}/cancel").json() == job
    eventually(lambda: job["id"] in service.log("short"))
    records = [json.loads(line) for line in service.log("short").splitlines()]
    assert [record["status"] for record in records if record.get("job_id") == job["id"]] == ["succeeded"]


def test_a_long_job_shows_progress_leaves_short_ones_room_and_is_cancelled(service):
    client = service.client
    running, waiting = client.submit(**workloads.volume(400, 12)), client.submit(**endless())
    eventually(lambda: client.status(running).progress)
    [solver] = service.solvers()
    assert client.execute(**tiny()) == TINY_ANSWER
    with pytest.raises(ResultNotReady):
        client.result(running.id)
    with pytest.raises(TimeoutError):
        client.wait(running, timeout_s=0.1)
    cancelled = [client.cancel(job) for job in (waiting, running, running)]
    assert [job.status for job in cancelled] == ["cancelled"] * 3
    eventually(lambda: not alive(solver))
    # The express slot may have tried it before, but nothing starts it afterwards.
    assert client.status(waiting) == cancelled[0]
    with pytest.raises(JobFailed) as failure:
        client.result(running.id)
    assert failure.value.code == "cancelled"


def test_execute_raises_when_its_job_ends_without_a_result(service):
    with ThreadPoolExecutor(1) as thread:
        waiting = thread.submit(service.client.execute, **endless())
        [job] = eventually(lambda: list(service.client.jobs(status="running", tool="hypervolume-compute")))
        service.client.cancel(job)
        with pytest.raises(JobFailed, match=f"{job.id} was cancelled"):
            waiting.result()


def test_a_short_job_that_is_not_short_moves_to_the_long_queue_where_limits_hold(service):
    chance = random.Random(1)
    rows = [[chance.random() * (1e300 if row == column else 1e-300) for column in range(30)] for row in range(540)]
    input = {"criteria": workloads.minimised(30), "rows": rows}
    assert check("candidates-choose", "1.0.0", input, Limits()).short
    slow = {"tool": "candidates-choose", "version": "1.0.0", "input": input, "time_limit_s": 0.2}
    job = service.client.wait(service.client.submit(**slow))
    assert (job.error.code, job.attempts) == ("timed_out", 1)
    assert f'"attempt started", "job_id": "{job.id}"' in service.log("long")
    batch = service.client.wait_batch(service.client.submit_batch([tiny(), slow, tiny()]))
    assert [line.status for line in service.client.batch_results(batch)] == ["succeeded", "failed", "succeeded"]


def test_results_are_one_line_each_for_any_reader(service):
    ids = ["a\u2028b", "c\x85\u2029"]
    batch = service.client.wait_batch(service.client.submit_batch([tiny(custom_id=id) for id in ids]))
    lines = service.http.get(f"/v1/batches/{batch.id}/results").text.splitlines()
    assert [json.loads(line)["custom_id"] for line in lines] == ids


def test_a_time_limit_stops_native_code_and_fails_only_its_job(service):
    batch = service.client.submit_batch([endless(time_limit_s=0.3), tiny(custom_id="é\u2028\n")])
    assert service.client.wait_batch(batch).counts == {
        "queued": 0,
        "running": 0,
        "succeeded": 1,
        "failed": 1,
        "cancelled": 0,
    }
    late, fine = service.client.batch_results(batch)
    assert (late.error.code, fine.custom_id, fine.result) == ("timed_out", "é\u2028\n", TINY_ANSWER)
    assert service.http.get(f"/v1/jobs/{late.job_id}/result").status_code == 409


@pytest.mark.parametrize(
    ("path", "wrap"), [("/v1/jobs", lambda job: job), ("/v1/batches", lambda job: {"jobs": [job]})]
)
def test_an_idempotency_key_makes_one_job(service, path, wrap):
    headers = {"Idempotency-Key": f'a:*"{uuid.uuid4()}'}
    first = service.http.post(path, json=wrap(tiny()), headers=headers)
    again = service.http.post(path, json=wrap(dict(reversed(tiny().items()))), headers=headers)
    assert (again.status_code, again.json()["id"]) == (202, first.json()["id"])
    other = service.http.post(path, json=wrap(tiny(time_limit_s=9)), headers=headers)
    assert (other.status_code, other.json()["code"]) == (422, "idempotency_mismatch")


def test_listing_is_newest_first_filtered_and_paged(service):
    compare = {"criteria": workloads.minimised(1), "rows": [[1]], "pairs": []}
    ids = [service.client.wait(service.client.submit("dominance-compare", "1.0.0", compare)).id for _ in range(5)]
    query = {"tool": "dominance-compare", "status": "succeeded", "limit": 3}
    first = service.http.get("/v1/jobs", params=query).json()
    second = service.http.get("/v1/jobs", params=query | {"cursor": first["next_cursor"]}).json()
    assert [job["id"] for job in first["jobs"] + second["jobs"]][:5] == ids[::-1]
    assert list(service.client.jobs(tool="dominance-compare", status="failed")) == []


def test_a_batch_keeps_its_order(service):
    jobs = [workloads.knapsack(seed) for seed in range(1500)]
    batch = service.client.wait_batch(service.client.submit_batch(jobs))
    assert (batch.status, batch.counts["succeeded"]) == ("finished", 1500)
    found = [(line.custom_id, line.result["optimum_value"]) for line in service.client.batch_results(batch)]
    assert found == [(job["custom_id"], workloads.best_value(job["input"])) for job in jobs]


def test_a_bad_line_refuses_the_whole_batch(service):
    before = service.http.get("/v1/batches").json()["batches"][:1]
    good, bad = json.dumps(tiny()), json.dumps(tiny()).replace('"capacity": 4', '"capacity": -1')
    with pytest.raises(InvalidInput) as refusal:
        service.client.submit_batch(f"{good}\r\n\r\n{bad}\r\n{{oops\r\n".encode())
    assert [(fault["line"], fault["pointer"]) for fault in refusal.value.errors] == [
        (3, "/jobs/1/input/capacity"),
        (4, "/jobs/2"),
    ]
    problem = service.http.post("/v1/batches", json={"jobs": [tiny(), tiny(version="9")]}).json()
    assert (problem["status"], problem["errors"][0]["pointer"]) == (422, "/jobs/1/version")
    assert service.http.post("/v1/batches", json={"jobs": [0] * 50_001}).json()["code"] == "limit_exceeded"
    assert service.http.get("/v1/batches").json()["batches"][:1] == before


def test_cancelling_a_batch_keeps_what_finished(service):
    batch = service.client.submit_batch([tiny(), endless(), endless()])
    service.client.wait(f"{batch.id}-0")
    assert service.client.cancel_batch(batch).status == "finished"
    assert [line.status for line in service.client.batch_results(batch)] == ["succeeded", "cancelled", "cancelled"]


def with_cell(cell):
    return b'{"criteria":[{"direction":"minimize"}],"rows":[[%b]]}' % cell


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b"", 400),
        (b'{"a":1,"a":2}', 400),
        (with_cell(b"NaN"), 400),
        (b"[" * 100_000, 400),
        (b"[" * 100_000 + b"]" * 100_000, 400),
        (b'{"\xff":1}', 400),
        (with_cell(b"1e999999999"), 422),
        (with_cell(b'"1e999999999"'), 422),
        (with_cell(b"7" * 2**20), 422),
        (with_cell(b'"%b"' % (b"7" * 2**20)), 422),
    ],
    ids=range(10),
)
def test_hostile_bodies_get_a_short_refusal(service, body, status):
    response = service.http.post("/v1/tools/front-sort/versions/1.0.0/execute", content=body)
    assert response.status_code == status
    assert len(response.content) < 600


@pytest.mark.parametrize("chunked", [False, True])
def test_an_oversized_body_is_refused_before_its_end(service, chunked):
    framing = b"Transfer-Encoding: chunked" if chunked else b"Content-Length: 999999999"
    with socket.create_connection(("127.0.0.1", service.port), timeout=30) as connection:
        connection.sendall(b"POST /v1/jobs HTTP/1.1\r\nHost: localhost\r\n%b\r\n\r\n" % framing)
        for _ in range(65 * chunked):
            connection.sendall(b"100000\r\n%b\r\n" % (b" " * 2**20))
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


@pytest.mark.parametrize(
    ("method", "path", "status"),
    [
        ("GET", "/v1/jobs/nothing", 404),
        ("GET", "/v1/batches/a:b*/results", 404),
        ("POST", "/v1/tools/front-sort/versions/9/execute", 404),
        ("GET", "/nowhere", 404),
        ("DELETE", "/v1/jobs", 405),
        ("GET", "/v1/jobs/x?wait=61", 422),
        ("GET", "/v1/jobs/x?wait=nan", 422),
        ("GET", "/v1/jobs?status=done", 422),
        ("GET", "/v1/jobs?cursor=1%0A", 422),
    ],
)
def test_errors_are_problem_documents(service, method, path, status):
    response = service.http.request(method, path)
    assert (response.status_code, response.json()["status"]) == (status, status)
    assert response.headers["content-type"] == "application/problem+json"


def test_the_client_raises_what_the_service_says(service):
    with pytest.raises(NotFound, match="no job"):
        service.client.status("..")
    with pytest.raises(InvalidInput, match="the most is 86400"):
        service.client.submit(**tiny(time_limit_s=86_401))


def test_metrics_count_each_job_once(service):
    def read(name):
        samples = [
            each
            for family in text_string_to_metric_families(service.http.get("/metrics").text)
            for each in family.samples
        ]
        return sum(each.value for each in samples if each.name == name and each.labels["tool"] == "knapsack-01-solve")

    names = ("paretoq_jobs", "paretoq_jobs_finished_total", "paretoq_solve_seconds_count")
    before = list(map(read, names))
    service.client.wait_batch(service.client.submit_batch([tiny()] * 7))
    assert list(map(read, names)) == [count + 7 for count in before]


@pytest.mark.parametrize("rows", [3000, 120_000])
def test_a_front_is_the_same_in_the_clients_compact_form_and_as_json_on_every_route(service, rows):
    table = np.random.default_rng(rows).random((rows, 3))
    tool = {"tool": "pareto-front-find", "version": "2.0.0", "input": {"criteria": minimised(3), "rows": table}}
    expected = paretoq.solve(**tool)
    assert service.client.execute(**tool) == expected

    job = service.client.wait(service.client.submit(**tool))
    as_json = service.http.get(f"/v1/jobs/{job.id}/result")
    assert (as_json.json(), len(as_json.content)) == (expected, job.result_bytes)
    assert service.client.result(job) == service.client.result(job.id) == expected
    [line] = service.client.batch_results(service.client.wait_batch(service.client.submit_batch([tool])))
    assert line.result == expected
