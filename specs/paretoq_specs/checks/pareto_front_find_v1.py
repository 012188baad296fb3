"""pareto-front-find 1.x: one cell a criterion, each in its canonical spelling."""

import math

from paretoq_specs.checks.submission import Submission
from paretoq_specs.errors import InvalidInput, quote
from paretoq_specs.numbers import canonical, exact


def check(submission: Submission) -> bool:
    width = len(submission.document["criteria"])
    for at, row in enumerate(submission.document["rows"]):
        if len(row) != width:
            raise InvalidInput.at(f"/rows/{at}", f"row {at} has {len(row)} cells; give {width}, one a criterion")
        for column, cell in enumerate(row):
            numerator, _, denominator = cell.partition("/")
            if denominator and (denominator == "1" or math.gcd(int(numerator), int(denominator)) > 1):
                message = f"{quote(cell)} is not in lowest terms; write {quote(canonical(exact(cell)))}"
                raise InvalidInput.at(f"/rows/{at}/{column}", message)
    return True
