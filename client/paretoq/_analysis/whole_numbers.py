"""The knapsack tools take integers. Decimal weights and values are restated in a unit that divides them all."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from paretoq_engine.exact.columns import Column
from paretoq_specs.catalog import manifest
from paretoq_specs.errors import LimitExceeded, quote
from paretoq_tables.shaping.selection import Selection

_TOOL = "knapsack-01-solve"


@dataclass(frozen=True)
class Scaled:
    version: str
    input: dict[str, Any]
    weight_unit: Fraction
    value_unit: Fraction


def scaled_knapsack(rows: Selection, capacity: Fraction) -> Scaled:
    """The first column of `rows` holds the weights and the last the values."""
    sheet = rows.sheet
    if len(negative := np.flatnonzero(rows.columns[0].compare(Fraction(0)) < 0)):
        message = f"{quote(rows.written(negative[0])[0])} is negative; a weight must be 0 or more"
        raise sheet.fault(int(rows.indices[negative[0]]), sheet.find(rows.names[0]), message)
    (weights, weight_unit), (values, value_unit) = (_integers(rows, at) for at in (0, -1))
    # Whole weights cannot use a fraction of a unit, nor more room than they need together.
    room = min(capacity // weight_unit, sum(weights))
    small = manifest(_TOOL, "1.0.0")["limits"]
    fits = (
        len(weights) <= small["max_items"]
        and max([room, *weights]) <= small["max_capacity"]
        and len(weights) * (room + 1) <= small["max_work_units"]
        and max(map(abs, values), default=0) <= small["max_abs_item_value"]
    )
    items = [{"weight": weight, "value": value} for weight, value in zip(weights, values, strict=True)]
    return Scaled("1.0.0" if fits else "2.0.0", {"items": items, "capacity": room}, weight_unit, value_unit)


def _integers(rows: Selection, at: int) -> tuple[list[int], Fraction]:
    numbers, scale = _times_scale(rows.columns[at])
    divisor = math.gcd(*numbers) or 1
    numbers, unit = [number // divisor for number in numbers], Fraction(divisor, scale)
    if max(map(abs, numbers), default=0) > manifest(_TOOL, "2.0.0")["limits"]["max_abs_number"]:
        raise LimitExceeded(
            f"{rows.sheet.label}, column {quote(rows.names[at])}: its values span more than 15 digits, "
            "too many to solve exactly; round the column"
        )
    return numbers, unit


def _times_scale(column: Column) -> tuple[list[int], int]:
    if column.texts is None and (np.abs(column.doubles) < 1e15).all():
        for places in range(16):
            # Two decimals of at most 15 digits never share a double, so equal doubles prove the scaling exact.
            whole = np.rint(column.doubles * 10**places)
            if (np.abs(whole) < 1e15).all() and (whole / 10**places == column.doubles).all():
                return whole.astype(np.int64).tolist(), 10**places
    exact = [column.exact(row) for row in range(len(column))]
    scale = math.lcm(*{value.denominator for value in exact})
    return [int(value * scale) for value in exact], scale
