"""A table's rows as a knapsack, plain or in groups, solved by the tools and answered in the table's own numbers."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from paretoq._analysis.job_labels import Labels, labels_of, short_name
from paretoq._analysis.running import Runner, ToolVersion
from paretoq._analysis.whole_numbers import Grid, grid_of
from paretoq_engine.tools.numbering import plain
from paretoq_engine.tools.unfinished import best_in
from paretoq_specs.catalog import manifest
from paretoq_specs.digits import amount
from paretoq_specs.errors import JobFailed, quote
from paretoq_specs.labels import MOST_NAMES
from paretoq_tables.shaping.selection import Selection

_PLAIN = "knapsack-01-solve"
_GROUPED = "knapsack-choice-solve", "1.0.0"


class Taken(NamedTuple):
    """Rows, and their exact totals."""

    positions: list[int]
    weight: Fraction
    value: Fraction


class Point(NamedTuple):
    weight: Fraction
    value: Fraction


def _undominated(points: Iterable[Point]) -> list[Point]:
    kept: list[Point] = []
    for point in sorted(points, key=lambda each: (each.weight, -each.value)):
        if not kept or point.value > kept[-1].value:
            kept.append(point)
    return kept


@dataclass(frozen=True)
class Budget:
    """The first column of `rows` holds the weights and the last the values. With `groups`, one row of each is taken."""

    rows: Selection
    groups: Mapping[str, Sequence[int]] | None
    capacity: Fraction
    runner: Runner
    lexicographic: bool = False

    def __post_init__(self) -> None:
        rows = self.rows
        negative = np.flatnonzero(rows.columns[0].compare(Fraction(0)) < 0)
        if len(negative):
            message = f"{quote(rows.written(negative[0])[0])} is negative; a weight must be 0 or more"
            raise rows.sheet.fault(int(rows.indices[negative[0]]), rows.sheet.find(rows.names[0]), message)

    @cached_property
    def weights(self) -> Grid:
        return grid_of(self.rows.columns[0])

    @cached_property
    def values(self) -> Grid:
        return grid_of(self.rows.columns[-1])

    @cached_property
    def lightest(self) -> Taken:
        keys = self.rows.columns[0].keys
        return self._taken(min(group, key=keys.__getitem__) for group in (self.groups or {}).values())

    def best(self) -> tuple[Taken, Fraction]:
        """A set that truly fits, and a value that no such set passes. The lightest must fit."""
        hoped = self._solved(self.weights.low, self.values.high)
        assert hoped is not None
        ceiling = sum(self.values.high[at] for at in hoped.positions) * self.values.unit
        if hoped.weight <= self.capacity:
            return hoped, ceiling
        return self._solved(self.weights.high, self.values.low) or self.lightest, ceiling

    def curve(self, best: Taken | None) -> tuple[list[Point], Point | None]:
        """What each budget up to the capacity buys, and the first point that is worth more than `best`."""
        weights = self.weights
        values = self.values
        taken = (best or self.lightest).positions
        capacity = self._capacity_in_units(weights.high)
        # A set that is worth more is no further away than the lightest gain from changing one row.
        reach = sum(weights.high[at] for at in taken) + (min(self._upgrades(taken), default=0) if best else 0)
        document = self._grouped(weights.high, values.low, max(capacity, reach)) | {"curve": True}
        note = f"This job finds the curve, and so may look past the capacity of {amount(self.capacity)}."
        found = plain(self.runner.run(_GROUPED, document, partial(self._labels, note))["curve"])
        points = [Point(each["weight"] * weights.unit, each["value"] * values.unit) for each in found]
        within = [point for point in points if point.weight <= self.capacity]
        # On a grid, a point may gain no more than its rounding.
        worth = sum(values.high[at] for at in taken) * values.unit
        following = next((point for point in points[len(within) :] if not best or point.value > worth), None)
        if best and (weights.rounded or values.rounded):  # its own totals are known, and rounding may have lost it
            within = _undominated([*within, Point(best.weight, best.value)])
        return within, following

    def _labels(self, *notes: str) -> Labels:
        labels = labels_of(self.rows, order=list(chain(*self.groups.values())) if self.groups else None)
        if self.groups and len(self.groups) <= MOST_NAMES:
            labels["groups"] = [{"name": short_name(name), "size": len(own)} for name, own in self.groups.items()]
        units = {"weight_unit": str(self.weights.unit), "value_unit": str(self.values.unit)}
        is_rounded = self.weights.rounded or self.values.rounded
        return labels | units | {"notes": [*labels["notes"], *notes], "is_rounded": is_rounded}

    @property
    def _members(self) -> Iterable[Sequence[int]]:
        """Of each group. Without groups, each row is one."""
        return self.groups.values() if self.groups else ([at] for at in range(len(self.rows)))

    def _upgrades(self, taken: Sequence[int]) -> Iterable[int]:
        weights = self.weights.high
        low = self.values.low
        high = self.values.high
        chosen = set(taken)
        for group in self._members:
            weight, value = next(((weights[at], high[at]) for at in group if at in chosen), (0, 0))
            yield from (weights[at] - weight for at in group if low[at] > value)

    def _taken(self, positions: Iterable[int]) -> Taken:
        ordered = sorted(positions)

        def total(grid: Grid, at: int) -> Fraction:
            if grid.rounded:
                return sum(map(self.rows.columns[at].exact, ordered), Fraction(0))
            return sum(grid.low[each] for each in ordered) * grid.unit

        return Taken(ordered, total(self.weights, 0), total(self.values, -1))

    def _capacity_in_units(self, weights: Sequence[int]) -> int:
        """Whole weights cannot use a fraction of a unit, nor more than they need together."""
        return min(self.capacity // self.weights.unit, sum(weights))

    def _grouped(self, weights: Sequence[int], values: Sequence[int], capacity: int) -> dict[str, Any]:
        groups = [
            {
                "items": [{"weight": weights[at], "value": values[at]} for at in group],
                "required": self.groups is not None,
            }
            for group in self._members
        ]
        return {"groups": groups, "capacity": capacity}

    def _plain(self, weights: Sequence[int], values: Sequence[int]) -> tuple[ToolVersion, dict[str, Any]]:
        small = manifest(_PLAIN, "1.0.0")["limits"]
        capacity = self._capacity_in_units(weights)
        items = [{"weight": weight, "value": value} for weight, value in zip(weights, values, strict=True)]
        document: dict[str, Any] = {"items": items, "capacity": capacity}
        if (
            len(weights) <= small["max_items"]
            and max([capacity, *weights]) <= small["max_capacity"]
            and len(weights) * (capacity + 1) <= small["max_work_units"]
            and max(map(abs, values), default=0) <= small["max_abs_item_value"]
        ):
            return (_PLAIN, "1.0.0"), document
        if self.lexicographic:
            document["tie_break"] = "lexicographic"
        return (_PLAIN, "2.0.0"), document

    def _solved(self, weights: Sequence[int], values: Sequence[int]) -> Taken | None:
        try:
            if self.groups is None:
                return self._taken_in(self.runner.run(*self._plain(weights, values), self._labels))
            document = self._grouped(weights, values, self._capacity_in_units(weights))
            output = self.runner.run(_GROUPED, document, self._labels)
        except JobFailed as error:
            raise self._restated(error) from None
        return self._taken_in(output) if output["feasible"] else None

    def _taken_in(self, output: dict[str, Any]) -> Taken:
        if self.groups is None:
            return self._taken(output["selected_indices"])
        return self._taken(group[at] for group, at in zip(self.groups.values(), output["selected"], strict=True))

    def _restated(self, error: JobFailed) -> JobFailed:
        """The tool's error counts its own items, in its own units."""
        best = best_in(error.detail)
        if best is None:
            return error
        worth, ceiling = (amount(best[name] * self.values.unit, 15) for name in ("value", "upper_bound"))
        text = f"{error.detail.partition(', within')[0]}. The best set found is worth {worth}"
        text += f", and none is worth more than {ceiling}" if not self.weights.rounded else " with its weights rounded"
        if "selected" in best or "selected_indices" in best:
            ids = self.rows.ids_at(self.rows.indices[self._taken_in(best).positions].tolist())
            text += f". It takes {', '.join(map(quote, ids))}"
        return JobFailed(text, error.code)
