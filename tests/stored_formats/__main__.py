import json
from pathlib import Path

from paretoq_frontiers.backup import back_up
from paretoq_ledger.keys import FORMAT_VERSION
from tests import workloads
from tests.receiver import SECRET
from tests.stack import Stack
from tests.stored_formats import make_dump

FILE = Path(__file__).parent / f"format-{FORMAT_VERSION}.json"
HOOK = {"url": "http://127.0.0.1:9/private", "secret": SECRET, "events": ["frontier.failed"]}

with Stack(webhook_hosts="127.0.0.1") as stack:
    client = stack.start("redis", "api", "short", "long").client
    criteria = [{"name": "score", "direction": "maximize"}, {"name": "cost", "direction": "minimize"}]
    schedule = {"cron": "0 2 * * *", "timezone": "Europe/Paris"}
    client.frontiers.put("prompts", criteria, max_size=6, schedule=schedule, webhooks=[HOOK])
    for count in (5, 9):
        candidates = [
            {"id": f"é/{n}", "values": {"score": f"{n % 8}/7", "cost": n * n}, "metadata": {"n": n}}
            for n in range(count)
        ]
        client.frontiers.add("prompts", candidates)
        client.wait(client.frontiers.recompute("prompts"))
    done = client.wait(client.submit(**workloads.tiny()))
    batch = client.wait_batch(client.submit_batch([workloads.tiny(custom_id="a"), workloads.endless(time_limit_s=0.1)]))
    stack.kill("short", "long")
    dataset = client.upload([["1/3", 4], [2, 3], [2, 5]])
    waiting = client.submit("front-sort", "1.0.0", {"criteria": workloads.minimised(2), "dataset": dataset.id})
    parts = (
        "",
        "/export",
        "/generations?summary=true",
        "/fronts/2",
        "/candidates/%C3%A9%2F8",
        "/candidates/%C3%A9%2F4/history",
    )
    paths = [f"/v1/frontiers/prompts{part}" for part in parts]
    paths += ["/v1/jobs", f"/v1/jobs/{done.id}", "/v1/batches", f"/v1/batches/{batch.id}/results"]
    answers = {path: [json.loads(line) for line in stack.http.get(path).text.splitlines()] for path in paths}
    fixture = {"keys": make_dump(stack.redis), "answers": answers, "waiting_job": waiting.id}
    with FILE.open("x") as file:
        file.write(json.dumps(fixture) + "\n")
    back_up(stack.stores().database, FILE.with_suffix(".backup"))
