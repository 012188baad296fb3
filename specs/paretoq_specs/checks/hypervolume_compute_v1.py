"""hypervolume-compute 1.x: options that go together, and the reach of exact rationals."""

import math
from fractions import Fraction

from paretoq_specs import sizes
from paretoq_specs.checks.submission import Submission
from paretoq_specs.errors import InvalidInput, LimitExceeded
from paretoq_specs.tables import Outline


def check(submission: Submission) -> bool:
    document, table = submission.document, submission.table()
    reference = submission.reference(table.bounds())
    if document.get("method") == "estimate":
        for option in ("contributions", "exact"):
            if document.get(option):
                raise InvalidInput.at(f"/{option}", f'an estimate cannot give "{option}"; drop one of the two')
        return False
    for option in ("seed", "relative_error"):
        if option in document:
            raise InvalidInput.at(
                f"/{option}", f'"{option}" belongs to an estimate; add "method": "estimate" or drop it'
            )
    if document.get("exact") and reference:
        _check_exact(table, reference, submission)
    rational = bool(document.get("exact") or document.get("contributions"))
    return sizes.is_small(table) and sizes.volume_is_quick(table.rows, table.width, table.columns(), rational=rational)


def _check_exact(table: Outline, reference: list[Fraction], submission: Submission) -> None:
    by_width = submission.tool_limits["max_exact_rows_by_criteria"]
    most = sizes.rows_for(table.width, {int(width): rows for width, rows in by_width.items()})
    if table.rows > most:
        message = (
            f'"exact" takes at most {most:,} rows of {table.width} criteria, and there are {table.rows:,}; drop it'
        )
        raise LimitExceeded.at("/exact", message)
    digits = submission.tool_limits["max_exact_denominator_digits"]
    room = 10**digits
    for column, point in zip(table.columns(), reference, strict=True):
        common = point.denominator
        for row in range(table.rows):
            common = math.lcm(common, column.exact(row).denominator)
            if common > room:
                raise LimitExceeded.at("/exact", f'the common denominator passes {digits:,} digits; drop "exact"')
        room //= common
