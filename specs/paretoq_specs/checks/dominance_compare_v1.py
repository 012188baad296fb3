"""dominance-compare 1.x: each pair names two rows that exist."""

from paretoq_specs import sizes
from paretoq_specs.checks.submission import Submission
from paretoq_specs.criteria import epsilon_of
from paretoq_specs.errors import InvalidInput, quote


def check(submission: Submission) -> bool:
    table, pairs = submission.table(), submission.document["pairs"]
    epsilon_of(submission.document, submission.limits)
    for at, pair in enumerate(pairs):
        if (last := max(pair)) >= table.rows:
            message = f"there is no row {quote(last)}; the table has {table.rows:,}, counted from 0"
            raise InvalidInput.at(f"/pairs/{at}/{pair.index(last)}", message)
    return len(pairs) <= sizes.SMALL_LIST and sizes.is_small(table, epsilon=True)
