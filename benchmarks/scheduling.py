"""Fair turns, the express slot, and a job of about a minute in parts."""

import json
import os
import random
import signal
import sys
import time
from datetime import datetime

from benchmarks.measuring import header, row, timed
from benchmarks.neighbour import shared_stack
from paretoq_engine.solvers.context import SolverContext
from paretoq_engine.tools import check
from paretoq_specs.limits import Limits
from tests import workloads
from tests.integration.frontiers_by_hand import set_due
from tests.stack import Stack
from tests.waiting import eventually

MINUTE, SECOND = workloads.volume(120, 13), workloads.volume(80, 11)


def in_process(job, threads=1):
    return timed(
        lambda: check(job["tool"], job["version"], job["input"], Limits()).run(SolverContext(threads))["hypervolume"]
    )


def long_workers(stack, count, threads=1):
    """Started afresh, and warm."""
    stack.kill(*(name for name in stack.processes if name.startswith("long")))
    stack.settings["threads"] = threads
    stack.start(*(f"long-{number}" for number in range(count)))
    stack.client.wait_batch(stack.client.submit_batch([workloads.brief()] * 3 * count))


def attempts(stack, job):
    """The seconds of each attempt on the job or its parts, in the order in which they ended."""
    records = [json.loads(line) for path in stack.folder.glob("long*.log") for line in path.read_text().splitlines()]
    own = [each for each in records if each.get("job_id") == job.id and "seconds" in each]
    return sorted(own, key=lambda each: datetime.fromisoformat(each["time"]))


def scaling():
    unsplit_s, expected = in_process(MINUTE)
    header("hypervolume 120 x 13", "seconds", "speed-up", "parts", "the same bits")
    row("in process, one thread", unsplit_s, 1.0, 0, True)
    with Stack(log_level="debug") as stack:
        client = stack.start("redis", "api", "scheduler").client
        for count, threads in ((1, 1), (2, 1), (1, 2), (5, 1)):
            long_workers(stack, count, threads)
            before = stack.redis.info("commandstats")["cmdstat_evalsha"]["usec"]
            seconds, job = timed(lambda: client.wait(client.submit(**MINUTE)))
            parts = [each["seconds"] for each in attempts(stack, job)[1:-1]]
            row(
                f"{count} x {threads} (workers x threads)",
                seconds,
                unsplit_s / seconds,
                len(parts),
                job.result["hypervolume"] == expected,
            )
            if (count, threads) == (1, 1):
                head_s, times = attempts(stack, job)[0]["seconds"], parts
                gap_s = (seconds - head_s - sum(parts)) / len(parts)
                redis_s = (stack.redis.info("commandstats")["cmdstat_evalsha"]["usec"] - before) / 1e6 / len(parts)
        header(
            "on one worker: before the split, s", "mean part, s", "longest, s", "between two, ms", "Redis a part, ms"
        )
        row(head_s, sum(times) / len(times), max(times), gap_s * 1000, redis_s * 1000)
        header("calculated speed-up", *(f"{count} workers" for count in (8, 64, 256, 1024, 4096)))
        for name, total_s in (("this job", head_s + sum(times)), ("an hour of such parts", 3600)):
            row(
                name,
                *(
                    round(total_s / calculated_s(total_s, count, head_s, times, gap_s, redis_s), 1)
                    for count in (8, 64, 256, 1024, 4096)
                ),
            )


def calculated_s(total_s, workers, head_s, times, gap_s, redis_s):
    """One worker runs it until it splits, and the last parts end up to one length apart. Redis has one core."""
    each_s = sum(times) / len(times)
    at_once = min(workers * each_s / (each_s + gap_s), each_s / redis_s)
    return head_s + (total_s - head_s) / at_once + max(times)


def kills():
    header("at 80% of that job, on two workers", "seconds of solving lost, both slots", "the same bits")
    with Stack(log_level="debug") as stack:
        client, expected = stack.start("redis", "api", "scheduler").client, None
        for number in (None, signal.SIGTERM, signal.SIGKILL):
            long_workers(stack, 2)
            job, lost_s = client.submit(**MINUTE), 0.0
            if number:
                eventually(lambda job=job: (client.status(job).progress or 0) > 0.8, 300)
                began = [int(stack.redis.hget(key, "began") or 0) for key in stack.redis.keys("paretoq:lease:*")]
                for name in ("long-0", "long-1"):
                    os.kill(stack.processes[name].pid, number) if number == signal.SIGTERM else stack.signal(
                        name, number
                    )
                now_ms = stack.ledger().store.now_ms()
                for name in ("long-0", "long-1"):
                    stack.processes[name].wait(60)
                unfinished = [int(stack.redis.hget(key, "began")) for key in stack.redis.keys("paretoq:lease:*")]
                assert len(unfinished) <= max(len(began), 2)
                lost_s = sum(now_ms - each for each in unfinished) / 1000
                stack.start("long-0", "long-1")
            volume = client.wait(job).result["hypervolume"]
            expected = expected or volume
            if number:
                row(signal.Signals(number).name, lost_s, volume == expected)


