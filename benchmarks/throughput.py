"""The queue path against bare Celery on the same Redis, which syncs every write, and what a job costs Redis."""

import os
import statistics
import sys

from benchmarks.measuring import header, median_of, row, timed
from tests import workloads
from tests.stack import Stack

JOBS, TRIPS, TURNS = 10_000, 300, 5


def start_bare(stack):
    """One round trip, and many tasks. Only the last of those stores a result, which is as fast as Celery gets."""
    os.environ["PARETOQ_REDIS_URL"] = stack.settings["redis_url"]
    from benchmarks.bare_celery import nothing

    stack.spawn(
        "bare", [sys.executable, "-m", "celery", "-A", "benchmarks.bare_celery", "worker", "-c", "2", "-l", "ERROR"]
    )

    def many():
        for _ in range(JOBS - 1):
            nothing.apply_async(ignore_result=True)
        nothing.delay().get(timeout=120)

    return lambda: nothing.delay().get(timeout=60), many


def start_ours(stack):
    client = stack.start("api", "short", "long", "scheduler").client
    client.execute(**workloads.brief())
    jobs = [workloads.knapsack(seed, count=20) for seed in range(JOBS, 2 * JOBS)]

    def many():
        lines = list(client.batch_results(client.wait_batch(client.submit_batch(jobs))))
        assert [line.status for line in lines] == ["succeeded"] * JOBS

    return lambda: client.execute(jobs[0]["tool"], jobs[0]["version"], jobs[0]["input"]), many


def show_costs(stack, name, jobs, action):
    def counters():
        info = stack.redis.info()
        cpu = (info["used_cpu_sys"] + info["used_cpu_user"]) * 1e6
        return info["total_commands_processed"], cpu, info["used_memory"], info["aof_current_size"]

    before = counters()
    action()
    row(name, *(round((after - earlier) / jobs) for earlier, after in zip(before, counters(), strict=True)))


def main():
    with Stack(redis_options=["--auto-aof-rewrite-percentage", "0"]) as stack:
        their_one, their_many = start_bare(stack.start("redis"))
        one, many = start_ours(stack)
        their_one()
        header("a job of 20 items", "Redis commands", "Redis CPU, µs", "bytes kept", "bytes logged")
        show_costs(stack, "by `execute`", 1000, lambda: median_of(one, 1000))
        show_costs(stack, "in a batch", JOBS, many)
        trips = [[median_of(each, TRIPS)[0] * 1000 for each in (their_one, one)] for _ in range(TURNS)]
        # Celery takes ten times as long, so it has one turn among ours.
        turns = [many, many, their_many, many, many]
        rates = [JOBS / timed(each)[0] for each in turns]
    their_rate = rates.pop(turns.index(their_many))
    rate = statistics.median(rates)
    their_trip, trip = map(statistics.median, zip(*trips, strict=True))
    header("", "bare Celery", "paretoq", "paretoq over Celery")
    row("jobs a second", round(their_rate), round(rate), rate / their_rate)
    row("median round trip, ms", their_trip, trip, trip / their_trip)


if __name__ == "__main__":
    main()
