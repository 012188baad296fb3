"""pareto-front-find 2.x."""

from paretoq_specs import sizes
from paretoq_specs.checks.submission import Submission
from paretoq_specs.criteria import epsilon_of


def check(submission: Submission) -> bool:
    table = submission.table()
    return sizes.is_small(table, epsilon=epsilon_of(submission.document, submission.limits) is not None)
