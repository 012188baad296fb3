"""What one owner's worst requests cost the API and Redis, and how long another owner then waits."""

import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial

import numpy as np
import psutil

from benchmarks.measuring import MIB, header, peak_mib, reset_peak, row
from benchmarks.neighbour import beside_neighbour, shared_stack
from paretoq import QueueFull
from paretoq_specs import jsontext
from tests import workloads
from tests.waiting import eventually

SIZE = 16 * MIB
TABLE = b'"criteria":[{"direction":"minimize"},{"direction":"minimize"}]'
ADD, IMPORT = "/v1/frontiers/f/candidates", "/v1/frontiers/g/import"


def repeated(member):
    """`%d` in it counts."""
    count = SIZE // len(member % 500_000 if b"%" in member else member + b",")
    return b",".join(member % at for at in range(count)) if b"%" in member else b",".join([member] * count)


def job(input):
    return b'{"tool":"front-sort","version":"1.0.0","input":%b}' % input


def bodies():
    rows, digits = repeated(b"[0.5,0.25]"), repeated(b"[100,2]")[: 8 * 1_900_000 - 1]
    candidates, lines = repeated(b'{"id":"%d","values":{"x":1}}'), jsontext.dumps(workloads.knapsack(0, 12)) + b"\n"
    yield "a table", "/v1/jobs", job(b'{%b,"rows":[%b]}' % (TABLE, rows)), 202
    yield "... with a misspelt key", "/v1/jobs", job(b'{%b,"rows":[%b],"crowdng":true}' % (TABLE, rows)), 422
    yield "... with a bad last cell", "/v1/jobs", job(b'{%b,"rows":[%b,[1,null]]}' % (TABLE, digits)), 422
    yield "a list of objects as `input`", "/v1/jobs", job(b"[%b]" % repeated(b'{"a":1}')), 422
    yield "nested empty lists as `criteria`", "/v1/jobs", job(b'{"criteria":[%b]}' % repeated(b"[[[[]]]]")), 422
    yield "one object of a million keys", "/v1/jobs", job(b"{%b}" % repeated(b'"%d":{}')), 422
    yield "candidates", ADD, b'{"candidates":[%b]}' % candidates, 200
    yield "... the last one bad", ADD, b'{"candidates":[%b,{"id":"","values":{}}]}' % candidates, 422
    yield "... the last one repeated", ADD, b'{"candidates":[%b,{"id":"0","values":{"x":1}}]}' % candidates, 422
    yield "a list sent to import", IMPORT, b"[%b]" % repeated(b"{}"), 422
    yield "JSON Lines", "/v1/batches", lines * (SIZE // len(lines)), 202
    yield "... far too many", "/v1/batches", b"{}\n" * (SIZE // 3), 422
    yield (
        "... the last one bad",
        "/v1/batches",
        (jsontext.dumps(workloads.tiny()) + b"\n") * 49_999 + b"{}".rjust(SIZE // 2),
        422,
    )
    yield "CSV", "/v1/datasets", b"0.5,0.25\n" * (SIZE // 9), 201
    yield "... with a bad last cell", "/v1/datasets", b"0.5,0.25\n" * (SIZE // 9) + b"1,x\n", 422


def sent_with_peak(stack, path, body):
    """The status, and the peak resident memory of the API and of the process that checks the body."""
    kind = {"/v1/batches": "application/x-ndjson", "/v1/datasets": "text/csv"}.get(path, "application/json")
    api, parent, peak = *stack.tree("api")[:2], 0
    reset_peak(api.pid)
    with ThreadPoolExecutor(1) as sender:
        sending = sender.submit(stack.http.post, path, content=body, headers={"Content-Type": kind})
        while not sending.done():
            with suppress(OSError, TypeError, psutil.Error):
                peak = max(peak, *(peak_mib(child.pid) for child in parent.children()))
            time.sleep(0.005)
    return sending.result().status_code, peak + peak_mib(api.pid)


def refusals():
    with shared_stack("redis", "api", "short", "scheduler") as stack:
        stack.client.frontiers.put("f", [{"name": "x", "direction": "minimize"}])
        stack.http.post("/v1/jobs", content=b" " * MIB)
        api, parent = stack.tree("api")[:2]
        idle = api.memory_info().rss // MIB + (parent.memory_info().rss - parent.memory_info().shared) // MIB
        header(
            "a body of about 16 MiB",
            "status",
            "seconds",
            "peak beyond idle / size",
            "API afterwards, MiB",
            "neighbour's worst wait, s",
        )
        row("idle", "", "", "", api.memory_info().rss // MIB, "")
        for name, path, body, expected in bodies():
            seconds, (status, peak), wait = beside_neighbour(
                stack, lambda path=path, body=body: sent_with_peak(stack, path, body)
            )
            assert status == expected, (name, status)
            for batch in stack.http.get("/v1/batches").json()["batches"]:
                stack.client.cancel_batch(batch["id"])
            row(name, status, seconds, round((peak - idle) * MIB / len(body), 1), api.memory_info().rss // MIB, wait)


def unfinished(stack, path, length, start):
    connection = socket.create_connection(("127.0.0.1", stack.port), timeout=60)
    head = f"POST {path} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer busy\r\nContent-Length: {length}\r\n\r\n"
    connection.sendall(head.encode() + start)
    return connection


def slow_requests():
    with shared_stack() as stack:
        dataset = stack.client.upload(np.random.default_rng(0).random((2_000_000, 2))).id
        choose = {"criteria": workloads.minimised(2), "dataset": dataset, "method": "hypervolume"}
        batch = jsontext.dumps(
            {
                "jobs": [workloads.job("candidates-choose", choose | {"constraints": [{"criterion": 0, "max": 0.9}]})]
                * 2000
            }
        )

        def abandoned():
            for _ in range(4):
                with unfinished(stack, "/v1/batches", len(batch), batch):
                    time.sleep(1)
            eventually(lambda: len(stack.tree("api")) == 2)
            return "no checking process is left"

        def stalled():
            with ExitStack() as callers:
                held = [
                    callers.enter_context(unfinished(stack, "/v1/jobs", 64 * MIB, b" " * 32 * MIB)) for _ in range(40)
                ]
                memory, answers = (
                    stack.tree("api")[0].memory_info().rss // MIB,
                    [each.recv(12)[-3:].decode() for each in held],
                )
            return f"{answers.count('400')} get 400 and {answers.count('429')} get 429; the API holds {memory} MiB"

        header("the busy owner sends", "outcome", "seconds", "neighbour's worst wait, s")
        for name, action in (
            (
                "2,000 jobs whose check each reads 2,000,000 rows",
                lambda: stack.http.post("/v1/batches", content=batch).json()["code"],
            ),
            ("four such batches, each abandoned after 1 s", abandoned),
            ("40 uploads that stall after 32 MiB", stalled),
        ):
            seconds, outcome, wait = beside_neighbour(stack, action)
            row(name, outcome, seconds, wait)


def overfill(client, sort):
    """Large results among small jobs and large inputs, until all that was accepted has ended or waits for room."""
    batch, chance = client.submit_batch([workloads.job("front-sort", sort)] * 14), np.random.default_rng(0)
    for _ in range(20):
        with suppress(QueueFull):
            client.submit_batch([workloads.tiny()] * 20)
            client.submit(
                "front-sort", "1.0.0", {"criteria": sort["criteria"], "rows": chance.random((1000, 2)).tolist()}
            )

    def settled():
        status = client.service_status()
        return status.waiting_for_storage == status.quota.waiting_jobs and not list(client.jobs(status="running"))

    eventually(settled, 120)
    return batch


def full_redis():
    header(
        "Redis",
        "succeeded, failed, waiting",
        "peak / maxmemory",
        "neighbour's worst wait, s",
        "a delete to the next result, s",
    )
    for megabytes, quota in ((16, {"max_owner_bytes": 2**40}), (16, {}), (48, {})):
        with shared_stack(redis_options=["--maxmemory", f"{megabytes}mb"], long_slots=2, **quota) as stack:
            row(
                f"{megabytes} MiB, {'no' if quota else 'the default'} quota",
                *filled_and_freed(stack, megabytes, not quota),
            )


def filled_and_freed(stack, megabytes, with_neighbour):
    client, table = stack.client, np.random.default_rng(0).random((300_000, 2))
    sort, spares = {"criteria": workloads.minimised(2), "dataset": client.upload(table).id}, []
    with suppress(QueueFull):
        spares.append(client.upload(table[:200_000]))
    fill = partial(overfill, client, sort)
    _, batch, wait = beside_neighbour(stack, fill) if with_neighbour else (0, fill(), "")
    counts, started = client.batch(batch).counts, time.monotonic()
    for spare in spares:
        client.delete_dataset(spare)
        eventually(lambda: client.batch(batch).counts["succeeded"] > counts["succeeded"])
    ended = ", ".join(str(counts[status]) for status in ("succeeded", "failed", "queued"))
    peak = stack.redis.info()["used_memory_peak"] / MIB / megabytes
    return ended, peak, wait, time.monotonic() - started if spares else ""


if __name__ == "__main__":
    for part in (refusals, slow_requests, full_redis):
        if part.__name__ in sys.argv or not sys.argv[1:]:
            part()
