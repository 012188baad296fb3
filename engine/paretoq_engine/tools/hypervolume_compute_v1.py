"""hypervolume-compute 1.x."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from paretoq_engine.exact.numbers import are_doubles, as_cell, canonical, nearest_double
from paretoq_engine.exact.tables import Table, TableSummary
from paretoq_engine.measures import sizes
from paretoq_engine.measures.boxes import Boxes
from paretoq_engine.measures.plain_boxes import PlainBoxes, plain_boxes
from paretoq_engine.measures.reference import Reference
from paretoq_engine.solvers.context import SolverContext
from paretoq_engine.solvers.volume.doubles import volume as volume_of
from paretoq_engine.tools.numbering import Numbering
from paretoq_engine.tools.submission import Rows, Submission
from paretoq_engine.tools.tool import Output, Tool
from paretoq_specs import catalog
from paretoq_specs.cells import Cell
from paretoq_specs.errors import InvalidInput, LimitExceeded

_LIMITS = catalog.manifest("hypervolume-compute", "1.0.0")["limits"]
_CORRECTLY_ROUNDED_ROWS = 20


class Sampling(NamedTuple):
    seed: int
    relative_error: float


@dataclass
class Request:
    """`doubles` is a reference that was given as such. It can hold no fault, so it is made exact only if need be."""

    submission: Submission
    rows: Rows
    doubles: list[float] | None
    contributions: bool
    exact: bool
    estimate: Sampling | None

    @cached_property
    def reference(self) -> Reference:
        return self.submission.reference(self.rows.criteria)

    @cached_property
    def plain(self) -> PlainBoxes | None:
        if self.contributions or self.exact or self.estimate or self.rows.summary.rows <= _CORRECTLY_ROUNDED_ROWS:
            return None
        point = self.doubles or list(map(nearest_double, self.reference.point(self.rows.summary.bounds) or ()))
        return plain_boxes(self.rows.table, point, rounded=not self.doubles)


def parse(submission: Submission) -> Request:
    rows = submission.rows()
    document = submission.document
    doubles = document.get("reference")
    if "margin" in document or not are_doubles(doubles, len(rows.criteria)):
        doubles = None
        submission.reference(rows.criteria)  # which raises for a fault
    contributions = document.get("contributions", False)
    return Request(submission, rows, doubles, contributions, document.get("exact", False), _estimate(document))


def _estimate(document: dict[str, Any]) -> Sampling | None:
    if document.get("method") == "estimate":
        for name in ("contributions", "exact"):
            if document.get(name):
                raise InvalidInput.at(f"/{name}", f'an estimate cannot give "{name}"; drop one of the two')
        return Sampling(int(document.get("seed", 0)), document.get("relative_error", 0.01))
    for name in Sampling._fields:
        if name in document:
            raise InvalidInput.at(f"/{name}", f'"{name}" belongs to an estimate; add "method": "estimate" or drop it')
    return None


def _check(request: Request) -> None:
    summary = request.rows.summary
    if "rows" in request.submission.document and request.plain:  # a data set is not fetched to be checked
        return
    request.reference.check_volume_fits(summary.bounds)
    point = request.reference.point(summary.bounds)
    if request.exact and point:
        _check_exact(summary, point)


def _check_exact(table: TableSummary, reference: list[Fraction]) -> None:
    by_width = {int(width): rows for width, rows in _LIMITS["max_exact_rows_by_criteria"].items()}
    most = sizes.rows_for(table.width, by_width)
    if table.rows > most:
        message = f'"exact" takes at most {most:,} rows of {table.width} criteria, and there are {table.rows:,}'
        raise LimitExceeded.at("/exact", f"{message}; drop it")
    digits = _LIMITS["max_exact_denominator_digits"]
    largest_allowed = 10**digits
    for column, point in zip(table.columns, reference, strict=True):
        common = point.denominator
        for row in range(table.rows):
            common = math.lcm(common, column.exact(row).denominator)
            if common > largest_allowed:
                raise LimitExceeded.at("/exact", f'the common denominator passes {digits:,} digits; drop "exact"')
        largest_allowed //= common


def is_short(request: Request) -> bool:
    table = request.rows.summary
    rational = request.exact or request.contributions
    return (
        not request.estimate
        and sizes.is_small(table)
        and sizes.volume_is_quick(table.rows, table.width, table.columns, rational=rational)
    )


def run(request: Request, context: SolverContext) -> Output:
    plain = request.plain
    if plain and request.doubles:
        return _plain_output(plain, _as_cells(request.doubles), context)
    if plain:
        point = request.reference.point(request.rows.summary.bounds) or ()
        return _plain_output(plain, list(map(as_cell, point)), context)
    table = request.rows.table
    reference = request.reference.point(request.rows.summary.bounds)
    boxes = Boxes(table, reference or [Fraction(0)] * len(table.signs))
    output: Output = {
        "hypervolume": 0.0,
        "reference": reference and [as_cell(point) for point in reference],
        "outside_reference": boxes.outside,
    }
    if request.contributions:
        output["contributions"] = boxes.contributions(context.part(0, 0.8))
        context = context.part(0.8, 1)
    if request.estimate:
        output["hypervolume"], *output["interval"] = boxes.estimate(*request.estimate, context)
    elif request.exact:
        volume = boxes.exact_volume()
        output["hypervolume"] = float(volume)
        output["hypervolume_exact"] = canonical(volume)
    else:
        output["hypervolume"] = boxes.volume(context)
    return output


def volume_alone(table: Table, reference: list[float], context: SolverContext) -> Output | None:
    """What `run` gives with a reference and no other option. None where doubles might not do."""
    plain = plain_boxes(table, reference, rounded=False) if len(table) > _CORRECTLY_ROUNDED_ROWS else None
    return plain and _plain_output(plain, _as_cells(reference), context)


def _as_cells(doubles: list[float]) -> list[Cell]:
    return [int(cell) if cell % 1 == 0 else cell for cell in doubles]


def _plain_output(boxes: PlainBoxes, reference: list[Cell], context: SolverContext) -> Output:
    volume = volume_of(boxes.costs, context, sizes.fits_moocore)
    return {"hypervolume": volume, "reference": reference, "outside_reference": boxes.outside}


_NUMBERING = Numbering(indices=("outside_reference",), per_row=("contributions",))
TOOL = Tool("hypervolume-compute", "1.0.0", parse, run, _check, is_short, _NUMBERING)
