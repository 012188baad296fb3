"""The image and Compose, as far as they can be tried with no container engine, and the Redis that a role accepts."""

import json
import re
import shutil
import subprocess
import sys

import pytest
import yaml

from paretoq import Client
from tests import workloads
from tests.stack import PARETOQ, ROOT, Stack, environment
from tests.waiting import eventually

pytestmark = pytest.mark.real_redis

SERVICES = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]


def copy_build_context(target):
    """.dockerignore leaves everything out, lets some names back in, and then leaves some out at any depth."""
    first, *rules = (ROOT / ".dockerignore").read_text().split()
    kept = [rule.removeprefix("!") for rule in rules if rule.startswith("!")]
    dropped = [rule.removeprefix("**/") for rule in rules if rule.startswith("**/")]
    assert (first, len(kept) + len(dropped)) == ("*", len(rules))
    target.mkdir()
    for name in kept:
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, target / name, ignore=shutil.ignore_patterns(*dropped))
        else:
            shutil.copy(ROOT / name, target)


def build(folder):
    """The Dockerfile's steps in a fresh virtual environment. Gives the start of a command in that image."""
    subprocess.run([sys.executable, "-m", "venv", folder / "python"], check=True)
    (folder / "home").mkdir()
    path = f"{folder}/python/bin:/usr/bin:/bin"
    inside = ["env", "-u", "PYTHONPATH", "-C", str(folder / "home"), f"PATH={path}", "PIP_NO_COMPILE=0"]
    entry = []
    for step, rest in re.findall(r"^([A-Z]+) (.*)$", (ROOT / "Dockerfile").read_text(), re.MULTILINE):
        if step == "COPY":
            assert rest == ". /src"
            copy_build_context(folder / "src")
        elif step == "RUN" and not rest.startswith("useradd"):
            subprocess.run([*inside, "sh", "-c", rest.replace("/src", f"{folder}/src")], check=True, env=environment())
        elif step == "ENTRYPOINT":
            entry = json.loads(rest)
    return [*inside, *entry]


@pytest.mark.skipif(sys.platform != "linux", reason="the image is of Linux")
def test_the_image_builds_and_runs_composes_roles(tmp_path, new_database_url):
    image = build(tmp_path)
    with Stack(database_url=new_database_url("postgresql"), source_dir=ROOT / "examples") as stack:
        stack.start("redis")
        for name, service in SERVICES.items():
            if "build" in service:
                command = [word.replace("0.0.0.0", "127.0.0.1") for word in service["command"]]
                stack.spawn(name, [*image, *command], api_keys="local:key" if name == "api" else "")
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
