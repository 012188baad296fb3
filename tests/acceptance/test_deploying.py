"""The image and Compose, as far as they can be tried with no container engine, and the Redis that a role accepts."""

import subprocess
import sys

import pytest
import yaml

from paretoq import Client
from tests import image, workloads
from tests.stack import PARETOQ, ROOT, Stack, environment
from tests.waiting import eventually

pytestmark = pytest.mark.real_redis

SERVICES = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]


@pytest.mark.skipif(sys.platform != "linux", reason="the image is of Linux")
def test_the_image_builds_and_runs_composes_roles(tmp_path, new_database_url):
    paretoq = image.entry_point(image.built(tmp_path))
    with Stack(database_url=new_database_url("postgresql"), source_dir=ROOT / "examples") as stack:
        stack.start("redis")
        for name, service in SERVICES.items():
            if "build" in service:
                command = [word.replace("0.0.0.0", "127.0.0.1") for word in service["command"]]
                stack.spawn(name, [*paretoq, *command], api_keys="local:key" if name == "api" else "")
        eventually(lambda: stack.http.get("/readyz").json().get("schedulers"), 60)
        with Client(stack.url, "key") as client:
            assert client.execute(**workloads.tiny()) == workloads.TINY_ANSWER
            criteria = [{"name": "accuracy", "direction": "maximize"}]
            client.frontiers.put("f", criteria, source={"pattern": "prompts.csv", "id": "prompt"})
            assert client.wait(client.frontiers.recompute("f"), 120).result["entered"] == ["vote-of-5-large"]
        assert stack.http.get("/static/app.js").is_success


def test_composes_api_needs_keys_and_its_source_is_a_folder():
    api = SERVICES["api"]
    assert api["environment"]["PARETOQ_API_KEYS"].startswith("${PARETOQ_API_KEYS:?")
    refusal = subprocess.run(
        [*PARETOQ, *api["command"]],
        env=environment(port=0, redis_url="redis://127.0.0.1:9"),
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert (refusal.returncode, "PARETOQ_API_KEYS" in refusal.stderr) == (2, True)
    assert [port[:10] for each in SERVICES.values() for port in each.get("ports", ())] == ["127.0.0.1:"]
    assert [each["type"] for each in SERVICES["worker-long"]["volumes"]] == ["bind"]


def test_a_redis_that_could_lose_jobs_is_refused_at_the_start_and_later():
    with Stack(precompile=False) as stack:
        stack.start("redis", "api")
        for setting, unsafe, safe, role in (
            ("maxmemory-policy", "allkeys-lru", "volatile-lru", "short"),
            ("appendonly", "no", "yes", "scheduler"),
        ):
            stack.redis.config_set(setting, unsafe)
            stack.spawn(role)
            assert (stack.processes[role].wait(60), "PARETOQ_ALLOW_VOLATILE_REDIS" in stack.log(role)) == (2, True)
            assert stack.http.post("/v1/jobs", json=workloads.tiny()).status_code == 503
            assert stack.ledger(allow_volatile_redis=True).health.require_lasting() is None
            stack.redis.config_set(setting, safe)
            assert stack.http.post("/v1/jobs", json=workloads.tiny()).status_code == 202
