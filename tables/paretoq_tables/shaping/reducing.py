"""From a row for each candidate and case to a figure for each candidate."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from paretoq_engine.exact.aggregates import aggregated, codes_of, paired_codes, repeats_of
from paretoq_engine.exact.columns import Column, Flags, Ints
from paretoq_engine.exact.numbers import exact
from paretoq_specs.errors import InvalidInput
from paretoq_specs.options import option
from paretoq_tables.bulk import coded
from paretoq_tables.cells.column_units import ColumnUnit
from paretoq_tables.cells.computed import ComputedCells, TakenCells
from paretoq_tables.cells.number_columns import read_numbers
from paretoq_tables.exports.case_table import ResultCells
from paretoq_tables.exports.evaluations import figure
from paretoq_tables.options import ReadOptions
from paretoq_tables.shaping.cases import CaseResults, Labels, Measure
from paretoq_tables.shaping.clusters import groupings_of
from paretoq_tables.shaping.missing import Field, with_missing_settled
from paretoq_tables.shaping.selection import Selection
from paretoq_tables.sheet import CALL, Numeral, Sheet, name_key

_GLANCE = 2000


def call_in(sheet: Sheet, name: str) -> tuple[str, str] | None:
    """`p95(latency)` as its aggregate and its column, unless a column has that very name."""
    found = None if sheet.having(name) is not None else CALL.fullmatch(name)
    return found and (found[1].lower(), found[2].strip(" '\"`"))


@dataclass(frozen=True, eq=False)
class Reduced:
    """`sheet` has a row for each candidate. `titles` gives its column for each name that was asked for."""

    sheet: Sheet
    titles: dict[str, str]
    cases: CaseResults
    warnings: list[str]


def reduced_table(rows: Selection, signs: Mapping[str, int], options: ReadOptions) -> tuple[Reduced, Ints]:
    """The candidates in order of first appearance, and the first row of each. `signs` is by the name asked for."""
    data = rows.sheet
    group_by = options.group_by or data.set_column
    groups = data.labels(group_by, rows.indices)[0] if group_by else np.zeros(len(rows), np.int64)
    owners = _labels(rows, str(options.candidate), "candidate").codes
    if group_by:
        owners = codes_of(paired_codes(groups, owners).tolist())[0]
    highest_so_far = np.maximum.accumulate(owners)
    firsts = highest_so_far.searchsorted(np.arange(owners.max(initial=-1) + 1))
    ids = rows.ids_at(rows.indices[firsts].tolist())
    field = Field(data.label, groups[firsts], competing(ids, options), ids.__getitem__)
    reduction = Reduction(rows, owners, field, signs, options)

    first_rows = rows.indices[firsts]
    first_of_each = first_rows[owners]
    figures = reduction.figures()
    columns: dict[str, Sequence[str]] = {
        name: TakenCells(data, at, first_rows)
        for at, name in enumerate(data.names)
        if name not in figures and _is_constant(data.columns[at], rows.indices, first_of_each)
    }
    columns |= figures
    columns.setdefault("count", reduction.count_cells())
    sheet = Sheet(
        data.label,
        list(columns),
        list(columns.values()),
        [data.lines[row] for row in first_rows.tolist()],
        data.limits,
        data.unit,
        typed=data.typed,
        reduced=True,
        set_column=data.set_column,
        has_header=data.has_header,
        notes=data.notes,
        aliases=reduction.aliases | data.aliases,
        directions=data.directions,
        origins=data.origins and [data.origins[row] for row in first_rows.tolist()],
    )
    return Reduced(sheet, reduction.titles, reduction.cases, [*rows.warnings, *reduction.warnings]), first_rows


def competing(ids: Sequence[str], options: ReadOptions) -> Flags:
    compared = set(map(name_key, options.compared))
    return np.array([not compared or name_key(id) in compared for id in ids], np.bool_)


class Reduction:
    """The measures that a question asks for, with missing results settled. `owners` has a candidate for each row."""

    def __init__(
        self, rows: Selection, owners: Ints, field: Field, signs: Mapping[str, int], options: ReadOptions
    ) -> None:
        self._rows = rows
        self._data = rows.sheet
        self._owners = owners
        self._field = field
        self._options = options
        self._units: dict[str, ColumnUnit | None] = {}
        self._columns: dict[str, Sequence[str]] = {}
        self.titles: dict[str, str] = {}
        self.aliases: dict[str, list[str]] = {}
        self.warnings: list[str] = []
        measures: dict[str, Measure] = {}
        for name, sign in signs.items():
            self._add_measure(measures, name, sign)
        self._as_run = replace(self._layout(), measures=measures)
        settled = with_weights_applied(with_missing_settled(self._as_run, field, options))
        self.cases = replace(settled, as_run=self._as_run)

    def figures(self) -> dict[str, ComputedCells]:
        return {title: self._figures_of(title, measure) for title, measure in self.cases.measures.items()}

    def count_cells(self) -> list[str]:
        return list(map(Numeral, self._as_run.counts(len(self._field.groups)).tolist()))

    def _layout(self) -> CaseResults:
        names = {"case": self._options.case, "cluster": self._options.cluster}
        labels = {role: _labels(self._rows, name, role) for role, name in names.items() if name is not None}
        cases = labels["case"].codes if "case" in labels else None
        clusters = labels["cluster"].codes if "cluster" in labels else None
        if cases is not None and clusters is not None:  # tests are often numbered anew in each cluster
            cases = np.unique(paired_codes(clusters, cases), return_inverse=True)[1]
        if self._data.case_titles is not None and self._options.is_gate:
            labels["title"] = Labels(*self._data.labels(self._data.case_titles, self._rows.indices))
        layout = CaseResults(self._owners, cases, clusters, labels, sheet=self._data, sheet_rows=self._rows.indices)
        if (self._options.needs_cases or self._options.keeps_cases) and clusters is None and len(self._rows):
            return replace(layout, groupings=groupings_of(self._rows, layout, self._options))
        return layout

    def _add_measure(self, measures: dict[str, Measure], name: str, sign: int) -> None:
        data = self._data
        call = call_in(data, name)
        at = data.find(call[1] if call else name)
        if data.names[at] in data.unusable:
            raise InvalidInput(data.unusable[data.names[at]])
        cells = data.columns[at]
        usual_how = cells.how if isinstance(cells, ResultCells) else "mean"
        title = f"{call[0]}({data.names[at]})" if call else data.names[at]
        self.titles[name] = title
        if title in measures:
            return
        if call:
            self.aliases[title] = [data.names[at]]
        self._columns[title] = cells
        measures[title] = self._measure(title, at, call[0] if call else usual_how, sign)

    def _measure(self, title: str, at: int, how: str, sign: int) -> Measure:
        data = self._data
        indices = self._rows.indices
        wanted = np.zeros(len(data), np.bool_)
        wanted[indices] = True
        numbers = read_numbers(data, at, wanted, self._options)
        cells = data.columns[at]
        for row, why in sorted(numbers.absent.items()):
            if why == "infinite":
                advice = "leaving it out would flatter its candidate, so write a finite value such as the time limit"
                raise data.fault(row, at, f"the cell is infinite; {advice}")
            if self._options.strict and (not isinstance(cells, ResultCells) or cells.due[row]):
                raise data.fault(row, at, f"the cell is {why}; give it a value, or drop {option('strict', True)}")
        self._units[title] = numbers.unit
        self.warnings += [*numbers.notes, *data.column_notes.get(data.names[at], ())]
        present = np.ones(len(data), np.bool_)
        present[list(numbers.absent)] = False
        measure = Measure(numbers.column, present, how, sign)
        if isinstance(cells, ResultCells):
            measure = replace(measure, due=cells.due, weights=cells.weights, is_measured=True)
        elif self._field.competing.sum() == 1:  # nobody else shows which of its cases should have a result
            measure = replace(measure, due=wanted)
        if len(indices) < len(data):
            measure = measure.take(indices)
        if isinstance(cells, TakenCells):
            first_of_owner = np.zeros(len(self._field.groups), np.int64)
            first_of_owner[self._owners] = np.arange(len(self._owners))
            keys = measure.column.keys
            measure = replace(measure, is_attribute=bool((keys == keys[first_of_owner[self._owners]]).all()))
        return measure

    def _figures_of(self, title: str, measure: Measure) -> ComputedCells:
        found = figures_of(self.cases, measure)
        cells = self._columns[title]
        reasons: Mapping[int, str] = {}
        if isinstance(cells, ResultCells):
            reasons = cells.reasons_by_owner(self._rows.indices, self._owners)
        values: list[Fraction | str] = [
            found[owner] if owner in found else reasons.get(owner, "missing in all its rows")
            for owner in range(len(self._field.groups))
        ]
        return ComputedCells(values, self._units[title])


def _labels(rows: Selection, name: str, role: str) -> Labels:
    data = rows.sheet
    codes, texts = data.labels(name, rows.indices)
    for code, text in enumerate(texts):
        if not text.strip("| ") or text == "nan":
            row = int(rows.indices[(codes == code).argmax()])
            raise data.fault(row, data.find(name), f"the {role} has no name; give it one")
    return Labels(codes, texts)


def figures_of(cases: CaseResults, measure: Measure) -> dict[int, Fraction]:
    """By candidate, for those that have a result."""
    if not measure.present.all():
        kept = np.flatnonzero(measure.present)
        cases = replace(cases, measures={}).take(kept)
        measure = measure.take(kept)
    found = aggregated(measure.column, measure.how, cases.owners, cases.cases)
    if measure.is_measured:  # a tool's results are doubles, and so are its figures
        return {owner: exact(figure(value)) for owner, value in found.items()}
    return found


def with_weights_applied(cases: CaseResults) -> CaseResults:
    return replace(cases, measures={title: _weighted(cases, measure) for title, measure in cases.measures.items()})


def _weighted(cases: CaseResults, measure: Measure) -> Measure:
    """Values whose plain mean over the cases is the weighted mean, and whose spread is that of a weighted mean.

    Each value's distance from the weighted mean is scaled by how much more than usual its row counts.
    """
    if measure.weights is None or measure.how != "mean":
        return measure
    values = measure.column.doubles.copy()
    for owner in np.unique(cases.owners[measure.present]).tolist():
        rows = np.flatnonzero(measure.present & (cases.owners == owner))
        usual = 1 / repeats_of(cases.owners[rows], None if cases.cases is None else cases.cases[rows])
        total = math.fsum(measure.weights[rows])
        if not total:
            continue
        emphasis = (measure.weights[rows] / total) / (usual / math.fsum(usual))
        if not np.allclose(emphasis, 1, rtol=1e-12, atol=0):
            mean = math.fsum(measure.weights[rows] * values[rows]) / total
            values[rows] = mean + emphasis * (values[rows] - mean)
    return replace(measure, column=Column(values), weights=None)


def _is_constant(cells: Sequence[str], rows: Ints, firsts: Ints) -> bool:
    """Whether each of `rows` holds what its candidate's first row does."""
    if isinstance(cells, ResultCells):
        return False
    step = max(1, len(rows) // _GLANCE)
    sample = zip(rows[::step].tolist(), firsts[::step].tolist(), strict=True)
    if any(cells[row] != cells[first] for row, first in sample):
        return False
    codes = coded(cells)[0]
    return bool((codes[rows] == codes[firsts]).all())
