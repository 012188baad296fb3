"""front-sort 1.x."""

from paretoq_specs import sizes
from paretoq_specs.checks.submission import Submission


def check(submission: Submission) -> bool:
    return sizes.is_small(submission.table())
