"""An evaluation as two sheets: one with a row for each candidate, and one with a row for each of their cases."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np

from paretoq_engine.exact.columns import Column, Doubles, Flags, Ints
from paretoq_specs.errors import InvalidInput, quote
from paretoq_tables.cells.computed import TakenCells
from paretoq_tables.cells.number_columns import KnownCells, Numbers
from paretoq_tables.exports.evaluations import Case, Evaluated, Evaluation, Object, figure, value_of
from paretoq_tables.formats.records import sheet_of_records
from paretoq_tables.options import ReadOptions
from paretoq_tables.sheet import Numeral, Sheet, check_extent
from paretoq_tables.sources import Source

# Some tools add up in single precision.
_SAME_FIGURE = 1e-6


class ResultCells(KnownCells):
    """One column of the cases' results. It holds only the rows that it applies to, as a task's metric does to few."""

    def __init__(self, name: str, how: str, owners: Ints, candidates: Sequence[Evaluated]) -> None:
        self.how = how
        self._name = name
        self._owners = owners
        self._candidates = candidates
        self._values: dict[int, float | None] = {}
        self._weights: dict[int, float] = {}

    def add(self, row: int, case: Case) -> None:
        self._values[row] = case.results[self._name]
        if self._name in case.weights:
            self._weights[row] = case.weights[self._name]

    def __len__(self) -> int:
        return len(self._owners)

    def text(self, row: int) -> str:
        value = self._values.get(row)
        if value is None:
            return ""
        return Numeral(int(value) if value.is_integer() else value)

    def numbers(self, wanted: Flags, options: ReadOptions) -> Numbers:
        doubles = np.full(len(self), np.nan)
        doubles[list(self._values)] = np.array(list(self._values.values()), np.float64)
        is_absent = np.isnan(doubles)
        absent = dict.fromkeys(np.flatnonzero(wanted & is_absent).tolist(), "missing")
        return Numbers(Column(np.where(is_absent, 0.0, doubles)), None, absent)

    @cached_property
    def due(self) -> Flags:
        due = np.zeros(len(self), np.bool_)
        due[list(self._values)] = True
        return due

    @cached_property
    def weights(self) -> Doubles | None:
        if not self._weights:
            return None
        weights = np.ones(len(self))
        weights[list(self._weights)] = list(self._weights.values())
        return weights

    def reasons_by_owner(self, rows: Ints, owners: Ints) -> dict[int, str]:
        """Why a candidate has no value, if the export shows why. `owners` numbers the candidates of `rows` anew."""
        pairs = set(zip(owners.tolist(), self._owners[rows].tolist(), strict=True))
        unknown = {owner: self._candidates[original].unknown for owner, original in pairs}
        return {owner: reasons[self._name] for owner, reasons in unknown.items() if self._name in reasons}


@dataclass(frozen=True, eq=False)
class CaseTable:
    """The cases behind a sheet of an export's candidates. `owners` has the candidate of each row of `sheet`."""

    sheet: Sheet
    owners: Ints
    evaluation: Evaluation
    # By column and candidate: why the figure that the export states is not that of any cases.
    totals_only: dict[str, dict[int, str]]


def sheet_of_evaluation(evaluation: Evaluation, label: str, options: ReadOptions) -> Sheet:
    """The candidates, each with the figures that its cases come to, or else with those that the export states."""
    if not evaluation.candidates:
        raise InvalidInput(f"{label} holds no results")
    source = Source(label, "", b"", options)
    totals_only: dict[str, dict[int, str]] = defaultdict(dict)
    rows = []
    for at, candidate in enumerate(evaluation.candidates):
        figures = _reduced(candidate.cases, evaluation.sums)
        for name, stated in candidate.stated.items():
            reason = _why_not_reproduced(candidate, name, figures, evaluation)
            if reason is not None:
                figures[name] = stated
                totals_only[name][at] = reason
        rows.append({"id": candidate.id, **candidate.details, **figures})
    sheet = sheet_of_records(rows, source)
    sheet.notes = evaluation.notes
    sheet.directions = evaluation.directions
    sheet.excluded = {at: each.failure for at, each in enumerate(evaluation.candidates) if each.failure}
    origins = [each.source.label for each in evaluation.candidates]
    if set(origins) != {label}:
        _set_origins(sheet, origins)
    owners = np.repeat(np.arange(len(rows)), [len(each.cases) for each in evaluation.candidates])
    sheet.case_table = CaseTable(_case_sheet(sheet, evaluation, owners, source), owners, evaluation, dict(totals_only))
    return sheet


def _reduced(cases: Sequence[Case], sums: Sequence[str]) -> Object:
    by_column: dict[str, list[Case]] = {}
    for case in cases:
        for name, value in case.results.items():
            measured = by_column.setdefault(name, [])
            if value is not None:
                measured.append(case)
    return {name: _figure_of(measured, name, name in sums) for name, measured in by_column.items()}


def _figure_of(cases: Sequence[Case], name: str, is_sum: bool) -> float | int | None:
    repeats = Counter(case.name for case in cases)
    weights = [1 if is_sum else case.weights.get(name, 1 / repeats[case.name]) for case in cases]
    if not any(weights):
        return None
    total = math.fsum(weight * (case.results[name] or 0) for weight, case in zip(weights, cases, strict=True))
    found = figure(total if is_sum else total / math.fsum(weights))
    return int(found) if found.is_integer() else found


def _why_not_reproduced(candidate: Evaluated, name: str, figures: Object, evaluation: Evaluation) -> str | None:
    if not candidate.cases:
        return f"{candidate.source.label} holds only totals; {evaluation.cases_advice}"
    stated = value_of(candidate.stated[name])
    found = figures.get(name)
    if found is None:
        return f"{candidate.source.label} has {quote(name)} only for the whole run"
    if stated is None or math.isclose(stated, found, rel_tol=_SAME_FIGURE):
        return None
    return f"{candidate.source.label} gives {quote(name)} as {stated:.6g}, while its cases come to {found:.6g}"


def _case_sheet(candidates: Sheet, evaluation: Evaluation, owners: Ints, source: Source) -> Sheet:
    cases = [case for candidate in evaluation.candidates for case in candidate.cases]
    check_extent(source.label, len(cases), 1, source.limits)
    results: dict[str, ResultCells] = {}
    for row, case in enumerate(cases):
        for name in case.results:
            if name not in results:
                how = "sum" if name in evaluation.sums else "mean"
                results[name] = ResultCells(name, how, owners, evaluation.candidates)
            results[name].add(row, case)
    described = sheet_of_records([{"case": case.name, **case.details} for case in cases], source)
    details = {"id", *(name for candidate in evaluation.candidates for name in candidate.details)}
    columns: dict[str, Sequence[str]] = {
        name: TakenCells(candidates, at, owners) for at, name in enumerate(candidates.names) if name in details
    }
    columns |= {"case": [case.name for case in cases], **results}
    columns |= {
        name: cells for name, cells in zip(described.names, described.columns, strict=True) if name not in columns
    }
    sheet = Sheet(
        source.label, list(columns), list(columns.values()), range(1, len(cases) + 1), source.limits, "record"
    )
    sheet.directions = evaluation.directions
    sheet.case_titles = "test" if "test" in columns else None
    if candidates.origins:
        _set_origins(sheet, [candidates.origins[owner] for owner in owners.tolist()])
    return sheet


def _set_origins(sheet: Sheet, origins: list[str]) -> None:
    """Records are counted within each file."""
    counters = {origin: count(1) for origin in set(origins)}
    sheet.origins = origins
    sheet.lines = [next(counters[origin]) for origin in origins]
