"""Candidates for a frontier, from a table or from a file that holds them already."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from paretoq_engine.exact.numbers import as_cell, exact
from paretoq_engine.frontiers.cases import MOST_CASES
from paretoq_specs.cells import Cell, check_text
from paretoq_specs.errors import InvalidInput, quote
from paretoq_specs.options import option
from paretoq_tables.cells.moments import read_moments
from paretoq_tables.cells.numerals import absence
from paretoq_tables.doubts import Decision, Doubt
from paretoq_tables.files import are_files
from paretoq_tables.for_frontiers.failures import runs_if_all_failed, skipped_candidates
from paretoq_tables.formats.json_text import as_json
from paretoq_tables.options import ReadOptions
from paretoq_tables.reading import open_runs, read_sheet, sheet_of_runs
from paretoq_tables.shaping.cases import needs_cases
from paretoq_tables.shaping.clusters import in_families
from paretoq_tables.shaping.ids import natural_ids
from paretoq_tables.shaping.missing import is_about_missing
from paretoq_tables.shaping.selection import Selection, cell_of
from paretoq_tables.shaping.shaped import Criterion, asking_for, shaped
from paretoq_tables.sheet import Numeral, tidy
from paretoq_tables.sources import Source

Object = dict[str, Any]

_NAMED = 12
_SHOWN = 3


@dataclass(frozen=True, eq=False)
class ReadCandidates:
    """In the form that the service takes, with the rows that they came from if from a table."""

    candidates: list[Object]
    rows: Selection | None
    warnings: list[str]
    # By id: why the file has no values for it.
    failures: Mapping[str, str] = field(default_factory=dict)
    # `files.py` sets the rest: what each criterion's numbers are in, and the remembered options that were used.
    units: Mapping[str, str] = field(default_factory=dict)
    as_before: str = ""
    factors: Mapping[int, Fraction] = field(default_factory=dict)

    @cached_property
    def values(self) -> dict[str, list[Cell]]:
        """By id, for those from a table. `factors` converts them, by the criterion's position."""
        rows = self.rows
        values = {rows.id_of(at): rows.cells(at) for at in range(len(rows))} if rows is not None else {}
        for position, factor in self.factors.items():
            for cells in values.values():
                cells[position] = as_cell(exact(cells[position]) * factor)
        return values


def frontier_decision(values: Mapping[str, Sequence[Cell]], doubt: Doubt, front: Callable[[], list[str]]) -> Decision:
    """A frontier keeps its figures, so a doubt about any of them matters. Missing results matter if the front moves."""
    if is_about_missing(doubt):
        members = front()
        return Decision(members, f"the front is {', '.join(map(quote, members[:_NAMED])) or 'empty'}")
    shown = [f"{quote(id)} {cells}" for id, cells in islice(values.items(), _SHOWN)]
    return Decision(values, f"the frontier gets {len(values):,} candidates ({'; '.join(shown)})")


def read_candidates(
    data: Any, criteria: Mapping[str, Criterion], options: ReadOptions, measured_at_column: str | None = None
) -> ReadCandidates:
    """`criteria` has each one's column and sign.

    With `needs_cases` a table must have a row for each result, and with `keeps_cases` it may. Its candidates then have
    `cases` in place of `values`.
    """
    options = asking_for([column for column, _ in criteria.values()], replace(options, base_units=True))
    if are_files(data):
        notes: list[str] = []
        runs = open_runs(data, options, notes)
        held = [held_candidates(tree, source) for source, tree in runs]
        if None not in held:
            given = {name: getattr(options, name) for name in ("where", "candidate", "derive", "on")}
            used = [name for name, value in given.items() if value and value != options.remembered.get(name)]
            if used:
                advice = f"leave out {option(used[0])}"
                raise InvalidInput(f"{runs[0].source.label} holds candidates, which are taken as they are; {advice}")
            return ReadCandidates([candidate for each in held for candidate in each or ()], None, [])
        table = sheet_of_runs(runs)
        table.notes += notes
    else:
        table = read_sheet(data, options)
    failed_runs = runs_if_all_failed(table)
    if failed_runs:
        return ReadCandidates([], None, [], failed_runs)
    if options.usual_id and table.has(options.usual_id) and not (options.id or options.candidate or table.case_table):
        options = replace(options, id=options.usual_id)
    rows = shaped(table, list(criteria.values()), options)
    cases = None
    if options.needs_cases or (options.keeps_cases and _can_be_judged(rows)):
        rows = in_families(rows, options)
        cases = _cases(rows, list(criteria))
    _check_ids(rows)
    if cases and rows.cases and "case" not in rows.cases.labels:
        advice = f"If the candidates ran the same tests, name them with {option('case')}"
        rows = replace(rows, warnings=[*rows.warnings, f"the rows are taken as independent. {advice}"])
    indices = rows.indices.tolist()
    dated = None if measured_at_column is None else rows.sheet.find(measured_at_column)
    moments = [None] * len(rows) if dated is None else read_moments(rows.sheet, dated, indices)
    candidates = []
    for position, (name, moment) in enumerate(zip(rows.ids_at(indices), moments, strict=True)):
        metadata = {key: value for key, value in rows.other(position).items() if value is not None}
        measured = (
            {"cases": next(cases)} if cases else {"values": dict(zip(criteria, rows.cells(position), strict=True))}
        )
        candidate = {"id": name, **measured, "metadata": metadata}
        candidates.append(candidate | ({"measured_at": moment.isoformat().replace("+00:00", "Z")} if moment else {}))
    return ReadCandidates(candidates, rows, warnings_on(rows, options), skipped_candidates(rows))


