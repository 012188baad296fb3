"""What the rules of a tool are given, and the rules that all table tools share."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from typing import Any

from paretoq_specs.criteria import check_unique, reach, reference_of
from paretoq_specs.errors import InvalidInput, LimitExceeded, quote
from paretoq_specs.settings import Limits
from paretoq_specs.tables import Bounds, Outline, check_size, columns_of, outline_of, signs_of

Datasets = Callable[[str], Outline | None]

LARGEST_VOLUME = Fraction(10) ** 300


@dataclass(frozen=True, slots=True)
class Submission:
    """An input that has passed its schema."""

    document: dict[str, Any]
    tool_limits: dict[str, Any]
    limits: Limits
    datasets: Datasets

    def width(self) -> int:
        criteria = self.document["criteria"]
        check_size(0, len(criteria), self.limits, "/criteria")
        check_unique([criterion.get("name") for criterion in criteria], "/criteria", "name")
        return len(criteria)

    def table(self) -> Outline:
        width, document = self.width(), self.document
        if ("rows" in document) == ("dataset" in document):
            raise InvalidInput.at("/rows", 'give either "rows" or "dataset", and not both')
        if "rows" in document:
            return outline_of(columns_of(document["rows"], width, self.limits))
        outline = self.datasets(document["dataset"])
        if outline is None:
            raise InvalidInput.at("/dataset", f"there is no data set {quote(document['dataset'])}; upload it again")
        if outline.width != width:
            raise InvalidInput.at(
                "/criteria", f"there are {width} criteria, but the data set has {outline.width} columns"
            )
        return replace(outline, columns=cache(outline.columns))  # fetched once, however many rules look

    def reference(self, bounds: Bounds) -> list[Fraction] | None:
        """The reference that will be used, once it is known that the volume will fit a double."""
        signs = signs_of(self.document["criteria"])
        reference = reference_of(self.document, signs, bounds, self.limits)
        if reference and bounds:
            check_volume_fits(reach(reference, signs, bounds))
        return reference


def check_volume_fits(sides: list[Fraction]) -> None:
    if min(sides) > 0 and not 1 / LARGEST_VOLUME <= math.prod(sides) <= LARGEST_VOLUME:
        message = "the box from the best values to the reference has a volume outside 1e-300 to 1e300; change the units"
        raise LimitExceeded.at("/reference", message)
