"""The boxes of a table of ordinary doubles, which need no exact arithmetic to give a volume within 1e-10."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from paretoq_engine.exact.columns import Doubles, Ints
from paretoq_engine.exact.tables import Block, Table

# A cell means a decimal within half a last place of its double. So does the reference, and the gap is rounded too.
_ROUNDING = 4e-16
_TOLERANCE = 1e-10
_EXPONENTS = 250
_NONE = np.zeros(0, np.intp)


class PlainBoxes(NamedTuple):
    """`costs` has a row for each criterion: where the rows that are not `outside` lie, with the reference at 0."""

    costs: Doubles
    outside: Ints


def plain_boxes(table: Table, reference: Sequence[float], rounded: bool) -> PlainBoxes | None:
    """None where doubles might not do. Unless `rounded`, the reference's doubles mean it just as a cell's do."""
    farthest = max(map(abs, reference))
    if not farthest < 1e100:
        return None
    if type(table.columns) is Block:
        costs = (table.columns.doubles.T - reference).T
    elif all(column.texts is None for column in table.columns):
        costs = np.array([column.doubles - point for point, column in zip(reference, table.columns, strict=True)])
    else:
        return None
    if -1 in table.signs:
        costs *= np.array(table.signs)[:, None]
    flat = costs.ravel("K")
    longest = 10 ** (_EXPONENTS / len(costs))
    # Rows outside count here too, as they do towards the limit on the size of the bounding box.
    if -flat[flat.argmin()] > longest:
        return None
    # A volume is no further off, in proportion, than the sum of how far its sides are.
    shortest = -float(flat[flat.argmax()])
    if shortest * longest > 1 and _ROUNDING * len(costs) * (farthest / shortest + 1) < _TOLERANCE:
        return PlainBoxes(costs, _NONE)
    if rounded and not flat.all():  # a row may lie on either side of the exact reference
        return None
    return _with_short_sides(np.ascontiguousarray(costs), reference, longest)


def _with_short_sides(costs: Doubles, reference: Sequence[float], longest: float) -> PlainBoxes | None:
    """An error in one criterion moves a face of the bounding box at most, and the volume is at least any one box's."""
    inside = (costs < 0).all(axis=0)
    if not inside.any():
        return None
    if not inside.all():
        costs = costs.compress(inside, axis=1)
    sides = (-costs.min(axis=1)).tolist()
    if min(sides) * longest < 1:
        return None
    error = math.prod(sides) * sum([abs(point) / side + 1 for point, side in zip(reference, sides, strict=True)])
    is_precise = _ROUNDING * error < _TOLERANCE * np.abs(costs.prod(axis=0)).max()
    return PlainBoxes(costs, np.flatnonzero(~inside)) if is_precise else None
