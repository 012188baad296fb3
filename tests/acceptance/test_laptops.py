"""What macOS and Windows lack, taken away on Linux: through a `sitecustomize`, so in every process."""

import signal
import subprocess
import sys
import uuid

import numpy as np
import psutil
import pytest

from paretoq import Client
from tests import workloads
from tests.stack import PARETOQ, ROOT, Stack, environment, marked
from tests.waiting import eventually, free_port

LIKE_MACOS = """
import billiard, paretoq_runtime.lifeline
billiard.set_start_method("spawn", force=True)
billiard.set_start_method = lambda *_, **__: None
paretoq_runtime.lifeline._prctl = None
"""
LIKE_WINDOWS = """
import os, signal, socket, subprocess, sys, psutil
sys.modules.update(dict.fromkeys(["fcntl", "grp", "pwd", "resource", "termios", "uvloop"]))
del os.fork, os.sched_getaffinity, os.killpg, socket.AF_UNIX
del signal.SIGKILL, signal.SIGHUP, signal.SIGURG, signal.setitimer
"""
NO_OTHER_PROCESS = """
import os, sys
STARTS = "subprocess.", "os.fork", "os.posix_spawn", "os.exec"
sys.addaudithook(lambda event, _: event.startswith(STARTS) and os._exit(99))
"""
FRONT = ["front", "examples/prompts.csv", "--max", "accuracy", "--id", "prompt"]


def customised(folder, code):
    (folder / "sitecustomize.py").write_text(code)
    return {"PYTHONPATH": str(folder)}


def run(command, env):
    return subprocess.run(command, env=env, cwd=ROOT, capture_output=True, text=True, timeout=120)


def test_spawned_pools_work_and_nothing_outlives_a_killed_serve(tmp_path):
    mark, port = uuid.uuid4().hex, free_port()
    variables = customised(tmp_path, LIKE_MACOS) | {"TEST_MARK": mark, "TMPDIR": str(tmp_path / mark)}
    (tmp_path / mark).mkdir()
    command = ["env", *map("=".join, variables.items()), *PARETOQ, "serve", "--ephemeral", "--port", str(port)]
    with Stack(redis_url="", precompile=False) as stack, Client(f"http://127.0.0.1:{port}") as client:
        stack.spawn("serve", command)
        assert client.execute(**workloads.tiny()) == workloads.TINY_ANSWER
        assert client.execute(**workloads.brief())["hypervolume"] > 0
        assert sum("billiard.spawn" in " ".join(each.cmdline()) for each in marked(mark)) == 3
        job = client.submit(**workloads.endless())
        eventually(lambda: client.status(job).status == "running")
        stack.processes["serve"].kill()
        eventually(lambda: not marked(mark), what="every process to follow its supervisor")


def test_a_spawned_worker_hands_its_job_back_when_it_stops(tmp_path):
    with Stack(precompile=False, drain_s=0) as stack:
        stack.commands["long"][:0] = ["env", *map("=".join, customised(tmp_path, LIKE_MACOS).items())]
        job = stack.start("redis", "api", "long").client.submit(**workloads.endless())
        eventually(lambda: stack.client.status(job).status == "running")
        stack.processes["long"].terminate()
        assert stack.processes["long"].wait(60) == 0
        assert (stack.client.status(job).status, stack.client.status(job).attempts) == ("queued", 0)


def test_without_posix_the_client_and_the_library_work_and_a_service_is_refused(service, tmp_path, dead_port):
    env = environment(port=dead_port) | customised(tmp_path, LIKE_WINDOWS)
    for way in ([], ["--url", service.url]):
        done = run([*PARETOQ, *FRONT, *way], env)
        assert "vote-of-5-large" in done.stdout, done.stderr
    code = "import numpy, paretoq; print(len(paretoq.sort(numpy.arange(12000).reshape(-1, 2)).fronts))"
    assert run([sys.executable, "-c", code], env).stdout == "6000\n"
    assert "the API answers" in run([*PARETOQ, "doctor", "--url", service.url], env).stdout
    for command in (["serve"], ["worker"], ["submit", "knapsack-01-solve", "examples/knapsack.json"]):
        refusal = run([*PARETOQ, *command], env)
        assert (refusal.returncode, "does not run on Windows" in refusal.stderr) == (2, True), refusal.stderr


def test_with_no_service_a_command_on_a_file_starts_no_process(tmp_path, dead_port):
    env = environment(port=dead_port) | customised(tmp_path, NO_OTHER_PROCESS)
    assert "vote-of-5-large" in run([*PARETOQ, *FRONT], env).stdout
    assert run([*PARETOQ, *FRONT, "--via-queue"], env).returncode == 99


@pytest.fixture
def endless(tmp_path):
    np.savetxt(tmp_path / "endless.dat", workloads.sphere(150, 20))
    return [*PARETOQ, "hypervolume", tmp_path / "endless.dat"]


@pytest.mark.parametrize(
    ("limit", "code"), [({"time_limit_s": 0.5}, "timed_out"), ({"memory_limit_bytes": 1}, "out_of_memory")]
)
def test_a_workers_limits_hold_in_process_too(endless, dead_port, limit, code):
    done = run(endless, environment(port=dead_port, **limit))
    assert (done.returncode, code in done.stderr) == (1, True)


@pytest.mark.parametrize(
    ("limit", "code"), [("time_limit_s=0.3", "timed_out"), ("memory_limit_bytes=20000000", "out_of_memory")]
)
@pytest.mark.parametrize("has_service", [False, True])
def test_reading_and_deriving_are_held_to_the_limits(service, tmp_path, limit, code, has_service):
    (tmp_path / "a.csv").write_text("x\n" + "".join(f"{at}.1234567\n" for at in range(300_000)))
    formulas = [f"--derive=y{at} = x*x*x*x/(x+{at})" for at in range(20)]
    settings = dict([limit.split("=")]) | ({"url": service.url} if has_service else {})
    command = [*PARETOQ, "front", tmp_path / "a.csv", "--min", "y0", *formulas]
    done = subprocess.run(command, env=environment(**settings), capture_output=True, text=True, timeout=100)
    assert (done.returncode, f"{code}: reading passed" in done.stderr) == (1, True), done.stderr


def test_a_files_data_goes_to_no_service_that_was_not_named(service):
    before = [job.id for job in service.client.jobs(limit=1)][:1]
    command = [*PARETOQ, "front", "examples/prompts.csv", "--max", "accuracy"]
    done = subprocess.run(command, env=environment(port=service.port), cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, [job.id for job in service.client.jobs(limit=1)][:1]) == (0, before), done.stderr


def test_ctrl_c_does_not_wait_for_native_code(endless, dead_port):
    with subprocess.Popen(endless, env=environment(port=dead_port)) as command:
        try:
            eventually(lambda: psutil.Process(command.pid).cpu_times().user > 3)
            command.send_signal(signal.SIGINT)
            assert command.wait(60) == 130
        finally:
            command.kill()
