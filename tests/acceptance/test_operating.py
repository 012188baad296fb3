"""A service as operators and HTTP's own rules meet it: restricted Redis users, proxies, retries and freeing memory."""

import gzip
import json
import shutil
import signal
import subprocess
import sys
import uuid
from types import SimpleNamespace

import httpx
import pytest

from paretoq import Conflict, NotFound, QueueFull, SetupError
from paretoq_api.access import Access
from paretoq_ledger.address import Address
from paretoq_runtime.settings import Settings
from paretoq_specs.errors import Forbidden
from paretoq_stores import Stores
from paretoq_stores.starting import start
from tests.integration.by_hand import new_job
from tests.integration.frontiers_by_hand import record_of
from tests.stack import PARETOQ, REDIS, ROOT, Stack, environment
from tests.waiting import eventually
from tests.workloads import TINY_ANSWER, tiny

pytestmark = pytest.mark.skipif(not REDIS, reason="needs redis-server on PATH")

ONE = [{"name": "x", "direction": "minimize"}]
A, B = ({"id": name, "values": {"x": 1}} for name in "ab")


@pytest.fixture(scope="module")
def idle():
    """An API with no worker and no scheduler, behind a proxy's prefix."""
    with Stack(root_path="/behind/proxy") as stack:
        yield stack.start("redis", "api")


def test_every_door_reports_the_same_faults(idle):
    ready, status, doctor = idle.http.get("/readyz").json(), idle.client.service_status(), idle.run("doctor")
    assert ready["warnings"] == status.warnings
    assert [warning.split(";")[0] for warning in status.warnings][-2:] == [
        "no worker serves the long queue",
        "no scheduler runs, so lost jobs stay lost and no schedule fires",
    ]
    assert all(warning in " ".join(doctor.stdout.split()) for warning in status.warnings)


def test_http_conventions(idle):
    got, head = idle.http.get("/v1/tools"), idle.http.head("/v1/tools")
    assert (head.status_code, head.content, head.headers["content-length"]) == (200, b"", str(len(got.content)))
    allowed = idle.http.post("/v1/frontiers/x").headers["allow"]
    assert set(allowed.split(", ")) == {
        "GET",
        "HEAD",
        "PUT",
        "PATCH",
        "DELETE",
    }
    bare, quoted = (idle.http.post("/v1/jobs", json=tiny(), headers={"Idempotency-Key": key}) for key in ("k", '"k"'))
    assert bare.headers["location"] == quoted.headers["location"] == f"/behind/proxy/v1/jobs/{bare.json()['id']}"
    packed = idle.http.post(
        "/v1/jobs", content=gzip.compress(json.dumps(tiny()).encode()), headers={"Content-Encoding": "gzip"}
    )
    assert (packed.status_code, "uncompressed" in packed.json()["detail"]) == (415, True)


def test_a_retry_after_a_lost_reply_gets_the_first_answer(idle, monkeypatch):
    frontiers, send, lost = idle.client.frontiers, idle.client._coroutines._http._client.send, set()
    frontiers.put("first", ONE)

    def lose_the_first_reply(request, **options):
        response = send(request, **options)
        if request.method != "GET" and id(request) not in map(id, lost):
            lost.add(request)
            raise httpx.ReadError("lost")
        return response

    monkeypatch.setattr(idle.client._coroutines._http._client, "send", lose_the_first_reply)
    added = frontiers.add("first", [A, B])
    assert (added.added, added.replaced) == (2, 0)
    frontiers.remove("first", "a")
    assert frontiers.restore("second", frontiers.export("first")).candidate_count == 1
    with pytest.raises(Conflict):
        frontiers.restore("second", frontiers.export("first"))
    frontiers.delete("first")
    with pytest.raises(NotFound):
        frontiers.delete("first")
    assert [each.name for each in frontiers.all() if each.name in ("first", "second")] == ["second"]


def test_an_unchanged_put_disturbs_no_job_and_a_delete_cancels_it(idle):
    frontiers, name = idle.client.frontiers, uuid.uuid4().hex
    revisions = []
    for size in (5, 5, 6):
        frontiers.put(name, ONE, max_size=size)
        revisions.append(record_of(idle.stores(), name).settings_revision)
    assert revisions[0] == revisions[1] != revisions[2]
    job = frontiers.recompute(name)
    frontiers.delete(name)
    assert idle.client.status(job).status == "cancelled"


def test_only_what_is_final_and_unused_is_deleted(idle):
    client, before = idle.client, set(idle.redis.keys("paretoq:[jbd][oa]*"))
    dataset = client.upload([[1], [2]])
    job = client.submit("front-sort", "1.0.0", {"criteria": ONE, "dataset": dataset.id})
    batch = client.submit_batch([tiny()] * 2500)
    for free, which in ((client.delete, job), (client.delete_batch, batch), (client.delete_dataset, dataset)):
        with pytest.raises(Conflict, match="cancel"):
            free(which)
    client.cancel(job)
    client.cancel_batch(batch)
    with pytest.raises(Conflict, match="delete the batch"):
        client.delete(f"{batch.id}-0")
    with pytest.raises(NotFound):
        idle.ledger().retention.delete("job", "another", job.id)
    for noun, which in (("job", job), ("batch", batch), ("data set", dataset)):
        assert idle.run("delete", which.id, "--url", idle.url).stdout == f"Deleted {noun} {which.id}\n"
    assert set(idle.redis.keys("paretoq:[jbd][oa]*")) == before
    assert "no job, batch or data set" in idle.run("delete", job.id).stderr


