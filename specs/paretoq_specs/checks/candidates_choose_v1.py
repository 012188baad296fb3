"""candidates-choose 1.x: constraints on criteria that exist, and options that suit the method."""

from typing import Any

from paretoq_specs import sizes
from paretoq_specs.checks.submission import Submission
from paretoq_specs.criteria import number, position, weights_of
from paretoq_specs.errors import InvalidInput

_METHOD_OF_OPTION = {"weights": "weights", "order": "lexicographic", "reference": "hypervolume"}


def method_of(document: dict[str, Any]) -> str:
    implied = next((method for option, method in _METHOD_OF_OPTION.items() if option in document), "knee")
    return str(document.get("method", implied))


def check(submission: Submission) -> bool:
    document, limits, table = submission.document, submission.limits, submission.table()
    criteria, method = document["criteria"], method_of(document)
    for option, owner in _METHOD_OF_OPTION.items():
        if option in document and method != owner:
            raise InvalidInput.at(f"/{option}", f'"{option}" belongs to the method "{owner}", not to "{method}"')
    for at, constraint in enumerate(document.get("constraints", [])):
        pointer = f"/constraints/{at}"
        position(criteria, constraint["criterion"], f"{pointer}/criterion")
        bounds = [number(constraint[end], limits, f"{pointer}/{end}") for end in ("min", "max") if end in constraint]
        if not bounds:
            raise InvalidInput.at(pointer, 'the constraint has no bound; give "min", "max" or both')
        if bounds[0] > bounds[-1]:
            raise InvalidInput.at(pointer, '"min" is above "max", so nothing could meet it')
    for at, which in enumerate(document.get("order", [])):
        position(criteria, which, f"/order/{at}")
    weights_of(document.get("weights"), criteria, limits)
    count = int(document.get("count", 1))
    if method == "hypervolume":
        submission.reference(table.bounds())
        return count <= 10 and sizes.fits_rational(table.rows, table.width)
    return count <= 100 and table.rows <= sizes.SMALL_ROWS
