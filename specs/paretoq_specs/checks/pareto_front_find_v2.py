"""pareto-front-find 2.x."""

from paretoq_specs import sizes
from paretoq_specs.checks.submission import Submission
from paretoq_specs.criteria import epsilon_of


def check(submission: Submission) -> bool:
    rows = submission.table().rows
    thinned = epsilon_of(submission.document, submission.limits) is not None
    return rows <= (sizes.SMALL_EPSILON_ROWS if thinned else sizes.SMALL_ROWS)
