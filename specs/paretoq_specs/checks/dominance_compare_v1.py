"""dominance-compare 1.x: each pair names two rows that exist."""

from paretoq_specs import sizes
from paretoq_specs.checks.submission import Submission
from paretoq_specs.criteria import epsilon_of
from paretoq_specs.errors import InvalidInput, quote


def check(submission: Submission) -> bool:
    rows, pairs = submission.table().rows, submission.document["pairs"]
    epsilon_of(submission.document, submission.limits)
    for at, pair in enumerate(pairs):
        if (last := max(pair)) >= rows:
            message = f"there is no row {quote(last)}; the table has {rows:,}, counted from 0"
            raise InvalidInput.at(f"/pairs/{at}/{pair.index(last)}", message)
    return rows <= sizes.SMALL_EPSILON_ROWS and len(pairs) <= sizes.SMALL_LIST
