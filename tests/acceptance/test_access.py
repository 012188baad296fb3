import pytest

from paretoq import Client, InvalidInput, NotFound
from tests import workloads
from tests.stack import Stack
from tests.workloads import tiny

CRITERIA = [{"name": "cost", "direction": "minimize"}]


@pytest.fixture(scope="module")
def keyed():
    with Stack(api_keys="team a:first-secret,team*:second-secret", execute_wait_s=0.1, max_queue_depth=5) as stack:
        yield stack.start("redis", "api")


def test_only_the_probes_need_no_key(keyed):
    assert [keyed.http.get(path).status_code for path in ("/healthz", "/readyz")] == [200, 200]
    for path in ("/v1/tools", "/v1/jobs", "/v1/status", "/metrics", "/openapi.json", "/static/%2e%2e/v1/jobs"):
        for headers in ({}, {"Authorization": "Bearer wrong-secret"}, {"Authorization": "first-secret"}):
            assert keyed.http.get(path, headers=headers).status_code == (404 if "static" in path else 401)
    assert "secret" not in keyed.log("api")


def test_an_owner_sees_only_its_own(keyed):
    with Client(keyed.url, "first-secret") as one, Client(keyed.url, "second-secret") as other:
        job, batch, dataset = one.submit(**tiny(), idempotency_key="k"), one.submit_batch([tiny()]), one.upload([[1]])
        one.frontiers.put("f", CRITERIA)
        for peek in (
            lambda: other.status(job),
            lambda: other.result(job.id),
            lambda: other.cancel(job),
            lambda: other.status(f"{batch.id}-0"),
            lambda: other.cancel_batch(batch),
            lambda: list(other.batch_results(batch)),
            lambda: other.frontiers.get("f"),
            lambda: other.frontiers.delete("f"),
        ):
            with pytest.raises(NotFound):
                peek()
        with pytest.raises(InvalidInput, match="no data set"):
            other.submit("front-sort", "1.0.0", {"criteria": workloads.minimised(1), "dataset": dataset.id})
        assert (list(other.jobs()), other.frontiers.all()) == ([], [])
        assert other.submit(**tiny(), idempotency_key="k").id != job.id
        assert (one.status(job).status, one.batch(batch).counts["queued"]) == ("queued", 1)


def test_without_workers_execute_answers_202_until_the_queue_is_full(keyed):
    path, headers = "/v1/tools/knapsack-01-solve/versions/1.0.0/execute", {"Authorization": "Bearer first-secret"}
    first, *_, last = [keyed.http.post(path, json=workloads.TINY, headers=headers) for _ in range(6)]
    assert (first.status_code, first.headers["location"]) == (202, f"/v1/jobs/{first.json()['id']}")
    assert (last.status_code, last.json()["code"], last.headers["retry-after"]) == (429, "queue_full", "2")


def test_the_doctor_names_what_is_missing(keyed):
    report = keyed.run("doctor", api_key="first-secret", lease="5")
    assert report.returncode == 1
    for words in ("paretoq worker --queues long", "paretoq scheduler", 'did you mean "PARETOQ_LEASE_S"'):
        assert words in report.stdout
    assert "PARETOQ_API_KEY" in keyed.run("doctor").stdout
    assert keyed.run("alive", redis_url=keyed.settings["redis_url"]).returncode == 1


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "rebound.example"}, 403),
        ({"Origin": "https://elsewhere.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Content-Type": "text/plain"}, 415),
        ({"Content-Type": "application/x-www-form-urlencoded"}, 415),
        ({"Host": "localhost:1", "Origin": "http://localhost:1"}, 202),
    ],
)
def test_without_keys_another_site_cannot_submit(service, headers, status):
    assert service.http.post("/v1/jobs", json=tiny(), headers=headers).status_code == status


@pytest.mark.parametrize("command", ["api", "serve"])
def test_an_open_bind_without_keys_is_refused(service, command, dead_port):
    refusal = service.run(command, "--host", "0.0.0.0", "--port", dead_port)
    assert refusal.returncode == 2
    assert "--no-auth" in refusal.stderr
