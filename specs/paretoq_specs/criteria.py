"""Things given once a criterion: references, epsilons and weights."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from paretoq_specs.errors import InvalidInput, pointer_to, quote
from paretoq_specs.numbers import Cell, check_cell, exact
from paretoq_specs.schemas import suggestion
from paretoq_specs.settings import Limits
from paretoq_specs.tables import Bounds

Criteria = Sequence[dict[str, Any]]

DEFAULT_MARGIN = "0.1"
_STANDARD_WEIGHTS = {"accuracy": 5, "latency": 2, "cost": 2, "robustness": 1}


def check_unique(names: Sequence[str | None], pointer: str, field: str) -> None:
    seen: dict[str, int] = {}
    for at, name in enumerate(names):
        if name is not None and seen.setdefault(name, at) != at:
            message = f"{quote(name)} is already the {field} of {pointer}/{seen[name]}; each must be different"
            raise InvalidInput.at(f"{pointer}/{at}/{field}", message)


def position(criteria: Criteria, which: str | float, pointer: str = "") -> int:
    """The place of a criterion given by name or by index."""
    names = [criterion.get("name") for criterion in criteria]
    if not isinstance(which, str):
        if which >= len(names):
            raise InvalidInput.at(pointer, f"there is no criterion {quote(which)}; the last is {len(names) - 1}")
        return int(which)
    if which not in names:
        mend = suggestion(which, filter(None, names)) if any(names) else "name the criteria or use an index"
        raise InvalidInput.at(pointer, f"there is no criterion {quote(which)}; {mend}")
    return names.index(which)


def per_criterion(
    given: Any, criteria: Criteria, limits: Limits, pointer: str, *, default: Cell | None = None, signed: bool = True
) -> list[Fraction]:
    """Exact values from one number, a list in the criteria's order, or an object by name."""
    if isinstance(given, Mapping):
        placed = {
            position(criteria, name, pointer + pointer_to(name)): (pointer_to(name), given[name]) for name in given
        }
        if default is None and len(placed) < len(criteria):
            absent = next(criterion.get("name", at) for at, criterion in enumerate(criteria) if at not in placed)
            raise InvalidInput.at(pointer, f"there is no value for criterion {quote(absent)}; give one for each")
        cells = [placed.get(at, ("", default)) for at in range(len(criteria))]
    elif isinstance(given, list | tuple):
        if len(given) != len(criteria):
            raise InvalidInput.at(pointer, f"there are {len(given)} values; give {len(criteria)}, one a criterion")
        cells = [(f"/{at}", cell) for at, cell in enumerate(given)]
    else:
        cells = [("", given)] * len(criteria)
    return [number(cell, limits, pointer + step, signed=signed) for step, cell in cells]


def number(cell: Any, limits: Limits, pointer: str, *, signed: bool = True) -> Fraction:
    check_cell(cell, limits, pointer)
    value = exact(cell)
    if value < 0 and not signed:
        raise InvalidInput.at(pointer, f"{quote(cell)} is negative; give 0 or more")
    return value


def epsilon_of(document: Mapping[str, Any], limits: Limits) -> list[Fraction] | None:
    if document.get("epsilon") is None:
        return None
    return per_criterion(document["epsilon"], document["criteria"], limits, "/epsilon", default=0, signed=False)


def weights_of(given: Any, criteria: Criteria, limits: Limits) -> list[Fraction]:
    """Weights that sum to 1. Unless given, the four standard objectives have their own, and any others equal ones."""
    if given is None:
        standard = {criterion.get("name") for criterion in criteria} == set(_STANDARD_WEIGHTS)
        given = _STANDARD_WEIGHTS if standard else 1
    weights = per_criterion(given, criteria, limits, "/weights", default=0, signed=False)
    if not (total := sum(weights)):
        raise InvalidInput.at("/weights", "every weight is 0; make at least one positive")
    return [weight / total for weight in weights]


def reference_of(
    document: Mapping[str, Any], signs: Sequence[int], bounds: Bounds, limits: Limits
) -> list[Fraction] | None:
    """The reference given, or else each criterion's worst value moved outward. None where there is neither."""
    margin = number(document.get("margin", DEFAULT_MARGIN), limits, "/margin", signed=False)
    if document.get("reference") is not None:
        return per_criterion(document["reference"], document["criteria"], limits, "/reference")
    if not bounds:
        return None
    return [
        (high if sign > 0 else low) + sign * margin * (high - low or max(abs(low), Fraction(1)))
        for sign, (low, high) in zip(signs, bounds, strict=True)
    ]


def reach(reference: Sequence[Fraction], signs: Sequence[int], bounds: Bounds) -> list[Fraction]:
    """How far each criterion's best value lies inside the reference."""
    return [
        point - low if sign > 0 else high - point
        for point, sign, (low, high) in zip(reference, signs, bounds, strict=True)
    ]
