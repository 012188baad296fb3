"""A file for a frontier that has had others: read as they were, and brought into the frontier's units."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from paretoq_engine.exact.numbers import as_cell, exact, nearest_double
from paretoq_engine.frontiers.front_of_values import front_of
from paretoq_engine.frontiers.settings import FrontierSettings
from paretoq_specs.cells import Cell
from paretoq_specs.errors import InvalidInput
from paretoq_specs.frontier_models import Generation
from paretoq_specs.options import naming_fields, option
from paretoq_specs.reading import REMEMBERED_OPTIONS
from paretoq_tables.cells.column_units import split_heading, stated_unit_name
from paretoq_tables.cells.number_columns import read_numbers
from paretoq_tables.cells.numerals import PLAIN
from paretoq_tables.doubts import Doubts, ReadingAttempt, settled
from paretoq_tables.for_frontiers.candidates import ReadCandidates, frontier_decision, read_candidates
from paretoq_tables.for_frontiers.failures import filtered_candidates
from paretoq_tables.for_frontiers.units import KeptUnits, name_of
from paretoq_tables.options import ReadOptions
from paretoq_tables.shaping.conditions import RowTest, comparisons
from paretoq_tables.shaping.export_reducing import conditions_of
from paretoq_tables.shaping.selection import Selection
from paretoq_tables.shaping.shaped import Criterion
from paretoq_tables.sheet import fold

# By id, a value for each criterion.
Solutions = Mapping[str, Mapping[str, Cell]]

_BY_CASE = ("candidate", "case", "cluster", "per_case")


@dataclass(frozen=True)
class FileReader:
    """How a file is read for a frontier. `columns` maps a criterion to a column of another name.

    `tests_for_every_file` are those of `where` that hold for every file of the frontier's, and not just for this one.
    """

    options: ReadOptions
    columns: Mapping[str, str]
    measured_at: str | None
    tests_for_every_file: Sequence[str] = ()

    def criteria(self, frontier: FrontierSettings) -> dict[str, Criterion]:
        signs = zip(frontier.names, frontier.criteria.signs, strict=True)
        return {name: (self.columns.get(name, name), sign) for name, sign in signs}

    def read(self, data: Any, frontier: FrontierSettings, doubts: Doubts) -> ReadCandidates:
        options = replace(
            self.options,
            doubts=doubts,
            needs_cases=self.options.needs_cases or frontier.confidence is not None,
            keeps_cases=frontier.judged_at is not None,
        )
        read = read_candidates(data, self.criteria(frontier), options, self.measured_at)
        if read.rows is None or not self.tests_for_every_file or set(options.where) != set(self.tests_for_every_file):
            return read
        # A file of which no row was picked, by its words alone, is about something else.
        if len(read.rows) or any(test.kind == "number" for test in self._comparisons(options.where)):
            return replace(read, failures=filtered_candidates(read.rows) | dict(read.failures))
        return read

    def check_tests(self, read: ReadCandidates) -> None:
        """A bare number in a test is in the unit of whichever file it meets, so it cannot stand for all of them."""
        rows = read.rows
        if rows is None:
            return
        converted = [rows.names[at] for at in read.factors]
        varying = {fold(name) for name in (*rows.unit_names, *converted)}
        criteria = set(map(fold, rows.names))
        for test in self._comparisons(set(self.tests_for_every_file) & set(self.options.where)):
            is_bare = test.kind == "number" and PLAIN.fullmatch(test.text) and exact(test.text)
            if not is_bare:
                continue
            is_criterion = fold(test.name) in criteria
            if fold(test.name) in varying or (not is_criterion and self._file_gives_unit(rows.data, test.name)):
                written = option("where", f"{test.name} {test.sign} {test.text}")
                place = "the frontier's settings" if naming_fields() else "`paretoq frontier set`"
                advice = f"write the number with its unit, in {place}"
                raise InvalidInput(f"{written} has no unit, and files may give that column in different ones; {advice}")

    def _file_gives_unit(self, data: Selection, name: str) -> bool:
        """Whether a column's unit is this file's own choice. It is not if the test's name or an option fixes it."""
        sheet = data.sheet
        given_units = {**self.options.usual_units, **self.options.unit}
        is_candidate = np.ones(len(sheet), np.bool_)
        is_candidate[list(data.not_candidates)] = False
        options = replace(self.options, doubts=ReadingAttempt(), base_units=False)  # its doubts were settled in reading
        for at in sheet.places_of([name]):
            fixed_units = {unit for column, unit in given_units.items() if at in sheet.places_of([column])}
            fixed_units.add(split_heading(name)[1])
            if stated_unit_name(sheet, at) in fixed_units - {""}:
                continue
            with suppress(InvalidInput):  # a column of words was tested as text
                unit = read_numbers(sheet, at, is_candidate, options).unit
                if unit and unit.unit.name:
                    return True
        return False

    def to_remember(self, rows: Selection) -> dict[str, Any]:
        """As a frontier's setting `reading` has it."""
        given = {name: getattr(self.options, name) for name in REMEMBERED_OPTIONS}
        given |= {"columns": dict(self.columns), "measured_at": self.measured_at}
        given["tasks"] = sorted(conditions_of(rows))
        if not self.options.id and rows.cases is None and rows.sheet.case_table is None:
            given["usual_id"] = rows.id_column
        return {name: value for name, value in given.items() if value}

    def over(self, remembered: Mapping[str, Any]) -> "FileReader":
        """What is given goes before what the frontier remembers, for this file alone."""
        given = self.options
        taken = {name: remembered[name] for name in REMEMBERED_OPTIONS if name in remembered}
        if given.id and "id" not in taken:
            taken = {name: value for name, value in taken.items() if name not in _BY_CASE}
        if given.candidate and "candidate" not in taken:
            taken.pop("id", None)
        usual_units = taken.pop("unit", {})
        tested = self._tested_columns(given.where)
        kept_tests = [test for test in taken.pop("where", ()) if not tested & self._tested_columns([test])]
        taken = {name: value for name, value in taken.items() if not getattr(given, name)}
        options = replace(
            given,
            **taken,
            where=[*kept_tests, *given.where],
            usual_units=usual_units,
            usual_id=remembered.get("usual_id"),
            remembered=taken | ({"where": kept_tests} if kept_tests else {}),
        )
        columns = {**remembered.get("columns", {}), **self.columns}
        return FileReader(
            options, columns, self.measured_at or remembered.get("measured_at"), remembered.get("where", ())
        )

    def _tested_columns(self, tests: Iterable[str]) -> set[str]:
        return {fold(each.name) for each in self._comparisons(tests)}

    def _comparisons(self, tests: Iterable[str]) -> list[RowTest]:
        return [each for test in tests for each in comparisons(test, self.options.limits, self.options.decimal)]


