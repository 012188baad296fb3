"""Criteria, and the things given once for each: references, epsilons and weights."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from paretoq_engine.exact.numbers import exact
from paretoq_engine.exact.rows import check_size
from paretoq_engine.measures.reference import Reference
from paretoq_specs.cells import Cell, check_cell
from paretoq_specs.errors import InvalidInput, pointer_to, quote, suggestion
from paretoq_specs.limits import Limits

_DEFAULT_MARGIN = "0.1"
_STANDARD_WEIGHTS = {"accuracy": 5, "latency": 2, "cost": 2, "robustness": 1}


def check_unique(names: Sequence[str | None], pointer: str, field: str) -> None:
    seen: dict[str, int] = {}
    for at, name in enumerate(names):
        if name is not None and seen.setdefault(name, at) != at:
            message = f"{quote(name)} is already the {field} of {pointer}/{seen[name]}; each must be different"
            raise InvalidInput.at(f"{pointer}/{at}/{field}", message)


def number(cell: Any, limits: Limits, pointer: str, *, signed: bool = True) -> Fraction:
    check_cell(cell, limits, pointer)
    value = exact(cell)
    if value < 0 and not signed:
        raise InvalidInput.at(pointer, f"{quote(cell)} is negative; give 0 or more")
    return value


@dataclass(frozen=True)
class Epsilon:
    """The difference that does not matter on a criterion: an amount, or a share of the value that is to be beaten."""

    amount: Fraction = Fraction(0)
    share: Fraction = Fraction(0)


@dataclass(slots=True)
class Criteria:
    """Sign 1 is minimised, and -1 maximised. In a tool's input a criterion need not have a name."""

    names: list[str | None]
    signs: list[int]

    @classmethod
    def parse(cls, listed: Sequence[Mapping[str, Any]], limits: Limits) -> "Criteria":
        check_size(0, len(listed), limits, "/criteria")
        names = [criterion.get("name") for criterion in listed]
        if len(set(names)) < len(names) and any(names):
            check_unique(names, "/criteria", "name")
        return cls(names, [1 if criterion["direction"] == "minimize" else -1 for criterion in listed])

    def __len__(self) -> int:
        return len(self.signs)

    def label(self, at: int) -> str | int:
        return self.names[at] or at

    def position(self, which: str | float, pointer: str = "") -> int:
        """The place of a criterion given by name or by index."""
        if not isinstance(which, str):
            if which >= len(self):
                raise InvalidInput.at(pointer, f"there is no criterion {quote(which)}; the last is {len(self) - 1}")
            return int(which)
        if which not in self.names:
            named = list(filter(None, self.names))
            advice = suggestion(which, named) if named else "name the criteria or use an index"
            raise InvalidInput.at(pointer, f"there is no criterion {quote(which)}; {advice}")
        return self.names.index(which)

    def values(
        self, given: Any, limits: Limits, pointer: str, *, default: Cell | None = None, signed: bool = True
    ) -> list[Fraction]:
        """Exact values from one number, a list in the criteria's order, or an object by name."""
        return [number(cell, limits, place, signed=signed) for place, cell in self._placed(given, pointer, default)]

    def _placed(self, given: Any, pointer: str, default: Cell | None) -> list[tuple[str, Any]]:
        """Each criterion's cell, with its pointer."""
        if isinstance(given, Mapping):
            placed = {
                self.position(name, pointer + pointer_to(name)): (pointer_to(name), given[name]) for name in given
            }
            if default is None and len(placed) < len(self):
                absent = next(self.label(at) for at in range(len(self)) if at not in placed)
                raise InvalidInput.at(pointer, f"there is no value for criterion {quote(absent)}; give one for each")
            cells = [placed.get(at, ("", default)) for at in range(len(self))]
        elif isinstance(given, list | tuple):
            if len(given) != len(self):
                raise InvalidInput.at(pointer, f"there are {len(given)} values; give {len(self)}, one a criterion")
            cells = [(f"/{at}", cell) for at, cell in enumerate(given)]
        else:
            cells = [("", given)] * len(self)
        return [(pointer + step, cell) for step, cell in cells]

    def epsilon(self, given: Any, limits: Limits, allows_any_share: bool = False) -> list[Epsilon] | None:
        if given is None:
            return None
        found = []
        for pointer, cell in self._placed(given, "/epsilon", default=0):
            if isinstance(cell, str) and cell.endswith("%"):
                share = number(cell[:-1], limits, pointer, signed=False) / 100
                if share >= 1 and not allows_any_share:  # a worse value would be harder to beat than a better one
                    raise InvalidInput.at(pointer, f"{quote(cell)} leaves nothing of a value; give less than 100%")
                found.append(Epsilon(share=share))
            else:
                found.append(Epsilon(amount=number(cell, limits, pointer, signed=False)))
        return found

    def weights(self, given: Any, limits: Limits) -> list[Fraction]:
        """They sum to 1. Unless given, the four standard objectives have their own, and any others equal ones."""
        if given is None:
            given = _STANDARD_WEIGHTS if set(self.names) == set(_STANDARD_WEIGHTS) else 1
        weights = self.values(given, limits, "/weights", default=0, signed=False)
        total = sum(weights)
        if not total:
            raise InvalidInput.at("/weights", "every weight is 0; make at least one positive")
        return [weight / total for weight in weights]

    def reference(self, given: Any, margin: Any, limits: Limits) -> "Reference":
        share = number(_DEFAULT_MARGIN if margin is None else margin, limits, "/margin", signed=False)
        return Reference(self.signs, None if given is None else self.values(given, limits, "/reference"), share)