def _can_be_judged(rows: Selection) -> bool:
    cases = rows.cases
    if cases is None or "case" not in cases.labels:
        return False
    has_results = all(name in cases.measures and name not in cases.totals_only for name in rows.names)
    return has_results and np.bincount(cases.owners).max(initial=0) <= MOST_CASES


def _cases(rows: Selection, names: list[str]) -> Iterator[Object]:
    cases = rows.cases
    if cases is None:
        raise needs_cases("the frontier has a confidence, so it")
    measures = dict(zip(names, rows.measures(), strict=True))
    order = np.argsort(cases.owners, kind="stable")
    edges = np.searchsorted(cases.owners[order], [rows.indices, rows.indices + 1])
    labels = {
        part: cases.labels[role] for part, role in (("ids", "case"), ("clusters", "cluster")) if role in cases.labels
    }
    return (
        {
            "results": {
                name: [cell_of(each.column, row) if each.present[row] else None for row in own]
                for name, each in measures.items()
            },
            "aggregates": {name: each.how for name, each in measures.items()},
            **{part: [texts[code] for code in codes[own].tolist()] for part, (codes, texts) in labels.items()},
        }
        for own in (order[start:end].tolist() for start, end in edges.T)
    )


def warnings_on(rows: Selection, options: ReadOptions) -> list[str]:
    return list(dict.fromkeys([*rows.sheet.notes, *rows.warnings, *options.doubts.remarks]))


def held_candidates(tree: Any, source: Source) -> list[Object] | None:
    """The candidates of a document that holds them in the form that the service takes."""
    listed = tree.get("candidates", [tree]) if isinstance(tree, dict) else tree
    if not isinstance(listed, list) or not all(isinstance(item, dict) and "id" in item for item in listed):
        return None
    kinds = {"values": dict, "runs": list, "cases": dict}
    shaped = all(any(isinstance(item.get(name), kind) for name, kind in kinds.items()) for item in listed)
    return [_as_written(candidate, source) for candidate in listed] if shaped else None


def _as_written(candidate: Object, source: Source) -> Object:
    plain: Object = as_json(candidate, source)
    if isinstance(candidate["id"], Numeral | Decimal):
        plain["id"] = str(candidate["id"])
    if not isinstance(candidate.get("values"), dict):
        return plain
    for name, value in candidate["values"].items():
        if isinstance(value, Numeral | Decimal):  # more digits than a double holds are kept, as a string
            try:
                check_text(str(value), source.limits)
            except InvalidInput as error:
                place = f"{source.label}, candidate {quote(plain['id'])}, {quote(name)}"
                raise type(error)(f"{place}: {error.detail}") from None
            plain["values"][name] = as_cell(exact(str(value)))
    return plain


def _check_ids(rows: Selection) -> None:
    """Falling back on a column that happens to differ would give one candidate two ids in two files."""
    sheet = rows.sheet
    if rows.id_column is None:
        raise InvalidInput(f"{sheet.label} has no column that names its rows; add one, or pick one with {option('id')}")
    at = sheet.find(rows.id_column)
    fault = _id_fault(rows, at)
    if fault:
        distinct = (at for at in natural_ids(sheet, list(map(sheet.find, rows.names))) if not _id_fault(rows, at))
        example = next((f", such as {quote(sheet.names[at])}," for at in distinct), "")
        advice = (
            f"pick another column{example} with {option('id')}, join several as in {option('id', 'a,b')}, "
            f"or reduce their rows with {option('candidate')}"
        )
        raise sheet.fault(fault[0], at, f"{fault[1]}; {advice}")


def _id_fault(rows: Selection, at: int) -> tuple[int, str] | None:
    sheet = rows.sheet
    seen: dict[str, int] = {}
    for index in rows.indices.tolist():
        cell = sheet.columns[at][index]
        name = tidy(cell)
        if not name or (isinstance(cell, Numeral) and absence(cell)):
            return index, "the id is empty"
        first = seen.setdefault(name, index)
        if first != index:
            return index, f"the id {quote(name)} is already on {sheet.place(first)}"
    return None
