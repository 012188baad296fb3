"""knapsack-01-solve 1.x: the cap on work."""

from paretoq_specs.checks.submission import Submission
from paretoq_specs.errors import LimitExceeded


def check(submission: Submission) -> bool:
    items, capacity = len(submission.document["items"]), int(submission.document["capacity"])
    work, limit = items * (capacity + 1), submission.tool_limits["max_work_units"]
    if work > limit:
        raise LimitExceeded.at(
            "/capacity",
            f"{items} items x (capacity {capacity:,} + 1) is {work:,} units of work, over {limit:,}; "
            f"lower the capacity to {limit // items - 1:,} or use version 2.0.0",
        )
    return True
