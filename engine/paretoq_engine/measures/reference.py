"""The reference point of a hypervolume."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from paretoq_engine.exact.tables import Bounds
from paretoq_specs.errors import LimitExceeded

LARGEST_VOLUME = Fraction(10) ** 300


@dataclass(frozen=True)
class Reference:
    signs: Sequence[int]
    given: list[Fraction] | None
    margin: Fraction

    def point(self, bounds: Bounds) -> list[Fraction] | None:
        """The one given, or else each criterion's worst value moved outward. None where there is neither."""
        if self.given is not None or not bounds:
            return self.given
        point = []
        for sign, (low, high) in zip(self.signs, bounds, strict=True):
            worst = high if sign > 0 else low
            span = high - low or max(abs(low), Fraction(1))
            point.append(worst + sign * self.margin * span)
        return point

    def check_volume_fits(self, bounds: Bounds) -> None:
        if not bounds:
            return
        sides = reach(self.point(bounds) or [], self.signs, bounds)
        if min(sides) > 0 and not 1 / LARGEST_VOLUME <= math.prod(sides) <= LARGEST_VOLUME:
            message = "the box from the best values to the reference has a volume outside 1e-300 to 1e300"
            raise LimitExceeded.at("/reference", f"{message}; change the units")


def reach(reference: Sequence[Fraction], signs: Sequence[int], bounds: Bounds) -> list[Fraction]:
    """How far each criterion's best value lies inside the reference."""
    return [
        point - low if sign > 0 else high - point
        for point, sign, (low, high) in zip(reference, signs, bounds, strict=True)
    ]
