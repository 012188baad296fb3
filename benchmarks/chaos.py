"""20,000 jobs under 50 random kills, then how quickly the service rescues, cancels, answers and refuses.

Parts are made short, so that each long job splits. Every other setting is at its default, so a lease lasts 15 s.
"""

import random
import signal
import statistics
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil

from benchmarks.measuring import header, row, timed
from paretoq import Client
from paretoq_specs import jsontext
from tests import workloads
from tests.load import audit, finished_total, mixed
from tests.stack import Stack
from tests.waiting import alive, eventually

KILLS, JOBS_A_KILL = 50, 400


def kill(stack, victim, chance):
    if victim in ("solver", "pool process"):
        pool = eventually(lambda: stack.pool_processes("short") + stack.pool_processes("long"))
        with suppress(psutil.Error):
            chance.choice(stack.solvers() or pool if victim == "solver" else pool).kill()
    else:
        stack.kill(victim)
        stack.start(victim)


def random_kills(stack):
    chance, victims, jobs = random.Random(0), Counter(), mixed(JOBS_A_KILL - 2, 2)
    started, batches = time.monotonic(), []
    with ThreadPoolExecutor(1) as sender, Client(stack.url, retry_s=120) as client:
        for _ in range(KILLS):
            sending = sender.submit(client.submit_batch, jobs)
            time.sleep(chance.uniform(0.02, 0.2))  # anywhere from mid-request to mid-run
            victims[
                victim := chance.choice(["solver", "pool process", "short", "long", "api", "scheduler", "redis"])
            ] += 1
            kill(stack, victim, chance)
            batches.append(sending.result())
    for batch in batches:
        audit(stack.client, batch, jobs, timeout_s=300)
    assert finished_total(stack) == KILLS * JOBS_A_KILL
    totals = stack.ledger().health.overview().totals
    print(f"{KILLS * JOBS_A_KILL:,} jobs each ended once with the right answer in {time.monotonic() - started:.0f} s.")
    print(f"Kills: {dict(victims)}. Rescues: {totals['rescues']}. Parts: {totals['parts']}.")


def running(stack):
    job = stack.client.submit(**workloads.unsplittable())
    eventually(lambda: stack.client.status(job).status == "running")
    time.sleep(0.5)
    return job


def reactions(stack):
    client = stack.client
    header("from", "until", "seconds")

    def orphan():
        stack.kill("long")
        stack.spawn("long")
        eventually(lambda: client.status(job).attempts == 2)

    job = running(stack)
    row("SIGKILL of a whole worker", "its job runs again", timed(orphan)[0])
    time.sleep(0.5)
    [solver] = stack.solvers()
    row(
        "cancelling a running long job",
        "its process is gone",
        timed(lambda: client.cancel(job) and eventually(lambda: not alive(solver)))[0],
    )

    job, batch, waits = running(stack), client.submit_batch([workloads.knapsack(0, count=20)] * 50_000), []
    while client.batch(batch).counts["queued"]:
        waits.append(timed(lambda: client.execute(**workloads.tiny()))[0])
    row(
        "a short job, with the long slot busy and a batch of 50,000 waiting",
        f"its answer (worst of {len(waits)})",
        max(waits),
    )
    client.cancel(job)

    large = jsontext.dumps({"criteria": workloads.minimised(3), "rows": workloads.sphere(1_000_000, 3)})
    with ThreadPoolExecutor(1) as sender:
        sending, waits = (
            sender.submit(
                stack.http.post, "/v1/jobs", content=b'{"tool":"front-sort","version":"1.0.0","input":%b}' % large
            ),
            [],
        )
        while not sending.done():
            waits.append(timed(lambda: client.execute(**workloads.tiny()))[0])
    client.wait(sending.result().json()["id"])
    name = f"a short job, while a body of {len(large) >> 20} MiB is checked"
    row(name, f"its answer (worst of {len(waits)}; median {statistics.median(waits):.3f})", max(waits))

    cell = b'{"criteria":[{"direction":"minimize"}],"rows":[[%b]]}'
    for name, body in (
        ("1e999999999", cell % b"1e999999999"),
        ("a megabyte of digits", cell % (b"7" * 2**20)),
        ("100,000 nested brackets", b"[" * 100_000 + b"]" * 100_000),
    ):
        seconds, response = timed(
            lambda body=body: stack.http.post("/v1/tools/front-sort/versions/1.0.0/execute", content=body)
        )
        row(f"sending {name}", f"{response.status_code}, in {len(response.content)} bytes", seconds)

    for name, fault in (
        ("frozen", lambda: stack.signal("redis", signal.SIGSTOP)),
        ("dead", lambda: stack.kill("redis")),
    ):
        fault()
        with ThreadPoolExecutor(50) as senders:
            answers = list(
                senders.map(lambda _: timed(lambda: stack.http.post("/v1/jobs", json=workloads.tiny())), range(50))
            )
        assert {response.status_code for _, response in answers} == {503}
        row(f"50 requests at once with Redis {name}", "the last 503", max(seconds for seconds, _ in answers))
    row(
        "restarting Redis",
        "a job is answered",
        timed(lambda: stack.start("redis").client.execute(**workloads.tiny()))[0],
    )


if __name__ == "__main__":
    for part in (random_kills, reactions):
        with Stack(part_s=0.05) as stack:
            part(stack.start())
