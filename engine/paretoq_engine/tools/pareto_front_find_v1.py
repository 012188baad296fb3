"""pareto-front-find 1.x. Its inputs are a subset of version 2's, with the same answers."""

import math
from dataclasses import replace

from paretoq_engine.exact.numbers import canonical, exact
from paretoq_engine.tools import pareto_front_find_v2 as v2
from paretoq_engine.tools.submission import Submission
from paretoq_engine.tools.tool import Tool
from paretoq_specs.errors import InvalidInput, quote
from paretoq_specs.limits import ACCEPTED


def parse(submission: Submission) -> v2.Request:
    """One cell a criterion, each in its canonical spelling. The contract fixes the limits, whatever the settings."""
    width = len(submission.document["criteria"])
    for at, row in enumerate(submission.document["rows"]):
        if len(row) != width:
            raise InvalidInput.at(f"/rows/{at}", f"row {at} has {len(row)} cells; give {width}, one a criterion")
        for column, cell in enumerate(row):
            numerator, _, denominator = cell.partition("/")
            if denominator and (denominator == "1" or math.gcd(int(numerator), int(denominator)) > 1):
                message = f"{quote(cell)} is not in lowest terms; write {quote(canonical(exact(cell)))}"
                raise InvalidInput.at(f"/rows/{at}/{column}", message)
    return v2.parse(replace(submission, limits=ACCEPTED))


TOOL = Tool("pareto-front-find", "1.0.0", parse, v2.run, is_short=lambda _: True)
