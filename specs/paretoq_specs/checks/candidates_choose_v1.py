"""candidates-choose 1.x: constraints on criteria that exist, and options that suit the method."""

from typing import Any

import numpy as np

from paretoq_specs import sizes
from paretoq_specs.checks.submission import Submission
from paretoq_specs.criteria import number, position, weights_of
from paretoq_specs.errors import InvalidInput
from paretoq_specs.numbers import exact
from paretoq_specs.tables import Bounds, Outline, bounds_of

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
        submission.reference(_feasible_bounds(document, table))
    if count > (10 if method == "hypervolume" else 100) or not sizes.is_small(table):
        return False
    # Each choice is set against two neighbours a criterion, and each bound may be measured exactly on every row.
    columns, constraints = table.columns(), document.get("constraints", [])
    work = sizes.cells(columns, table.rows + 4 * table.width * min(count, table.rows))
    work += sum(2 * sizes.cells([columns[position(criteria, given["criterion"])]]) for given in constraints)
    return work <= sizes.SMALL_CELLS and (
        method != "hypervolume" or sizes.volume_is_quick(table.rows, table.width, columns, rational=True)
    )


def _feasible_bounds(document: dict[str, Any], table: Outline) -> Bounds:
    """The volume is that of the rows that meet the constraints, which may be far smaller or larger than the table's."""
    if not document.get("constraints"):
        return table.bounds()
    columns, meets = table.columns(), np.ones(table.rows, bool)
    for constraint in document["constraints"]:
        column = columns[position(document["criteria"], constraint["criterion"])]
        for end, side in (("min", -1), ("max", 1)):
            if end in constraint:
                meets &= column.compare(exact(constraint[end])) != side
    return bounds_of([column.take(np.flatnonzero(meets)) for column in columns])
