"""fronts-compare 1.x: the sets together make one table."""

from paretoq_specs import sizes
from paretoq_specs.checks.submission import Submission
from paretoq_specs.criteria import check_unique
from paretoq_specs.errors import LimitExceeded
from paretoq_specs.tables import bounds_of, check_size, columns_of

_LARGEST_RANGE = 10**300  # IGD+ and the additive epsilon are doubles in the criteria's own units


def check(submission: Submission) -> bool:
    sets, width = submission.document["sets"], submission.width()
    check_unique([member["name"] for member in sets], "/sets", "name")
    rows = sum(len(member["rows"]) for member in sets)
    check_size(rows, width, submission.limits, "/sets")
    tables = [
        columns_of(member["rows"], width, submission.limits, f"/sets/{at}/rows") for at, member in enumerate(sets)
    ]
    each = map(bounds_of, tables)
    bounds = [(min(low for low, _ in ends), max(high for _, high in ends)) for ends in zip(*each, strict=True)]
    for at, (low, high) in enumerate(bounds):
        if high - low > _LARGEST_RANGE:
            raise LimitExceeded.at(f"/criteria/{at}", f"criterion {at} spans more than 1e300; change its unit")
    submission.reference(bounds)
    return len(sets) <= 10 and sizes.volume_is_quick(rows, width, [column for table in tables for column in table])