def read_to_add(
    data: Any, given: FileReader, frontier: FrontierSettings, solutions: Solutions | None
) -> tuple[ReadCandidates, dict[str, Any]]:
    """The candidates, and the body that adds them. `solutions` are the latest, or None if it has never had values."""
    reader = given.over(frontier.reading or {})
    units = kept_units(frontier, solutions)
    rivals = {id: [values[name] for name in frontier.names] for id, values in (solutions or {}).items()}
    as_before = _spelled(reader.options.remembered)
    try:
        read = settled(
            lambda doubts: in_kept_units(reader.read(data, frontier, doubts), frontier, units),
            lambda each, doubt: frontier_decision(
                each.values, doubt, lambda: front_of(rivals | each.values, frontier.criteria.signs)
            ),
        )
        reader.check_tests(read)
    except InvalidInput as error:
        if not as_before:
            raise
        error.detail += f". The frontier reads its files with {as_before}"
        raise
    failed = [{"id": id, "reason": why} for id, why in read.failures.items()]
    body: dict[str, Any] = {"candidates": read.candidates, "failed": failed}
    if read.rows is not None:
        _require_same_tasks(read.rows, frontier, reader.options)
        body |= {"units": read.units, "reading": given.to_remember(read.rows)}
    return replace(read, as_before=as_before if read.rows is not None else ""), body


def _require_same_tasks(rows: Selection, frontier: FrontierSettings, options: ReadOptions) -> None:
    known = (frontier.reading or {}).get("tasks", [])
    others = sorted(conditions_of(rows) - set(known))
    if known and others and "comparable" not in options.assume:
        advice = f"give it a frontier of its own, or compare them with {option('assume', 'comparable')}"
        raise InvalidInput(f"{rows.sheet.label} was measured on {others[0]}, and the frontier on {known[0]}; {advice}")


def _spelled(options: Mapping[str, Any]) -> str:
    values = ((name, value if isinstance(value, list) else [value]) for name, value in options.items())
    return (", " if naming_fields() else " ").join(option(name, each) for name, listed in values for each in listed)


def solutions_of(frontier: FrontierSettings, candidate_count: int, latest: Generation | None) -> Solutions | None:
    """The latest generation's, if of today's criteria. None if the frontier has no values at all."""
    names = set(frontier.names)
    solutions = {each.id: each.values for each in latest.solutions if each.values.keys() == names} if latest else {}
    return solutions if solutions or candidate_count else None


def kept_units(frontier: FrontierSettings, solutions: Solutions | None) -> KeptUnits:
    if solutions is None:
        return KeptUnits(frontier.units, None)
    samples = {name: [nearest_double(exact(each[name])) for each in solutions.values()] for name in frontier.names}
    return KeptUnits(frontier.units, samples)


def in_kept_units(read: ReadCandidates, frontier: FrontierSettings, kept: KeptUnits) -> ReadCandidates:
    """It changes the candidates in place."""
    rows = read.rows
    if rows is None or not len(rows):
        return read
    units = {}
    factors = {}
    for at, name in enumerate(frontier.names):
        largest = float(np.abs(rows.columns[at].doubles).max())
        factor, unit = kept.conversion(name, name_of(rows.units[at]), largest, rows.sheet.label)
        if unit:
            units[name] = unit
        if factor != 1:
            factors[at] = factor
            _scale(read.candidates, name, factor)
    return replace(read, units=units, factors=factors)


def _scale(candidates: list[dict[str, Any]], name: str, factor: Fraction) -> None:
    for candidate in candidates:
        if "cases" in candidate:
            results = candidate["cases"]["results"]
            results[name] = [None if cell is None else as_cell(exact(cell) * factor) for cell in results[name]]
        else:
            candidate["values"][name] = as_cell(exact(candidate["values"][name]) * factor)
