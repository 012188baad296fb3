"""fronts-compare 1.x. IGD+ and the additive epsilon come from moocore."""

from fractions import Fraction
from itertools import accumulate, chain, pairwise

import numpy as np

from paretoq_specs.criteria import reference_of
from paretoq_specs.numbers import as_cell
from paretoq_specs.settings import ACCEPTED
from paretoq_worker.measures.boxes import Boxes
from paretoq_worker.solvers import dominance
from paretoq_worker.solvers.effort import Effort, Flags, Ints
from paretoq_worker.solvers.points import Points, points_of
from paretoq_worker.tools.context import Context, Document

_SAME_VOLUME = 1e-12


def run(document: Document, context: Context) -> Document:
    import moocore

    sets, quiet = document["sets"], Effort(context.effort.threads)
    lists = [member["rows"].tolist() if isinstance(member["rows"], np.ndarray) else member["rows"] for member in sets]
    table = context.table({**document, "rows": list(chain.from_iterable(lists))})
    members = [np.arange(*span) for span in pairwise(accumulate((len(member["rows"]) for member in sets), initial=0))]
    points, bounds = points_of(table.costs(), quiet), table.bounds()
    joint = np.flatnonzero(dominance.on_front(points, quiet)[points.first_row])
    reference = reference_of(document, table.signs, bounds, ACCEPTED) or []
    # Measured from each best value, so that a large offset costs the indicators no digits, and in a power of two
    # near the widest range, so that the squares in IGD+ stay within a double's reach.
    widest = max(high - low for low, high in bounds)
    unit = Fraction(2) ** (widest.numerator.bit_length() - widest.denominator.bit_length())
    costs = np.column_stack(
        [
            column.scaled(low if sign > 0 else high, sign * unit)
            for column, sign, (low, high) in zip(table.columns, table.signs, bounds, strict=True)
        ]
    )
    if costs.shape[1] == 1:  # moocore wants two criteria; a constant one changes neither indicator
        costs = np.column_stack([costs, np.zeros(len(costs))])
    target, found, coverage = costs[points.first_row[joint]], [], []
    for at, rows in enumerate(members):
        found.append(
            {
                "hypervolume": Boxes(table.take(rows), reference).volume(quiet),
                "igd_plus": float(Fraction(moocore.igd_plus(costs[rows], ref=target)) * unit),
                "additive_epsilon": float(Fraction(moocore.epsilon_additive(costs[rows], ref=target)) * unit),
                "front_share": float(np.isin(joint, points.of_row[rows]).mean()),
            }
        )
        covered = _covered(points, rows, quiet)
        coverage.append([float(covered[other].mean()) for other in members])
        context.effort.report((at + 1) / len(members))
    volumes = np.array([figures["hypervolume"] for figures in found])
    return {
        "reference": [as_cell(point) for point in reference],
        "joint_front_size": len(joint),
        "sets": [
            {"name": member["name"], "rank": 1 + int((volumes > volume * (1 + _SAME_VOLUME)).sum()), **figures}
            for member, volume, figures in zip(sets, volumes, found, strict=True)
        ],
        "coverage": coverage,
    }


def _covered(points: Points, rows: Ints, effort: Effort) -> Flags:
    """Which rows of the table one of `rows` equals or dominates: put those first, and see who the witness is."""
    order = np.concatenate([points.of_row[rows], points.of_row])
    first_row = np.full(len(points), len(order), np.int32)
    np.minimum.at(first_row, order, np.arange(len(order), dtype=np.int32))
    witnesses = dominance.witnesses(Points(points.grid, first_row, order), effort)[len(rows) :]
    return np.asarray((first_row[points.of_row] < len(rows)) | ((witnesses >= 0) & (witnesses < len(rows))))
