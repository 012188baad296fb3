"""The commands on jobs, and those that start services."""

import json
import signal
import subprocess
import sys
import uuid
from contextlib import suppress

import httpx
import psutil
import pytest

from paretoq import Client
from tests import workloads
from tests.stack import PARETOQ, ROOT, Stack, environment, marked
from tests.waiting import eventually, free_port
from tests.workloads import TINY, TINY_ANSWER, tiny


def test_submit_status_result_and_jobs(service):
    id = service.run("submit", "knapsack-01-solve@1.0.0", "-", input=json.dumps(TINY)).stdout.strip()
    assert json.loads(service.run("result", id, "--wait").stdout) == TINY_ANSWER
    assert json.loads(service.run("status", id, "--json").stdout)["status"] == "succeeded"
    assert "status    succeeded\nattempts  1\n" in service.run("status", id).stdout
    [line] = [
        line
        for line in service.run("jobs", "--tool", "knapsack-01-solve", "--status", "succeeded").stdout.splitlines()
        if id in line
    ]
    assert line.split()[:3] == [id, "knapsack-01-solve", "succeeded"]
    assert len(line) <= 80
    assert service.run("alive", redis_url=service.settings["redis_url"]).returncode == 0


def test_the_job_list_says_why_a_job_failed(service):
    job = service.client.wait(service.client.submit(**workloads.endless(), time_limit_s=0.2))
    [line] = [line for line in service.run("jobs", "--status", "failed").stdout.splitlines() if job.id in line]
    assert "failed (timed_out)" in line


def test_exit_codes(service, dead_port):
    bad = service.run("submit", "knapsack-01-solve", "-", input='{"items": [], "capacity": -1}')
    assert (bad.returncode, bad.stdout) == (2, "")
    assert "/input/capacity" in bad.stderr
    slow = json.dumps(workloads.endless()["input"])
    failed = service.run("submit", "hypervolume-compute", "-", "--wait", "--time-limit", 0.1, input=slow)
    assert (failed.returncode, "timed_out" in failed.stderr) == (1, True)
    absent = service.run("tools", "--url", f"http://127.0.0.1:{dead_port}")
    assert (absent.returncode, "paretoq serve" in absent.stderr) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "settings", "says"),
    [
        (("status", "a\udcff"), {}, "there is no job"),
        (("jobs", "--tool", "a\udcff"), {}, "cannot be sent"),
        (("frontier", "delete", "f/candidates/a"), {}, "cannot name a frontier"),
        (("submit", "front-sort", "-", "--time-limit", "nan"), {}, "give a finite number"),
        (("jobs",), {"api_key": "hidden\nkey"}, "PARETOQ_API_KEY: a key may hold only printable ASCII"),
        (("serve",), {"api_keys": "hidden"}, "PARETOQ_API_KEYS: entry 1 is not of the form owner:key"),
    ],
)
def test_odd_arguments_and_keys_are_bad_input(service, arguments, settings, says):
    refusal = service.run_as_process(*arguments, **settings)
    assert (refusal.returncode, says in refusal.stderr, "hidden" in refusal.stderr) == (2, True, False), refusal.stderr


def test_a_batch_is_picked_up_again_by_its_id(service):
    lines = "".join(json.dumps(tiny(custom_id=name)) + "\n" for name in "abc")
    id = service.run("batch", "-", "--no-wait", input=lines).stdout.strip()
    assert f"is a batch; use `paretoq batch --resume {id}`" in service.run("status", id).stderr
    resumed = service.run("batch", "--resume", id)
    assert resumed.returncode == 0
    assert [(line["custom_id"], line["result"]) for line in map(json.loads, resumed.stdout.splitlines())] == [
        (name, TINY_ANSWER) for name in "abc"
    ]


def test_help_loads_nothing_heavy():
    code = "import sys, paretoq_cli; print([m for m in ('numpy', 'httpx', 'pydantic', 'redis') if m in sys.modules])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


@pytest.mark.parametrize("with_redis", [True, False])
def test_with_no_service_a_command_brings_its_own_and_leaves_nothing(dead_port, tmp_path, with_redis):
    mark = uuid.uuid4().hex
    (scratch := tmp_path / mark).mkdir()
    env = (
        environment(port=dead_port) | {"TEST_MARK": mark, "TMPDIR": str(scratch)} | ({} if with_redis else {"PATH": ""})
    )
    command = [*PARETOQ, "front", "examples/prompts.csv", "--max", "accuracy", "--id", "prompt", "--json"]
    command.append("--via-queue")
    output = subprocess.check_output(command, env=env, cwd=ROOT, timeout=120)
    assert [row["id"] for row in json.loads(output)["front"]] == ["vote-of-5-large"]
    assert (marked(mark), list(scratch.iterdir())) == ([], [])


def test_a_throw_away_service_that_cannot_work_says_why_and_ends(dead_port, tmp_path):
    (tmp_path / "celery.py").write_text("raise ImportError('a broken install')")
    env = environment(port=dead_port) | {"PYTHONPATH": str(tmp_path)}
    command = [*PARETOQ, "front", "examples/prompts.csv", "--max", "accuracy", "--via-queue"]
    failure = subprocess.run(command, env=env, cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert failure.returncode == 1
    assert "worker keeps ending with status 1: ImportError: a broken install" in failure.stderr


def test_serve_without_redis_names_the_mend(service, tmp_path):
    command = [*PARETOQ, "serve", "--port", "0", "--data-dir", tmp_path]
    refusal = subprocess.run(command, env=environment() | {"PATH": ""}, capture_output=True, text=True, timeout=60)
    assert refusal.returncode == 2
    assert "apt-get install redis-server" in refusal.stderr


@pytest.mark.real_redis
def test_serve_restarts_its_parts_keeps_its_data_and_leaves_nothing(tmp_path):
    mark, port = uuid.uuid4().hex, free_port()
    command = ["env", f"TEST_MARK={mark}", *PARETOQ, "serve", "--port", str(port), "--data-dir", str(tmp_path / mark)]
    with Stack(redis_url="", database_url="", precompile=False) as stack, Client(f"http://127.0.0.1:{port}") as client:
        stack.spawn("serve", command)
        eventually(lambda: "is ready at" in stack.log("serve"))
        assert httpx.get(f"http://127.0.0.1:{port}/readyz", trust_env=False).json()["durable"]
        job = client.wait(client.submit(**tiny()))
        for part in psutil.Process(stack.processes["serve"].pid).children():
            with suppress(psutil.NoSuchProcess):  # it may have ended by itself once Redis had
                part.kill()
        assert client.execute(**tiny()) == TINY_ANSWER
        stack.processes["serve"].kill()
        eventually(lambda: not marked(mark), what="the parts to follow their supervisor")

        stack.spawn("serve", command)
        assert client.status(job).result == TINY_ANSWER
        eventually(lambda: len(client.service_status().workers) >= 2)
        stack.signal("serve", signal.SIGINT)
        assert stack.processes["serve"].wait(60) == 0
        assert marked(mark) == []
        assert not list((tmp_path / mark / "frontiers").glob("*-wal"))
