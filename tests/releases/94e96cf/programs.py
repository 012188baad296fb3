"""Programs that use what this release added: commands, Python functions, the client and routes."""

import inspect
import json
import shlex
import shutil
from contextlib import suppress
from pathlib import Path
from string import Template

import numpy as np
import pandas as pd

import paretoq
from tests.receiver import Receiver
from tests.releases import steady
from tests.releases.facf773.python import CRITERIA, ITEMS, parameters, refusal, shown
from tests.waiting import eventually

FOLDER = Path(__file__).parent
FILES = FOLDER / "files"
FUNCTIONS = ["front", "choose", "check", "sort", "hypervolume", "compare", "knapsack", "evaluate", "report", "solve"]


def lines():
    return [line for line in (FOLDER / "commands.txt").read_text().splitlines() if line and not line.startswith("#")]


def commands(run, folder, nowhere):
    """`run` takes a command's words and its folder, and goes to the service."""
    shutil.copytree(FILES, folder, dirs_exist_ok=True)
    names = {"NOWHERE": nowhere, "HOOK": nowhere}
    found = {}
    for line in lines():
        words = shlex.split(Template(line).substitute(names))
        name = words.pop(0)[:-1] if words[0].endswith("=") else None
        done = run(*words, cwd=folder)
        answer = found[line] = {"status": done.returncode}
        if name:
            names[name] = done.stdout.strip()
        with suppress(ValueError):
            answer["json"] = [json.loads(each) for each in done.stdout.replace(nowhere, "<nowhere>").splitlines()]
    return steady(found)


def functions():
    frame = pd.read_csv(FILES / "small.csv")
    points = np.array([[1, 5], [3, 3], [5, 1], [4, 4]])
    two = {"maximize": "accuracy", "minimize": ["cost"], "id": "name"}
    by_case = {"candidate": "model", "case": "case", "maximize": "solved"}
    results = {
        "front": paretoq.front(frame, **two, where="weeks > 1"),
        "front of dicts": paretoq.front(frame.dropna().to_dict("records"), **two, epsilon={"cost": 0.5}),
        "front of a file": paretoq.front(FILES / "units.md", maximize="score", minimize="time"),
        "choose": paretoq.choose(frame, **two, at_least={"accuracy": 0.7}, order="cost"),
        "sort": paretoq.sort(points, select=3),
        "hypervolume": paretoq.hypervolume(points, reference=[6, 6], contributions=True),
        "compare": paretoq.compare({"old": points[:2], "new": points}, reference=6),
        "knapsack": paretoq.knapsack(frame, weight="weeks", value="accuracy", capacity=6, id="name"),
    }
    found = {
        name: {"indices": each.indices, "ids": each.ids, "units": each.units, "json": each.to_dict()}
        | {"columns": list(map(str, each.to_frame().columns)), "skipped": each.skipped}
        for name, each in results.items()
    }
    judged = paretoq.front(FILES / "cases.csv", **by_case, minimize="seconds", confidence=0.95)
    found["verdicts"] = [each["verdict"] for each in judged.to_dict()["candidates"]]
    gate = paretoq.check(FILES / "cases.csv", **by_case, baseline="strong", challenger="poor")
    found["check"] = [bool(gate), gate.verdict, gate.exit_code, gate.ids]
    found["report"] = paretoq.report(frame, **two).ids
    found["a misspelt column"] = refusal(paretoq.front, frame, maximize="acuracy")
    found["exports"] = dict.fromkeys(paretoq.__all__, True)
    found["signatures"] = {name: parameters(getattr(paretoq, name)) for name in FUNCTIONS}
    return steady(json.loads(json.dumps(found)))


def client_calls(client):
    holders = {"Client": client, "frontiers": client.frontiers, "deliveries": client.deliveries}
    signatures = {
        f"{holder}.{name}": parameters(method)
        for holder, instance in holders.items()
        for name, method in inspect.getmembers(instance, inspect.ismethod)
        if not name.startswith("_")
    }
    with Receiver() as receiver:
        found = {name: shown(value) for name, value in _calls(client, receiver)}
    text = json.dumps(found | {"signatures": signatures}).replace(receiver.url, "<receiver>")
    return steady(json.loads(text))


def _calls(client, receiver):
    frontiers = client.frontiers
    frontiers.put("told", CRITERIA, shipped="old", webhooks=[receiver.hook()])
    yield "add a frame", frontiers.add("told", pd.DataFrame({"id": ["old"], "score": [0.7], "cost": [2]}), id="id")
    client.wait(frontiers.recompute("told"))
    better = [{"id": "new", "values": {"score": 0.8, "cost": 1}}]
    frontiers.add("told", better)
    yield "a generation", client.wait(frontiers.recompute("told")).result
    yield "diff", frontiers.diff("told", 1, 2)
    [event] = eventually(lambda: receiver.events("frontier.shipped_beaten"))
    yield "an event", {"type": event["type"], "timestamp": event["timestamp"], "data": event["data"]}
    yield "ship", frontiers.ship("told", "new").shipped
    yield "ship nobody", refusal(frontiers.ship, "told", "nobody")
    job = client.wait(client.submit("knapsack-01-solve", "1.0.0", ITEMS, priority=-3, webhook=receiver.hook()))
    [event] = eventually(lambda: receiver.events("job.finished"))
    yield "a job's event", event["data"]
    yield "its delivery", [each.type for each in client.deliveries.all(job=job.id)]
    yield "delete", [client.delete(job), refusal(client.status, job)]
    yield "delete a data set", client.delete_dataset(client.upload([[1, 2]]).id)


def routes(http):
    """Asked after `client_calls`."""
    paths = [
        "/v1/frontiers/told/standing?find=NEW",
        "/v1/frontiers/told/standing/candidate?id=old&limit=1&offset=0",
        "/v1/frontiers/told/candidates/new?limit=1&offset=1",
        "/v1/frontiers/told/generations?summary=true&limit=1",
        "/v1/jobs?single=true&find=nothing",
    ]
    found = {path: http.get(path).json() for path in paths}
    options = json.dumps({"criteria": [{"name": "time", "direction": "minimize"}]})
    file = {"content": (FILES / "units.md").read_bytes(), "headers": {"Content-Type": "application/octet-stream"}}
    job = http.post("/v1/files/read", params={"name": "units.md", "options": options}, **file).json()
    found["a file"] = http.get(f"/v1/jobs/{job['id']}?wait=60").json()["result"]
    found["quota"] = dict.fromkeys(http.get("/v1/status").json()["quota"], True)
    described = http.get("/openapi.json").json()["paths"]
    found["operations"] = {
        path: {verb: each["operationId"] for verb, each in described[path].items()} for path in described
    }
    return steady(found)
