"""fronts-compare 1.x. IGD+ and the additive epsilon come from moocore."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from paretoq_engine.exact.columns import Column, Flags, Ints, joined
from paretoq_engine.exact.numbers import as_cell
from paretoq_engine.exact.rows import check_size, columns_of
from paretoq_engine.exact.tables import Outline, outline_of
from paretoq_engine.measures import sizes
from paretoq_engine.measures.boxes import Boxes
from paretoq_engine.measures.criteria import Criteria, check_unique
from paretoq_engine.measures.reference import Reference
from paretoq_engine.solvers.dominance.fronts import on_front, witnesses
from paretoq_engine.solvers.dominance.points import Points, points_of
from paretoq_engine.solvers.effort import Effort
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
    def measured(self) -> Outline:
        """The rows of all sets, and then those of the reference set."""
        if self.reference_set is None:
            return self.joint.outline
        return outline_of([joined(pair) for pair in zip(self.joint.outline.columns, self.reference_set, strict=True)])


def parse(submission: Submission) -> Request:
    sets = submission.document["sets"]
    limits = submission.limits
    criteria = Criteria.parse(submission.document["criteria"], limits)
    check_unique([each["name"] for each in sets], "/sets", "name")
    edges = list(accumulate((len(each["rows"]) for each in sets), initial=0))
    check_size(edges[-1], len(criteria), limits, "/sets")
    tables = [columns_of(each["rows"], len(criteria), limits, f"/sets/{at}/rows") for at, each in enumerate(sets)]
    joint = Rows(criteria, outline_of([joined(columns) for columns in zip(*tables, strict=True)]))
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
    request.reference.check_volume_fits(request.joint.outline.bounds)


def is_short(request: Request) -> bool:
    table = request.measured
    return len(request.sets) <= 10 and sizes.volume_is_quick(table.rows, table.width, table.columns)


def run(request: Request, effort: Effort) -> Output:
    import moocore

    table = request.joint.table
    bounds = request.joint.outline.bounds
    quiet = effort.part(0, 0)
    members = [member.rows for member in request.sets]
    points = points_of(table.costs(), quiet)
    joint = np.flatnonzero(on_front(table.costs(), quiet)[points.first_row])
    reference = request.reference.point(bounds) or []
    columns = request.measured.columns
    bounds = request.measured.bounds
    # Measured from each best value, so that a large offset costs the indicators no digits, and in a power of two
    # near the widest range, so that the squares in IGD+ stay within a double's reach.
    widest = max(high - low for low, high in bounds)
    unit = Fraction(2) ** (widest.numerator.bit_length() - widest.denominator.bit_length())
    costs = np.column_stack(
        [
            column.scaled(low if sign > 0 else high, sign * unit)
            for column, sign, (low, high) in zip(columns, table.signs, bounds, strict=True)
        ]
    )
    # moocore wants two criteria. With one, a constant beside it leaves IGD+ as it is, and a copy the epsilon.
    doubled = costs.shape[1] == 1
    costs = np.column_stack([costs, np.zeros(len(costs))]) if doubled else costs
    twice: Any = [0, 0] if doubled else slice(None)
    target = costs[points.first_row[joint]] if request.reference_set is None else costs[len(table) :]
    found = []
    coverage = []
    for at, rows in enumerate(members):
        found.append(
            {
                "hypervolume": Boxes(table.take(rows), reference).volume(
                    effort.part(at / len(members), (at + 1) / len(members))
                ),
                "igd_plus": float(Fraction(moocore.igd_plus(costs[rows], ref=target)) * unit),
                "additive_epsilon": float(
                    Fraction(moocore.epsilon_additive(costs[rows][:, twice], ref=target[:, twice])) * unit
                ),
                "front_share": float(np.isin(joint, points.of_row[rows]).mean()),
            }
        )
        covered = _covered(points, rows, effort.part(*[(at + 1) / len(members)] * 2))
        coverage.append([float(covered[other].mean()) for other in members])
        effort.report((at + 1) / len(members))
    volumes = np.array([figures["hypervolume"] for figures in found])
    return {
        "reference": [as_cell(point) for point in reference],
        "joint_front_size": len(joint),
        **({} if request.reference_set is None else {"reference_set_size": len(target)}),
        "sets": [
            {"name": member.name, "rank": 1 + int((volumes > volume * (1 + _SAME_VOLUME)).sum()), **figures}
            | ({"skipped": member.skipped} if member.skipped else {})
            for member, volume, figures in zip(request.sets, volumes, found, strict=True)
        ],
        "coverage": coverage,
    }


def _covered(points: Points, rows: Ints, effort: Effort) -> Flags:
    """Which rows of the table one of `rows` equals or dominates: put those first, and see who the witness is."""
    order = np.concatenate([points.of_row[rows], points.of_row])
    first_row = np.full(len(points), len(order), np.int32)
    np.minimum.at(first_row, order, np.arange(len(order), dtype=np.int32))
    found = witnesses(Points(points.grid, first_row, order), effort)[len(rows) :]
    return np.asarray((first_row[points.of_row] < len(rows)) | ((found >= 0) & (found < len(rows))))


TOOL = Tool("fronts-compare", "1.0.0", parse, run, _check, is_short)
