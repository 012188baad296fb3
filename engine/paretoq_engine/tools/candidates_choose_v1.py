"""candidates-choose 1.x."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import takewhile

import numpy as np

from paretoq_engine.exact.columns import Ints
from paretoq_engine.exact.numbers import as_cell
from paretoq_engine.exact.tables import Bounds, Table
from paretoq_engine.measures import constraints, sizes
from paretoq_engine.measures.best_few import best_first
from paretoq_engine.measures.boxes import Boxes
from paretoq_engine.measures.criteria import Criteria
from paretoq_engine.measures.fitness import FitnessScale
from paretoq_engine.measures.reference import Reference
from paretoq_engine.solvers.context import SolverContext
from paretoq_engine.solvers.dominance.crowding import neighbours
from paretoq_engine.solvers.dominance.fronts import on_front
from paretoq_engine.solvers.dominance.points import points_of
from paretoq_engine.solvers.volume import subsets
from paretoq_engine.tools.numbering import Numbering
from paretoq_engine.tools.submission import Rows, Submission
from paretoq_engine.tools.tool import Output, Tool
from paretoq_specs.errors import InvalidInput

_MISSES_SHOWN = 3
_TIES_SHOWN = 10
_METHOD_OF_OPTION = {"weights": "weights", "order": "lexicographic", "reference": "hypervolume"}


@dataclass(frozen=True)
class Request:
    rows: Rows
    bounds: list[constraints.Bound]
    method: str
    count: int
    weights: list[Fraction]
    order: list[int]
    reference: Reference

    @cached_property
    def allowed(self) -> Ints:
        return constraints.feasible(self.rows.table, self.bounds)

    @cached_property
    def extent(self) -> Bounds:
        """The volume is that of the rows that meet the bounds, which may be far smaller or larger than the table's."""
        return self.rows.table.take(self.allowed).bounds() if self.bounds else self.rows.summary.bounds


def parse(submission: Submission) -> Request:
    rows = submission.rows()
    document = submission.document
    limits = submission.limits
    implied = next((method for name, method in _METHOD_OF_OPTION.items() if name in document), "knee")
    criteria = rows.criteria
    method = document.get("method", implied)
    for name, owner in _METHOD_OF_OPTION.items():
        if name in document and method != owner:
            raise InvalidInput.at(f"/{name}", f'"{name}" belongs to the method "{owner}", not to "{method}"')
    bounds = constraints.bounds_of(document.get("constraints", []), criteria, limits)
    order = [criteria.position(which, f"/order/{at}") for at, which in enumerate(document.get("order", []))]
    weights = criteria.weights(1 if method == "knee" else document.get("weights"), limits)
    return Request(rows, bounds, method, int(document.get("count", 1)), weights, order, submission.reference(criteria))


def _check(request: Request) -> None:
    if request.method == "hypervolume":
        request.reference.check_volume_fits(request.extent)


def is_short(request: Request) -> bool:
    table = request.rows.summary
    by_volume = request.method == "hypervolume"
    if request.count > (10 if by_volume else 100) or not sizes.is_small(table):
        return False
    # Each choice is set against two neighbours a criterion, and each bound may be measured exactly on every row.
    work = sizes.cells(table.columns, table.rows + 4 * table.width * min(request.count, table.rows))
    work += sum(2 * sizes.cells([table.columns[bound.criterion]]) for bound in request.bounds)
    return work <= sizes.SMALL_CELLS and (
        not by_volume or sizes.volume_is_quick(table.rows, table.width, table.columns, rational=True)
    )


def run(request: Request, context: SolverContext) -> Output:
    table = request.rows.table
    criteria = request.rows.criteria
    allowed = request.allowed
    members = allowed[on_front(table.take(allowed).costs(), context.part(0, 0.3))]
    points = points_of(table.take(members).costs(), context)
    distinct = np.sort(points.first_row)
    rows = members[distinct]
    front = table.take(rows)
    count = min(request.count, len(rows))
    output: Output = {"selected_indices": [], "method": request.method, "exact": True, "feasible_count": len(allowed)}
    output |= {"front_size": len(rows), "choices": [], "nearest_misses": []}
    if not count:
        output["nearest_misses"] = [
            {"index": row, "misses": _gaps(criteria, constraints.misses(table, request.bounds, row))}
            for row in constraints.nearest(table, request.bounds, _MISSES_SHOWN)
        ]
        return output
    tied: list[int] = []
    if request.method == "hypervolume":
        reference = request.reference.point(request.extent) or []
        boxes = Boxes(front, reference)
        picks, output["exact"] = _by_volume(boxes, count, context.part(0.3, 1))
        output["hypervolume"] = Boxes(front.take(np.array(picks)), reference).volume(context.part(1, 1))
        output["reference"] = [as_cell(point) for point in reference]
        rivals = _largest(boxes) if count == 1 else _picked_from_the_end(front, reference, count, context.part(1, 1))
        tied = [at for at in rivals if at not in picks]
    elif request.method == "lexicographic":
        picks = _by_order(request, front, count)
    else:
        picks, tied = _by_score(request, front, count)
    copies = members[np.isin(points.of_row, points.of_row[distinct[picks]])]
    tied_rows = np.concatenate([rows[tied], np.setdiff1d(copies, rows[picks])])
    if len(tied_rows):
        output["tied_indices"] = tied_rows[:_TIES_SHOWN]
    return output | {"selected_indices": rows[picks], "choices": _explain(criteria, front, rows, picks)}


