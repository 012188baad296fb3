"""Every setting, and every flag of the commands that run a service."""

import json
import subprocess

import httpx

from tests.releases import steady
from tests.releases.facf773.python import ITEMS
from tests.stack import PARETOQ, Stack, environment, eventually, free_port

SETTINGS = {
    "key_prefix": "released", "host": "127.0.0.1", "api_keys": "team:secret", "api_key": "secret", "no_auth": "false",
    "allowed_hosts": "jobs.example", "execute_wait_s": 20, "max_queue_depth": 3, "max_memory_share": 0.9,
    "short_slots": 1, "long_slots": 1, "threads": 1, "precompile": "false", "time_limit_s": 50,
    "memory_limit_bytes": 2**31, "lease_s": 5, "drain_s": 0, "retention_s": 1000, "log_level": "warning",
    "log_format": "json", "max_body_bytes": 2000, "max_json_depth": 8, "max_dataset_bytes": 100, "max_rows": 4,
    "max_cells": 6, "max_criteria": 2, "max_number_bytes": 32, "max_exponent": 330, "max_batch_jobs": 4,
    "max_time_limit_s": 100,
}  # fmt: skip
JOB = {"tool": "knapsack-01-solve", "version": "1.0.0", "input": ITEMS}


def sort(rows):
    criteria = [{"direction": "minimize"}] * len(rows[0])
    return "/v1/jobs", {"tool": "front-sort", "version": "1.0.0", "input": {"criteria": criteria, "rows": rows}}


PROBES = {
    "within all limits": sort([[1, 2]] * 3),
    "max_body_bytes": ("/v1/jobs", JOB | {"version": " " * 2000}),
    "max_json_depth": ("/v1/jobs", JOB | {"input": [[[[[[[[[]]]]]]]]]}),
    "max_rows": sort([[1]] * 5),
    "max_cells": sort([[1, 2]] * 4),
    "max_criteria": sort([[1, 2, 3]]),
    "max_number_bytes": sort([["1" * 33]]),
    "max_exponent": sort([["1e331"]]),
    "max_batch_jobs": ("/v1/batches", {"jobs": [JOB] * 5}),
    "max_queue_depth": ("/v1/batches", {"jobs": [JOB] * 4}),
    "max_time_limit_s": ("/v1/jobs", JOB | {"time_limit_s": 101}),
}


def answers(folder):
    with Stack(**SETTINGS, source_dir=folder, data_dir=folder) as stack:
        redis, ports = stack.start("redis").settings["redis_url"], [free_port(), free_port()]
        listening = ["--host", "127.0.0.1", "--no-auth", "--port"]
        for name, flags in {
            "api": ["api", *listening, str(stack.port)],
            "short": ["worker", "--queues", "short,batch"],
            "long": ["worker", "--queues", "long", "--concurrency", "2", "--threads", "3"],
            "scheduler": ["scheduler"],
        }.items():
            stack.spawn(name, [*PARETOQ, *flags, "--redis-url", redis], redis_url="", port="")
        serve = [*PARETOQ, "serve", "--data-dir", str(folder), *listening]
        stack.spawn("serve", [*serve, str(ports[0]), "--ephemeral"], redis_url="")
        stack.spawn("serve-2", [*serve, str(ports[1]), "--redis-url", redis], redis_url="", key_prefix="other")

        found = {"without a key": eventually(lambda: stack.http.get("/v1/jobs").status_code)}
        stack.http.headers["Authorization"] = "Bearer secret"
        eventually(lambda: len(stack.http.get("/v1/status").json()["workers"]) == 2)
        workers = stack.http.get("/v1/status").json()["workers"]
        found["workers"] = sorted([each["queues"], each["slots"], each["threads"]] for each in workers)
        for name, (path, body) in PROBES.items():
            response = stack.http.post(path, json=body)
            found[name] = [response.status_code, response.json().get("code")]
        found["max_dataset_bytes"] = stack.http.post("/v1/datasets", content=b"1\n" * 51).status_code
        found["key_prefix"] = bool(stack.redis.exists("released:format"))
        for number, port in enumerate(ports):
            url = f"http://127.0.0.1:{port}/readyz"
            eventually(lambda url=url: httpx.get(url, trust_env=False).json().get("workers"))
            command = ["submit", "knapsack-01-solve", "-", "--wait", "--url", url.removesuffix("/readyz")]
            found[f"serve {number}"] = stack.run(*command, input=json.dumps(ITEMS), api_key="secret").stdout
        for name in ("serve", "serve-2"):
            stack.processes[name].terminate()
            found[f"{name} exits with"] = stack.processes[name].wait(60)

        known = {**stack.settings, "url": stack.url}
        doctor = subprocess.run([*PARETOQ, "doctor", "--json"], env=environment(**known), capture_output=True)
        findings = [each["message"] for each in json.loads(doctor.stdout)["findings"]]
        found["unknown"] = [
            name for name in known if any(f"PARETOQ_{name.upper()} is not" in each for each in findings)
        ]
    return steady(found)
