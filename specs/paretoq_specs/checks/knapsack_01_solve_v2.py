"""knapsack-01-solve 2.x: no sum may overflow."""

from paretoq_specs.checks.submission import Submission
from paretoq_specs.errors import LimitExceeded

_SHORT_ITEMS, _SHORT_WORK = 1000, 2_000_000


def check(submission: Submission) -> bool:
    items, limit = submission.document["items"], submission.tool_limits["max_total"]
    for field in ("weight", "value"):
        if (total := sum([int(item[field]) for item in items if item[field] > 0])) > limit:
            raise LimitExceeded.at("/items", f"the {field}s add up to {total:,}, over {limit:,}; use a coarser unit")
    return is_short(len(items), int(submission.document["capacity"]))


def is_short(items: int, capacity: int) -> bool:
    return items <= _SHORT_ITEMS and items * (capacity + 1) <= _SHORT_WORK
