"""front-sort 1.x."""

from paretoq_specs import sizes
from paretoq_specs.checks.submission import Submission


def check(submission: Submission) -> bool:
    return submission.table().rows <= sizes.SMALL_ROWS
