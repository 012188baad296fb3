"""A store with all that a frontier can hold, for two owners, and the answers that it gives."""

import hashlib
import json

from paretoq import Client
from tests.receiver import SECRET
from tests.releases.facf773.python import CRITERIA

KEYS = {"team a": "first-secret", "team b": "second-secret"}
SETTINGS = {"api_keys": "team a:first-secret,team b:second-secret", "webhook_hosts": "127.0.0.1", "precompile": False}
HOOK = {"url": "http://127.0.0.1:9/private", "secret": SECRET, "events": ["frontier.failed"]}
NAMES = {"team a": ["same: é", "large", "sourced", "empty"], "team b": ["same: é"]}
_LONGEST_KEPT_WHOLE = 20_000


def fill(stack):
    with Client(stack.url, KEYS["team a"]) as client:
        frontiers = client.frontiers
        frontiers.put(
            "same: é", CRITERIA, confidence=0.9, shipped="0", webhooks=[HOOK], schedule={"cron": "0 2 29 2 *"}
        )
        for night in range(3):
            results = {"score": [(case + night) % 3 // 2 for case in range(30)], "cost": [3 - night] * 30}
            frontiers.add(
                "same: é", [{"id": str(night), "cases": {"ids": list(map(str, range(30))), "results": results}}]
            )
            client.wait(frontiers.recompute("same: é"))
        failed = {"candidates": [], "failed": [{"id": "1", "reason": "it timed out"}]}
        stack.http.post("/v1/frontiers/same: é/candidates", json=failed, headers=_as("team a")).raise_for_status()

        # Its candidates fill several pages.
        frontiers.put("large", CRITERIA, max_size=5)
        padding = {"note": "made up " * 40}
        large = [{"id": f"c{n}", "values": {"score": n % 37, "cost": n % 41}, "metadata": padding} for n in range(800)]
        frontiers.add("large", large)
        client.wait(frontiers.recompute("large"))

        source = stack.settings["source_dir"] / "night.csv"
        source.write_text("id,score,cost\na,1,2\nb,2,3\nc,0,4\n")
        frontiers.put("sourced", CRITERIA, source={"pattern": "night.csv", "id": "id"})
        client.wait(frontiers.recompute("sourced"))
        source.unlink()
        assert client.wait(frontiers.recompute("sourced")).status == "failed"
        frontiers.put("empty", CRITERIA)
    with Client(stack.url, KEYS["team b"]) as client:
        client.frontiers.put("same: é", CRITERIA)
        client.frontiers.add("same: é", [{"id": "\0theirs", "values": {"score": "1/3", "cost": 10**20 + 1}}])


def answers(http):
    parts = ["", "/candidates", "/generations", "/generations?summary=true", "/standing?limit=1000", "/archive"]
    found = {}
    for owner, names in NAMES.items():
        found[owner] = http.get("/v1/frontiers", headers=_as(owner)).json()
        for name in names:
            for part in parts:
                answer = http.get(f"/v1/frontiers/{name}{part}", headers=_as(owner)).raise_for_status().json()
                found[f"{owner} {name}{part}"] = _shortened(answer)
    return found


def _shortened(answer):
    text = json.dumps(answer, sort_keys=True)
    return answer if len(text) <= _LONGEST_KEPT_WHOLE else hashlib.sha256(text.encode()).hexdigest()


def _as(owner):
    return {"Authorization": f"Bearer {KEYS[owner]}"}
