"""A load of mixed jobs, and the audit that each ended once with the right answer."""

from collections import Counter
from functools import cache

from paretoq import solve
from tests import workloads


@cache
def _brief_answer(seed):
    return solve(**workloads.brief(seed))


@cache
def _best_value(seed):
    return workloads.best_value(workloads.knapsack(seed)["input"])


def mixed(short, long):
    return [workloads.knapsack(seed) for seed in range(short)] + [
        workloads.brief(seed % 3, custom_id=f"long {seed % 3}") for seed in range(long)
    ]


def finished_total(stack):
    totals = stack.ledger().health.overview().totals
    return sum(count for name, count in totals.items() if name.startswith("finished "))


def audit(client, batch, jobs, timeout_s=120):
    counts = client.wait_batch(batch, timeout_s).counts
    lines = list(client.batch_results(batch))
    assert Counter(line.status for line in lines) == Counter(counts) == Counter(succeeded=len(jobs))
    for job, line in zip(jobs, lines, strict=True):
        assert line.custom_id == job["custom_id"]
        if job["tool"] == "knapsack-01-solve":
            assert line.result["optimum_value"] == _best_value(int(job["custom_id"]))
        else:
            assert line.result == _brief_answer(int(job["custom_id"].split()[1]))
