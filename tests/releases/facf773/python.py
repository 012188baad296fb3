"""The names that `paretoq` exports, and what their methods return."""

import inspect
import json

import numpy as np
import pandas as pd

import paretoq
from tests.releases import steady

CRITERIA = [{"name": "score", "direction": "maximize"}, {"name": "cost", "direction": "minimize"}]
TABLE = {"criteria": CRITERIA, "rows": [[0.9, 4], ["4/5", 1], [0.7, 2], [0.85, "2.5"]]}
ITEMS = {"items": [{"weight": 2, "value": 3}, {"weight": 3, "value": 4}], "capacity": 4}
RUN = {"success": True, "duration_ms": 250, "prompt_tokens": 10, "completion_tokens": 5, "quality_score": 0.5}
INPUTS = [
    ("pareto-front-find", "1.0.0", {"criteria": [{"direction": "minimize"}], "rows": [["1/3"], ["2"]]}),
    ("pareto-front-find", "2.0.0", TABLE | {"epsilon": {"score": 0.05}}),
    ("front-sort", "1.0.0", TABLE | {"select": 2}),
    ("dominance-compare", "1.0.0", TABLE | {"pairs": [[1, 2], [2, 1], [0, 1], [3, 3]]}),
    ("hypervolume-compute", "1.0.0", TABLE | {"reference": [0, 5], "exact": True, "contributions": True}),
    ("fronts-compare", "1.0.0", {"criteria": CRITERIA, "sets": [{"name": "a", "rows": TABLE["rows"]}]}),
    ("candidates-choose", "1.0.0", TABLE | {"constraints": [{"criterion": "cost", "max": 3}], "weights": [3, 1]}),
    ("knapsack-01-solve", "1.0.0", ITEMS),
    ("knapsack-01-solve", "2.0.0", ITEMS | {"tie_break": "lexicographic"}),
    ("objectives-evaluate", "1.0.0", {"candidates": [{"id": "a", "runs": [RUN]}], "cost_per_1k_tokens": 2}),
]
ERRORS = ["BadInput", "Conflict", "InvalidInput", "JobFailed", "LimitExceeded", "NoService", "NotFound"]
ERRORS += ["ParetoqError", "ResultNotReady"]


def endless():
    points = np.abs(np.random.default_rng(0).normal(size=(150, 20)))
    rows = points / np.linalg.norm(points, axis=1, keepdims=True)
    return "hypervolume-compute", "1.0.0", {"criteria": [{"direction": "minimize"}] * 20, "rows": rows}


def shown(value):
    if isinstance(value, list):
        return list(map(shown, value))
    return {"class": type(value).__name__, **value.model_dump(mode="json")} if hasattr(value, "model_dump") else value


def refusal(call, *arguments, **options):
    try:
        call(*arguments, **options)
    except paretoq.ParetoqError as error:
        kinds = {name: True for name in ERRORS if isinstance(error, getattr(paretoq, name))}
        return {"is": kinds, "code": error.code, "detail": error.detail, "errors": error.errors}
    except TimeoutError:
        return "TimeoutError"


def parameters(function):
    """Where each may be given by position, and its default."""
    return {
        name: {"position": at if each.kind == each.POSITIONAL_OR_KEYWORD else None, "default": repr(each.default)}
        for at, (name, each) in enumerate(inspect.signature(function).parameters.items())
    }


def answers(url, nowhere):
    found = {"exports": dict.fromkeys(paretoq.__all__, True)}
    with paretoq.Client(url, "a key", timeout_s=100, retry_s=20) as client:
        holders = {"Client": client, "frontiers": client.frontiers}
        found["signatures"] = {"solve": parameters(paretoq.solve), "Client": parameters(paretoq.Client)} | {
            f"{holder}.{name}": parameters(method)
            for holder, instance in holders.items()
            for name, method in inspect.getmembers(instance, inspect.ismethod)
            if not name.startswith("_")
        }
        for part in (_tools, _jobs, _frontiers):
            found |= {name: shown(value) for name, value in part(client)}
    found["no service"] = refusal(paretoq.Client(nowhere, retry_s=0).tools)
    return steady(json.loads(json.dumps(found)))