def express():
    header(
        f"beside jobs that hold every slot; alone it takes {in_process(SECOND)[0]:.1f} s",
        "another owner's job, s",
        "its due recomputation, s",
    )
    for name, hogs in (
        ("a hypervolume", [workloads.endless()]),
        ("a knapsack", [hard_knapsack(0)]),
        ("a knapsack, and four more waiting", list(map(hard_knapsack, range(5)))),
    ):
        with shared_stack() as stack:
            stack.other.wait(stack.other.submit(**workloads.brief()))
            stack.other.frontiers.put("f", [{"name": "x", "direction": "minimize"}], schedule={"cron": "0 2 1 1 *"})
            stack.other.frontiers.add("f", [{"id": str(x), "values": {"x": x}} for x in range(500)])
            held = [stack.client.submit(**hog) for hog in hogs]
            eventually(lambda stack=stack, held=held: stack.client.status(held[0]).status == "running")
            due_ms = stack.ledger().store.now_ms()
            set_due(stack.stores(), "f", due_ms, "other")
            seconds, job = timed(lambda stack=stack: stack.other.wait(stack.other.submit(**SECOND), 60))
            run = eventually(
                lambda stack=stack: (run := stack.other.frontiers.get("f").last_run) and run.finished_at and run
            )
            assert (job.status, run.status, stack.client.status(held[0]).status) == (
                "succeeded",
                "succeeded",
                "running",
            )
            row(name, seconds, run.finished_at.timestamp() - due_ms / 1000)


def hard_knapsack(seed):
    """Groups of nearly equal items, each half the size of the last, and some tiny ones: no bound helps."""
    chance, capacity = random.Random(seed), 10**8
    sizes = [capacity // 2 ** (1 + at % 9) + 1000 for at in range(1400)] + [0] * 600
    items = [{"weight": size + chance.randint(1, 200), "value": size + chance.randint(1, 200)} for size in sizes]
    return workloads.job("knapsack-01-solve", {"items": items, "capacity": capacity}, "2.0.0")


def fairness():
    header("two owners", "result")
    with shared_stack() as stack:
        small = workloads.knapsack(0, count=20)
        backlog = stack.client.submit_batch([small] * 50_000)
        for name, client in (("another owner's", stack.other), ("the same owner's", stack.client)):
            seconds = max(
                timed(lambda client=client: client.wait_batch(client.submit_batch([small] * 10)))[0] for _ in range(5)
            )
            row(f"{name} batch of 10 behind one of 50,000, worst of five", f"{seconds:.2f} s")
        assert stack.client.batch(backlog).counts["queued"]
        stack.client.cancel_batch(backlog)
        sort = workloads.job(
            "front-sort", {"criteria": workloads.minimised(3), "rows": workloads.sphere(500, 3).round(5).tolist()}
        )
        for name, first, second, counts in (
            ("short jobs, one's ten times the other's", small, sort, (50_000, 4000)),
            ("long jobs, one that splits against many small", workloads.endless(), workloads.brief(), (1, 300)),
        ):
            stack.signal("short", signal.SIGSTOP)  # until both backlogs are there
            batches = [
                client.submit_batch([job] * count)
                for client, job, count in zip((stack.other, stack.client), (first, second), counts, strict=True)
            ]
            stack.signal("short", signal.SIGCONT)
            share = sampled_share(stack, 5 if first is small else 30)
            for client, batch in zip((stack.other, stack.client), batches, strict=True):
                assert client.batch(batch).status == "running"
                client.cancel_batch(batch)
            row(f"shares of the slots' time: {name}", f"{share:.0%} and {1 - share:.0%}")


def sampled_share(stack, seconds):
    """By looking at who holds the leases, and not at the ledger's own account."""
    seen, until = [], time.monotonic() + seconds
    # In one step, or the leases that end between two commands would be missed, and those are the short ones.
    holders = stack.redis.register_script("""
        local owners = redis.call('ZRANGE', 'paretoq:leases', 0, -1)
        for at, token in ipairs(owners) do owners[at] = redis.call('HGET', 'paretoq:lease:' .. token, 'owner') end
        return owners""")
    while time.monotonic() < until:
        seen += holders()
        time.sleep(0.007)
    return seen.count(b"other") / (seen.count(b"other") + seen.count(b"busy"))


if __name__ == "__main__":
    for part in (fairness, express, scaling, kills):
        if part.__name__ in sys.argv or not sys.argv[1:]:
            part()
