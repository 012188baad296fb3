"""Memory under steady load with short retention, and submissions beside 1,000 waiting pollers."""

import argparse
import itertools
import resource
import socket
import time

from benchmarks.measuring import MIB, header, median_of, row
from tests import workloads
from tests.stack import Stack

POLLERS = 1000


def steady_load(stack, minutes):
    client, started, jobs, seeds = stack.client, time.monotonic(), 0, itertools.count()
    header("minute", "jobs so far", "API MiB", "short worker MiB", "long worker MiB", "scheduler MiB", "Redis MiB")
    for minute in range(1, minutes + 1):
        while time.monotonic() < started + 60 * minute:
            turn = time.monotonic()
            batch = client.submit_batch([workloads.knapsack(next(seeds)) for _ in range(200)])
            long = client.submit(**workloads.volume(400, 6, next(seeds)))
            for _ in range(20):
                assert client.execute(**workloads.tiny()) == workloads.TINY_ANSWER
            assert len(list(client.batch_results(client.wait_batch(batch)))) == 200
            assert client.wait(long).status == "succeeded"
            jobs += 221
            time.sleep(max(0, turn + 0.5 - time.monotonic()))
        used = [
            sum(each.memory_info().rss for each in stack.tree(name)) for name in ("api", "short", "long", "scheduler")
        ]
        row(minute, f"{jobs:,}", *(f"{size / MIB:.1f}" for size in (*used, stack.redis.info()["used_memory"])))


def pollers(stack):
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    stack.kill("long")
    waiting = stack.client.submit_batch([workloads.brief()] * POLLERS)

    def submit_ms():
        return median_of(lambda: stack.client.submit(**workloads.tiny()), 1000)[0] * 1000

    alone = submit_ms()
    connections = [socket.create_connection(("127.0.0.1", stack.port)) for _ in range(POLLERS)]
    for number, connection in enumerate(connections):
        connection.sendall(f"GET /v1/jobs/{waiting.id}-{number}?wait=60 HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
    time.sleep(2)
    beside, clients = submit_ms(), stack.redis.info()["connected_clients"]
    stack.client.cancel_batch(waiting)
    for connection in connections:
        with connection, connection.makefile("rb") as answer:
            while answer.readline().strip():
                pass
            assert b'"cancelled"' in answer.read1()
    print(
        f"\nA submission takes {alone:.2f} ms alone and {beside:.2f} ms beside {POLLERS:,} pollers; "
        f"Redis has {clients} clients."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=10)
    with Stack(retention_s=10) as stack:
        steady_load(stack.start(), parser.parse_args().minutes)
        pollers(stack)
