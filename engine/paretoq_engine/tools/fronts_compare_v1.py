"""fronts-compare 1.x. IGD+ and the additive epsilon come from moocore."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from paretoq_engine.exact.columns import Column, Doubles, Flags, Ints, joined
from paretoq_engine.exact.numbers import as_cell
from paretoq_engine.exact.rows import check_size, columns_of
from paretoq_engine.exact.tables import TableSummary, summary_of
from paretoq_engine.measures import sizes
from paretoq_engine.measures.boxes import Boxes
from paretoq_engine.measures.criteria import Criteria, check_unique
from paretoq_engine.measures.reference import Reference
from paretoq_engine.solvers.context import SolverContext
from paretoq_engine.solvers.dominance.fronts import on_front, witnesses
from paretoq_engine.solvers.dominance.points import Points, points_of
from paretoq_engine.tools.submission import Rows, Submission
from paretoq_engine.tools.tool import Output, Tool
from paretoq_specs.errors import LimitExceeded

_SAME_VOLUME = 1e-12
_LARGEST_RANGE = 10**300  # IGD+ and the additive epsilon are doubles in the criteria's own units


class Member(NamedTuple):
    name: str
    rows: Ints  # in the joint table
    skipped: list[dict[str, Any]]


@dataclass(frozen=True)
class Request:
    joint: Rows
    sets: list[Member]
    reference: Reference
    reference_set: Sequence[Column] | None

    @cached_property
    def measured(self) -> TableSummary:
        """The rows of all sets, and then those of the reference set."""
        if self.reference_set is None:
            return self.joint.summary
        return summary_of([joined(pair) for pair in zip(self.joint.summary.columns, self.reference_set, strict=True)])


def parse(submission: Submission) -> Request:
    sets = submission.document["sets"]
    limits = submission.limits
    criteria = Criteria.parse(submission.document["criteria"], limits)
    check_unique([each["name"] for each in sets], "/sets", "name")
    edges = list(accumulate((len(each["rows"]) for each in sets), initial=0))
    check_size(edges[-1], len(criteria), limits, "/sets")
    tables = [columns_of(each["rows"], len(criteria), limits, f"/sets/{at}/rows") for at, each in enumerate(sets)]
    joint = Rows(criteria, summary_of([joined(columns) for columns in zip(*tables, strict=True)]))
    members = [
        Member(each["name"], np.arange(*span), each.get("skipped", []))
        for each, span in zip(sets, pairwise(edges), strict=True)
    ]
    given = submission.document.get("reference_set")
    reference_set = None if given is None else columns_of(given, len(criteria), limits, "/reference_set")
    return Request(joint, members, submission.reference(criteria), reference_set)


def _check(request: Request) -> None:
    for at, (low, high) in enumerate(request.measured.bounds):
        if high - low > _LARGEST_RANGE:
            raise LimitExceeded.at(f"/criteria/{at}", f"criterion {at} spans more than 1e300; change its unit")
    request.reference.check_volume_fits(request.joint.summary.bounds)


def is_short(request: Request) -> bool:
    table = request.measured
    return len(request.sets) <= 10 and sizes.volume_is_quick(table.rows, table.width, table.columns)


def run(request: Request, context: SolverContext) -> Output:
    table = request.joint.table
    unreported = context.part(0, 0)
    points = points_of(table.costs(), unreported)
    joint_front = np.flatnonzero(on_front(table.costs(), unreported)[points.first_row])
    reference = request.reference.point(request.joint.summary.bounds) or []
    costs, unit = _scaled_costs(request.measured, table.signs)
    target = costs[points.first_row[joint_front]] if request.reference_set is None else costs[len(table) :]

    figures = []
    coverage = []
    for at, member in enumerate(request.sets):
        start = at / len(request.sets)
        end = (at + 1) / len(request.sets)
        igd_plus, additive_epsilon = _distances(costs[member.rows], target)
        figures.append(
            {
                "hypervolume": Boxes(table.take(member.rows), reference).volume(context.part(start, end)),
                "igd_plus": float(Fraction(igd_plus) * unit),
                "additive_epsilon": float(Fraction(additive_epsilon) * unit),
                "front_share": float(np.isin(joint_front, points.of_row[member.rows]).mean()),
            }
        )
        covered = _covered(points, member.rows, context.part(end, end))
        coverage.append([float(covered[other.rows].mean()) for other in request.sets])
        context.report(end)

    output: Output = {"reference": [as_cell(point) for point in reference], "joint_front_size": len(joint_front)}
    if request.reference_set is not None:
        output["reference_set_size"] = len(target)
    return output | {"sets": _ranked(request.sets, figures), "coverage": coverage}


def _scaled_costs(table: TableSummary, signs: Sequence[int]) -> tuple[Doubles, Fraction]:
    """The rows as doubles in which lower is better, and their unit.

    They are measured from each best value, so that a large offset costs the indicators no digits. The unit is a power
    of two near the widest range, so that the squares in IGD+ stay within a double's reach.
    """
    widest = max(high - low for low, high in table.bounds)
    unit = Fraction(2) ** (widest.numerator.bit_length() - widest.denominator.bit_length())
    columns = [
        column.scaled(low if sign > 0 else high, sign * unit)
        for column, sign, (low, high) in zip(table.columns, signs, table.bounds, strict=True)
    ]
    return np.column_stack(columns), unit


def _distances(costs: Doubles, target: Doubles) -> tuple[float, float]:
    """IGD+ and the additive epsilon."""
    import moocore

    if costs.shape[1] > 1:
        return moocore.igd_plus(costs, ref=target), moocore.epsilon_additive(costs, ref=target)
    # moocore wants two criteria. A second of zeros leaves IGD+ as it is, and a copy of the first the epsilon.
    igd_plus = moocore.igd_plus(costs * [1, 0], ref=target * [1, 0])
    return igd_plus, moocore.epsilon_additive(costs * [1, 1], ref=target * [1, 1])


def _ranked(sets: list[Member], figures: list[dict[str, float]]) -> list[Output]:
    volumes = np.array([own["hypervolume"] for own in figures])
    ranked = []
    for member, own in zip(sets, figures, strict=True):
        clearly_larger = volumes > own["hypervolume"] * (1 + _SAME_VOLUME)
        entry: Output = {"name": member.name, "rank": 1 + int(clearly_larger.sum()), **own}
        if member.skipped:
            entry["skipped"] = member.skipped
        ranked.append(entry)
    return ranked


def _covered(points: Points, rows: Ints, context: SolverContext) -> Flags:
    """Which rows of the table one of `rows` equals or dominates: put those first, and see who the witness is."""
    order = np.concatenate([points.of_row[rows], points.of_row])
    first_row = np.full(len(points), len(order), np.int32)
    np.minimum.at(first_row, order, np.arange(len(order), dtype=np.int32))
    found = witnesses(Points(points.grid, first_row, order), context)[len(rows) :]
    return np.asarray((first_row[points.of_row] < len(rows)) | ((found >= 0) & (found < len(rows))))


TOOL = Tool("fronts-compare", "1.0.0", parse, run, _check, is_short)
