"""The error of a knapsack's search that had to stop. Its message ends with the best choice, as a JSON object."""

import json
from typing import Any

from paretoq_engine.solvers.knapsack.stopping import Unfinished
from paretoq_specs.errors import JobFailed

_MOST_LISTED = 10_000
_MARK = " The best found: "


def stopped(stop: Unfinished, value: int, weight: int, field: str, listed: list[Any]) -> Exception:
    best: dict[str, Any] = {"value": value, "upper_bound": stop.ceiling, "total_weight": weight}
    if len(listed) <= _MOST_LISTED:
        best[field] = listed
    cause = "reached its time limit" if stop.out_of_time else "needs more memory than the limit allows"
    message = f"the knapsack's search {cause}, within {stop.ceiling - value:,} of the optimum.{_MARK}"
    message += json.dumps(best, separators=(",", ":"))
    return JobFailed(message, "timed_out") if stop.out_of_time else MemoryError(message)


def best_in(message: str) -> dict[str, Any] | None:
    _, mark, best = message.partition(_MARK)
    return json.loads(best) if mark else None