def test_deleting_works_while_redis_is_full(idle):
    dataset, job = idle.client.upload([[3], [4]]), idle.client.cancel(idle.client.submit(**tiny()))
    idle.redis.config_set("maxmemory", 1)
    try:
        with pytest.raises(QueueFull):
            idle.ledger().jobs.submit("local", new_job())
        assert "new work is refused" in " ".join(idle.http.get("/readyz").json()["warnings"])
        idle.client.delete(job)
        idle.client.delete_dataset(dataset)
    finally:
        idle.redis.config_set("maxmemory", 0)
    assert not idle.redis.keys(f"*{job.id}*") + idle.redis.keys(f"*{dataset.id}*")


def test_an_interrupted_wait_names_its_job(idle, tmp_path):
    (tmp_path / "input.json").write_text(json.dumps(tiny()["input"]))
    known = {job.id for job in idle.client.jobs()}
    command = [*PARETOQ, "submit", f"{tiny()['tool']}@{tiny()['version']}", tmp_path / "input.json", "--wait"]
    with subprocess.Popen(command, env=environment(url=idle.url), stderr=subprocess.PIPE, text=True) as waiting:
        [id] = eventually(lambda: {job.id for job in idle.client.jobs()} - known)
        with idle.redis.monitor() as commands:  # until it polls, it may not have the id
            next(each for each in commands.listen() if f"job:{id}" in each["command"])
        waiting.send_signal(signal.SIGINT)
        assert f"paretoq result {id}" in waiting.stderr.read()


def test_a_replica_is_not_ready(idle, dead_port):
    idle.redis.replicaof("127.0.0.1", dead_port)
    try:
        assert idle.http.get("/readyz").status_code == 503
    finally:
        idle.redis.replicaof("NO", "ONE")


def test_a_restricted_user_works_and_is_told_what_it_lacks():
    with Stack() as stack:
        stack.start("redis")
        stack.redis.execute_command("ACL SETUSER few on >secret ~paretoq:* resetchannels +@all -config")
        stack.settings["redis_url"] = f"redis://few:secret@127.0.0.1:{stack.redis_port}/0"
        stack.start("api")
        assert stack.client.cancel(stack.client.submit(**tiny())).status == "cancelled"
        status = stack.client.service_status()
        assert (status.durability, "not durable" in str(status.warnings)) == ("unknown", False)
        assert "may use no channel" in status.warnings[1]
        stack.redis.execute_command("ACL SETUSER few -info")
        assert "never refused for lack of memory" in stack.client.service_status().warnings[0]


def test_the_documented_permissions_are_enough():
    rules = (ROOT / "docs/operations.md").read_text().partition("ACL SETUSER paretoq ")[2].partition("\n")[0]
    with Stack() as stack:
        stack.start("redis")
        stack.redis.execute_command(f"ACL SETUSER paretoq {rules}")
        stack.settings["redis_url"] = f"redis://paretoq:PASSWORD@127.0.0.1:{stack.redis_port}/0"
        stack.start("api", "scheduler", "short", "long")
        assert stack.client.execute(**tiny()) == TINY_ANSWER
        stack.client.frontiers.put("x", ONE)
        stack.client.frontiers.add("x", [A])
        assert stack.client.wait(stack.client.frontiers.recompute("x")).status == "succeeded"
        assert (stack.client.service_status().warnings, stack.redis.acl_log()) == ([], [])


def test_a_failing_chore_stops_no_other(idle):
    script = (
        "from paretoq_runtime.settings import Settings; from paretoq_worker.scheduler import run_scheduler\n"
        "run_scheduler(Settings(key_prefix='chores', port='tcp://127.0.0.1:1'), [lambda stores: 1 / 0])"
    )
    idle.spawn("scheduler", [sys.executable, "-c", script])
    eventually(lambda: idle.redis.zcard("chores:schedulers"))
    assert eventually(lambda: "ZeroDivisionError" in idle.log("scheduler"))


def test_tls_options_are_never_ignored():
    assert Address.parse("rediss://localhost?ssl_cert_reqs=required").tls
    for url in ("redis://localhost?ssl_ca_certs=ca.pem", "rediss://localhost?ssl_cert_reqs=none"):
        with pytest.raises(SetupError, match=r"rediss|always checked"):
            Address.parse(url)


def test_openapi_describes_every_answer_and_the_headers(idle):
    paths = idle.http.get("/openapi.json").json()["paths"]
    for path, operation in [(name, each) for name in paths for each in paths[name].values()]:
        for status, response in operation["responses"].items():
            assert response.get("content", {}).get("application/json", {"schema": True})["schema"], path
            assert ("Location" in response.get("headers", {})) or status != "202", path
    for path in ("/v1/frontiers/{name}/recompute", "/v1/tools/{id}/versions/{version}/execute"):
        assert "Idempotency-Key" in [each["name"] for each in paths[path]["post"]["parameters"]]


def test_a_redis_that_has_stopped_for_a_full_disk_is_said_to_have(tmp_path, monkeypatch, dead_port):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
    for url, says in (
        (f"unix://{tmp_path}/gone", "Its disk is full"),
        (f"redis://127.0.0.1:{dead_port}", "whether its disk"),
    ):
        assert says in start(Stores(Settings(redis_url=url)))[0]


def test_without_keys_only_the_allowed_host_names_are_answered():
    Access(None, Settings(allowed_hosts="api"))._check_site("api:8750", None)
    with pytest.raises(Forbidden):
        Access(None, Settings())._check_site("api:8750", None)
