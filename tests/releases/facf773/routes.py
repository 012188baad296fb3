"""Every HTTP route and parameter: its status, its type of content, the headers that programs read, and its answer."""

import json
import re

from tests.releases import steady
from tests.releases.facf773.python import CRITERIA, INPUTS, ITEMS, TABLE


def answers(http):
    found = {}

    def ask(method, path, label="", *, keys_only=False, **request):
        response = http.request(method, path, **request)
        kind = response.headers.get("content-type", "").partition(";")[0]
        body = [json.loads(line) for line in response.text.splitlines()] if "json" in kind else None
        found[steady(f"{method} {path} {label}".strip())] = {
            "status": response.status_code,
            "type": kind,
            "headers": {name: True for name in ("location", "retry-after") if name in response.headers},
            "body": dict.fromkeys(body[0], True) if keys_only else body,
        }
        return body[0] if body else response.text

    for path in ("/", "/healthz", "/v1/no-such-route"):
        ask("GET", path)
    for path in ("/readyz", "/v1/status", "/v1/tools", "/v1/tools/front-sort/versions/1.0.0"):
        ask("GET", path, keys_only=True)
    described = ask("GET", "/openapi.json", keys_only=True)["paths"]
    found["operations"] = {
        path: {verb: each["operationId"] for verb, each in described[path].items()} for path in described
    }
    for tool, version, input in INPUTS:
        ask("POST", f"/v1/tools/{tool}/versions/{version}/execute", json=input)
    found["metrics"] = dict.fromkeys(re.findall(r"^# TYPE (.*)$", ask("GET", "/metrics"), re.MULTILINE), True)
    _jobs(ask)
    _frontiers(ask)
    return steady(found)


def _jobs(ask):
    job, key = {"tool": "knapsack-01-solve", "version": "1.0.0", "input": ITEMS}, {"Idempotency-Key": "routes"}
    id = ask("POST", "/v1/jobs", json=job | {"time_limit_s": 60}, headers=key)["id"]
    ask("GET", f"/v1/jobs/{id}?wait=60")
    ask("GET", f"/v1/jobs/{id}/result")
    ask("POST", f"/v1/jobs/{id}/cancel")
    ask("GET", "/v1/jobs?status=succeeded&tool=knapsack-01-solve&limit=1&cursor=", keys_only=True)
    ask("POST", "/v1/jobs", "with a used key", json=job, headers=key)
    ask("POST", "/v1/jobs", "with bad input", json=job | {"input": ITEMS | {"capacity": -1}})
    ask("POST", "/v1/jobs", "with bad JSON", content=b"{")
    ask("POST", "/v1/jobs", "from a form", data={"a": "b"})
    ask("POST", "/v1/jobs", "from another site", json=job, headers={"Origin": "https://example.org"})
    ask("PUT", "/v1/jobs")
    lines = {"content": json.dumps(job), "headers": {"Content-Type": "application/x-ndjson"}}
    ask("POST", "/v1/batches", "as lines", keys_only=True, **lines)
    entries = [job | {"custom_id": name} for name in "ab"]
    id = ask("POST", "/v1/batches", json={"jobs": entries}, headers=key, keys_only=True)["id"]
    ask("GET", f"/v1/batches/{id}?wait=60")
    ask("GET", f"/v1/batches/{id}/results?offset=1")
    ask("POST", f"/v1/batches/{id}/cancel")
    ask("GET", "/v1/batches?limit=1&cursor=", keys_only=True)
    id = ask("POST", "/v1/datasets", content=b"a,b\n1/3,4\n2,3\n", headers={"Content-Type": "text/csv"})["id"]
    ask("GET", f"/v1/datasets/{id}")


def _frontiers(ask):
    base, schedule = "/v1/frontiers/routes", {"cron": "0 2 1 1 *", "timezone": "Asia/Tokyo"}
    ask("PUT", base, json={"criteria": CRITERIA})
    ask("PUT", base, "again", json={"criteria": CRITERIA, "epsilon": [0, 0.1], "schedule": schedule})
    rows = [
        {"id": f"c/{at}", "values": {"score": s, "cost": c}, "metadata": {"n": at}, "measured_at": "2026-01-01"}
        for at, (s, c) in enumerate(TABLE["rows"])
    ]
    id = ask("POST", f"{base}/candidates?recompute=true", json={"candidates": rows})["job"]["id"]
    ask("GET", f"/v1/jobs/{id}?wait=60", "a", keys_only=True)
    ask("GET", f"/v1/jobs/{id}/result", "of a recomputation")
    ask("PUT", base, "with other criteria", json={"criteria": CRITERIA[:1]})
    ask("DELETE", f"{base}/candidates/c%2F0")
    id = ask("POST", f"{base}/recompute", headers={"Idempotency-Key": "routes"})["id"]
    ask("GET", f"/v1/jobs/{id}?wait=60", "b", keys_only=True)
    for part in (
        "",
        "/candidates",
        "/candidates/c%2F2",
        "/fronts/2",
        "/standing?limit=2",
        "/archive",
        "/generations/1",
    ):
        ask("GET", base + part)
    for query in ("limit=1", "cursor=2&summary=true"):
        ask("GET", f"{base}/generations?{query}")
    ask("GET", "/v1/frontiers", keys_only=True)
    export = ask("GET", f"{base}/export", keys_only=True)
    ask("DELETE", base)
    ask("POST", f"{base}/import", json=export)
    ask("DELETE", base, "again")