def _by_order(request: Request, front: Table, count: int) -> list[int]:
    costs = front.costs()
    criteria = [*request.order, *range(len(costs))]
    best_rows = np.lexsort([costs[at] for at in reversed(criteria)])  # which sorts by its last key first
    return list(best_rows[:count].tolist())


def _by_score(request: Request, front: Table, count: int) -> tuple[list[int], list[int]]:
    """The picks, and some of the rows that score the same as the last of them."""
    scale = FitnessScale(front.signs, front.bounds(), request.weights)
    knee = request.method == "knee"

    def key(row: int) -> tuple[Fraction, Fraction | int]:
        normalized = scale.normalized(front.row(row))
        return -scale.fitness(normalized), sum((1 - value) ** 2 for value in normalized) if knee else 0

    best = best_first(scale.scores(front), count + _TIES_SHOWN, key)
    last = key(best[count - 1])[0]
    return best[:count], list(takewhile(lambda row: key(row)[0] == last, best[count:]))


def _by_volume(boxes: Boxes, count: int, context: SolverContext) -> tuple[list[int], bool]:
    corners, _ = boxes.exact_corners
    if count >= len(corners):
        return sorted([*boxes.inside.tolist(), *boxes.outside[: count - len(corners)].tolist()]), True
    planar = len(corners[0]) == 2
    if planar or sizes.fits_rational(len(corners), len(corners[0])):
        picks = (subsets.best_in_plane if planar else subsets.greedy)(corners, count, context)
    else:
        from paretoq_engine.solvers.volume.greedy import greedy

        picks = greedy(boxes.gains[0], corners, count, context)
    return sorted(boxes.inside[picks].tolist()), planar


def _picked_from_the_end(front: Table, reference: list[Fraction], count: int, context: SolverContext) -> list[int]:
    """The picks with rows and criteria in reverse. They differ from the first only where order broke a tie."""
    backwards = np.arange(len(front))[::-1]
    mirrored = Table([column.take(backwards) for column in reversed(front.columns)], front.signs[::-1])
    picks, _ = _by_volume(Boxes(mirrored, reference[::-1]), count, context)
    return sorted(backwards[picks].tolist())


def _largest(boxes: Boxes) -> list[int]:
    volumes = [math.prod(corner) for corner in boxes.exact_corners[0]]
    largest = max(volumes, default=0)
    return [at for at, volume in zip(boxes.inside.tolist(), volumes, strict=True) if volume == largest]


def _explain(criteria: Criteria, front: Table, rows: Ints, picks: list[int]) -> list[Output]:
    points = points_of(front.costs(), SolverContext())
    along = [neighbours(places, np.ones(len(front), np.int32)) for places in points.grid]
    choices = []
    for pick in picks:
        beside = {int(points.first_row[side[points.of_row[pick]]]) for near in along for side in near[:2]} - {pick}
        trades = []
        own = front.row(pick)
        for other in sorted(beside):
            leads = [
                sign * (theirs - mine) for sign, theirs, mine in zip(front.signs, front.row(other), own, strict=True)
            ]
            gains = _gaps(criteria, [(at, lead) for at, lead in enumerate(leads) if lead > 0])
            losses = _gaps(criteria, [(at, -lead) for at, lead in enumerate(leads) if lead < 0])
            trades.append({"index": int(rows[other]), "gains": gains, "gives_up": losses})
        choices.append({"index": int(rows[pick]), "neighbours": trades})
    return choices


def _gaps(criteria: Criteria, gaps: Iterable[tuple[int, Fraction]]) -> list[Output]:
    return [{"criterion": criteria.label(at), "by": as_cell(gap)} for at, gap in gaps]


TOOL = Tool(
    "candidates-choose",
    "1.0.0",
    parse,
    run,
    _check,
    is_short,
    Numbering(indices=("selected_indices", "tied_indices", "index")),
)