def _tools(client):
    yield "tools", {f"{tool['id']} {tool['version']}": tool["execute_url"] for tool in client.tools()}
    for tool, version, input in INPUTS:
        yield f"solve {tool} {version}", paretoq.solve(tool, version, input, threads=1)
        yield f"execute {tool} {version}", client.execute(tool, version, input)
    array = np.array([[0.9, 4], [0.8, 1], [0.7, 2]])
    yield "solve an array", paretoq.solve("front-sort", "1.0.0", TABLE | {"rows": array})
    frame = pd.DataFrame({"cost": [4, 1, 2], "name": list("abc"), "score": [0.9, 0.8, 0.7]})
    yield "execute a frame", client.execute("front-sort", "1.0.0", TABLE | {"rows": frame})
    yield "upload", (dataset := client.upload(array))
    yield "execute a data set", client.execute("front-sort", "1.0.0", {"criteria": CRITERIA, "dataset": dataset.id})
    for name, call in (("solve", paretoq.solve), ("execute", client.execute)):
        yield f"{name} no tool", refusal(call, "front-sorting", "1.0.0", TABLE)
        yield f"{name} a bad cell", refusal(call, "front-sort", "1.0.0", TABLE | {"rows": [[1, "x"]]})
        yield f"{name} a bad field", refusal(call, "front-sort", "1.0.0", TABLE | {"selct": 1})
        yield f"{name} too much", refusal(call, "knapsack-01-solve", "1.0.0", ITEMS | {"capacity": 5001})


def _jobs(client):
    job = client.submit("knapsack-01-solve", "1.0.0", ITEMS, time_limit_s=60, idempotency_key="released")
    seen = []
    yield "wait", (done := client.wait(job, 60, on_progress=seen.append))
    yield "a job", [isinstance(job, paretoq.Job), done.final, done["status"], seen[-1] == done]
    yield "status", client.status(job.id)
    yield "result", client.result(job.id)
    yield "jobs", list(client.jobs(status="succeeded", tool="knapsack-01-solve", limit=1))
    slow = client.submit(*endless())
    yield "not ready", [refusal(client.result, slow), refusal(client.wait, slow, 0.01)]
    yield "cancel", [client.cancel(slow).status, refusal(client.result, slow)]
    yield "timed out", refusal(client.result, client.wait(client.submit(*endless(), time_limit_s=0.1)))
    entries = [{"custom_id": name, "tool": "knapsack-01-solve", "version": "1.0.0", "input": ITEMS} for name in "ab"]
    batch = client.submit_batch(entries, idempotency_key="released")
    yield "wait_batch", client.wait_batch(batch, 60, on_progress=seen.append)
    yield "batch", [client.batch(batch.id), client.cancel_batch(batch), isinstance(batch, paretoq.Batch)]
    yield "batch_results", (results := list(client.batch_results(batch)))
    yield "a result", isinstance(results[0], paretoq.BatchResult)
    yield "service_status", dict.fromkeys(client.service_status().model_dump(), True)


def _frontiers(client):
    frontiers = client.frontiers
    yield "put", frontiers.put("python", CRITERIA, reference={"score": 0, "cost": 5}, max_size=2)
    rows = [{"id": f"c{at}", "values": {"score": s, "cost": c}} for at, (s, c) in enumerate(TABLE["rows"])]
    yield "add", frontiers.add("python", rows, cost_per_1k_tokens=1)
    yield "recompute", client.wait(frontiers.recompute("python")).result
    yield "get", frontiers.get("python")
    yield "all", [each for each in frontiers.all() if each.name == "python"]
    yield "candidate", frontiers.candidate("python", "c2")
    yield "history", list(frontiers.history("python"))
    yield "generation", frontiers.generation("python", 1)
    yield "front", frontiers.front("python", rank=2)
    yield "archive", (archive := frontiers.archive("python"))
    yield "add the archive", frontiers.add("python", archive)
    yield "remove", [frontiers.remove("python", "c0"), refusal(frontiers.remove, "python", "c0")]
    yield "restore", frontiers.restore("python copy", export := frontiers.export("python"))
    yield "conflict", refusal(frontiers.restore, "python copy", export)
    yield "delete", [frontiers.delete("python"), frontiers.delete("python copy"), refusal(frontiers.get, "python")]
