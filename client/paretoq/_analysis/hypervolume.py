"""`hypervolume`: how much of the space the rows dominate."""

from __future__ import annotations

from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any

from paretoq._analysis.arguments import Columns, Number, PerCriterion, Tests, number_of
from paretoq._analysis.arrays import ArrayProblem
from paretoq._analysis.loading import load
from paretoq._analysis.questions import question
from paretoq._analysis.results import ExportedTable, Result
from paretoq._analysis.row_results import RowsResult
from paretoq._analysis.running import Runner, in_terms_of_arguments
from paretoq._analysis.shortcuts import ONE_THREAD, solved_as, with_shortcut
from paretoq._analysis.solving import Answer, solve_groups
from paretoq._display.blocks import Block, Listing
from paretoq._display.phrases import counted, headers_of, line_of, listed_briefly, point_of
from paretoq_engine.exact.numbers import as_cell, plain_number
from paretoq_engine.measures import sizes
from paretoq_engine.measures.criteria import Criteria
from paretoq_engine.tools.hypervolume_compute_v1 import volume_alone
from paretoq_engine.tools.numbering import plain
from paretoq_specs.cells import Cell
from paretoq_specs.digits import Figure, amount, amounts
from paretoq_specs.errors import InvalidInput
from paretoq_specs.limits import ACCEPTED
from paretoq_specs.options import option
from paretoq_tables.doubts import Decision
from paretoq_tables.shaping.selection import Selection

if TYPE_CHECKING:
    from paretoq._service.client import Client


def _of_small_array(problem: ArrayProblem, reference: PerCriterion = None) -> HypervolumeResult | None:
    table = problem.table
    point = problem.as_doubles(reference)
    if point is None or not sizes.fits_moocore(len(table), len(point)):
        return None
    output = volume_alone(table, point, ONE_THREAD)
    return None if output is None else HypervolumeResult(solved_as(problem, output))


@with_shortcut(_of_small_array)
@question
def hypervolume(
    data: Any,
    *,
    maximize: Columns = None,
    minimize: Columns = None,
    id: Columns = None,
    where: Tests = None,
    group_by: Columns = None,
    reference: PerCriterion = None,
    margin: Number | None = None,
    contributions: bool = False,
    exact: bool = False,
    estimate: bool = False,
    relative_error: float | None = None,
    seed: int | None = None,
    union: bool = False,
    client: Client | None = None,
    **options: Any,
) -> HypervolumeResult:
    """Measure the volume that the rows dominate, up to `reference` or to `margin` past the worst values.

    Groups, and the sets of a whitespace table unless `union`, are measured apart under one reference.

    >>> hypervolume([[1, 5], [3, 3], [5, 1]], reference=6).hypervolume
    13.0
    """
    if not estimate and (seed is not None or relative_error is not None):
        raise InvalidInput(
            f"{option('seed')} and {option('relative_error')} belong to an estimate; add {option('estimate', True)}"
        )
    problem = load(data, maximize, minimize, id, where, options, group_by=group_by)
    runner = Runner(client, options.get("on_progress"))
    if group_by is None and not union:
        group_by = problem.set_column
    point = problem.per_criterion(reference, "reference")
    share = None if margin is None else number_of(margin, "margin")
    if group_by is not None and point is None and len(problem.rows):  # volumes compare only under one reference
        try:
            shared = Criteria.parse(problem.criteria, ACCEPTED).reference(None, share, ACCEPTED)
        except InvalidInput as error:
            raise in_terms_of_arguments(error) from None
        point = list(map(as_cell, shared.point(problem.table.bounds()) or ()))
    solved = solve_groups(
        runner,
        HypervolumeResult._TOOL,
        problem,
        group_by,
        reference=point,
        margin=share,
        contributions=bool(contributions),
        exact=bool(exact),
        method="estimate" if estimate else None,
        relative_error=plain_number(relative_error),
        seed=plain_number(seed),
    )
    return HypervolumeResult(solved)


class HypervolumeResult(RowsResult):
    """`indices` are the rows that were measured. `float(result)` is the volume."""

    _TOOL = "hypervolume-compute", "1.0.0"

    @property
    def hypervolume(self) -> float:
        return float(self._only("hypervolume"))

    def __float__(self) -> float:
        return self.hypervolume

    @property
    def exact(self) -> Fraction | None:
        """The volume without rounding, if `exact` was asked for."""
        text = self._only("hypervolume_exact")
        return text and Fraction(*(int(Decimal(part)) for part in text.split("/")))

    @property
    def interval(self) -> tuple[float, float] | None:
        """The 95% interval of an estimate."""
        ends = self._only("interval")
        return ends and (ends[0], ends[1])

    @property
    def reference(self) -> dict[str, Cell]:
        point = self._answers[0].output["reference"] if self._answers else None
        return dict(zip(self._problem.rows.names, point, strict=True)) if point else {}

    @cached_property
    def contributions(self) -> list[float | None]:
        """If asked for, the volume that each row alone adds, by its position in the data. None for other rows."""
        return self._by_row_of_data("contributions")

    def to_frame(self) -> Any:
        """The rows with their contributions if those were asked for, and otherwise a row for each volume."""
        return super().to_frame() if self._has("contributions") else Result.to_frame(self)

    def _decision(self) -> Decision:
        volumes = [each.output["hypervolume"] for each in self._answers]
        exact_volumes = [each.output.get("hypervolume_exact") for each in self._answers]
        shares = [sorted(filter(None, plain(each.output.get("contributions", [])))) for each in self._answers]
        words = listed_briefly([amount(volume, 12) for volume in volumes])
        return Decision((volumes, exact_volumes, shares), f"the volume is {words}")

    def _has(self, name: str) -> bool:
        return any(name in each.output for each in self._answers)

    def _positions(self, answer: Answer) -> range:
        return range(len(answer.part.rows))

    def _added(self) -> dict[str, list[Any]]:
        return {"contribution": self._by_row("contributions")}

    def _export(self, typed: bool) -> ExportedTable:
        if self._has("contributions"):
            return super()._export(typed)
        figures = ["hypervolume", *["hypervolume_exact"] * self._has("hypervolume_exact")]
        lines = (
            [
                part.rows.sheet.label if part.group is None else part.group,
                len(part.rows),
                *(output[name] for name in figures),
                *output.get("interval", ()),
            ]
            for part, output in self._answers
        )
        return [self._solved.group_by or "file", "rows", *figures, *["low", "high"] * self._has("interval")], lines

    def _blocks(self) -> Iterator[Block]:
        point = self.reference
        if point:
            yield f"Reference: {point_of(self._problem.rows, point.values())}"
        for part, output in self._answers:
            text = f"Hypervolume: {amount(output['hypervolume'], 12)}"
            if "hypervolume_exact" in output:
                text += f" (exactly {output['hypervolume_exact']})"
            if "interval" in output:
                low, high = amounts(output["interval"])
                text += f" (an estimate; 95% interval {low} to {high})"
            outside = len(output["outside_reference"])
            if outside:
                text += f", with nothing from {counted(outside, 'row')} outside the reference"
            yield self._titled(text, part)
            if "contributions" in output:
                yield _largest_first(part.rows, plain(output["contributions"]))


def _largest_first(rows: Selection, shares: list[float]) -> Listing:
    order = sorted(range(len(shares)), key=shares.__getitem__, reverse=True)
    return Listing([*headers_of(rows), "contribution"], order, lambda at: [*line_of(rows, at), Figure(shares[at])])
