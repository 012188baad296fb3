"""The steps from a sheet to the rows that a question is about: filter, reduce, derive, and filter again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import itemgetter

import numpy as np

from paretoq_specs.errors import InvalidInput, quote
from paretoq_specs.options import option
from paretoq_tables.doubts import Doubt, Interpretation, assuming
from paretoq_tables.options import ReadOptions
from paretoq_tables.shaping.conditions import RowTest, tests_of
from paretoq_tables.shaping.directions import check_directions
from paretoq_tables.shaping.export_reducing import is_a_figure, is_about_cases, reduced_export
from paretoq_tables.shaping.formulas import Formula
from paretoq_tables.shaping.names import fill_in_names, unify_cases, unify_names
from paretoq_tables.shaping.reducing import Reduced, call_in, reduced_table
from paretoq_tables.shaping.roles import candidate_column, candidate_of_own_file, case_column
from paretoq_tables.shaping.selection import Selection, Skipped, select
from paretoq_tables.shaping.timings import with_timings
from paretoq_tables.shaping.zeros import with_zeros_settled
from paretoq_tables.sheet import CALL, Sheet, fold

LEFT_OUT = ", so this candidate is left out"

# A column's name, and its sign: 1 if it is minimised, -1 if maximised, and 0 if the question has no direction for it.
Criterion = tuple[str, int]


def asking_for(columns: Sequence[str], options: ReadOptions) -> ReadOptions:
    """The options with which to read a sheet that is to give these columns."""
    formulas = list(map(Formula.parse, options.derive))
    derived = {fold(formula.name) for formula in formulas}
    names = [*columns, *(name for formula in formulas for name in formula.operands)]
    return replace(options, asked=[name for name in dict.fromkeys(names) if fold(name) not in derived])


def shaped(sheet: Sheet, criteria: Sequence[Criterion], options: ReadOptions) -> Selection:
    """It adds columns to the sheet, and respells names in it."""
    question = _Question(criteria, list(map(Formula.parse, options.derive)), tests_of(options))
    if sheet.case_table is not None:
        return _of_export(sheet, question, options)
    if sheet.has_header and sheet.names:
        fill_in_names(sheet, next(iter(sheet.places_of([options.candidate or ""])), 0), options)
    if sheet.roles and options.candidate is None and _wants_candidates(options):
        candidate, case = sheet.roles
        options = replace(options, candidate=candidate, case=options.case or case)
    if options.is_gate and not options.compared and options.candidate is None and options.id is None:
        options = replace(options, candidate=candidate_of_own_file(sheet, options))
    if options.group_by:
        unify_names(sheet, options.group_by, options)
    if options.candidate is not None:
        return _by_case(sheet, question, options)
    rows = _row_by_row(sheet.copy(), question, options)
    candidate_name = None if options.per_case else candidate_column(rows, options)
    if candidate_name is not None:
        return _by_case(sheet, question, replace(options, candidate=candidate_name, id=None))
    rows = _checked(rows, question, options)
    return with_timings(rows) if options.needs_cases and len(rows) else rows


def _wants_candidates(options: ReadOptions) -> bool:
    named = options.candidate or options.case or options.cluster
    return bool(not options.per_case or named or options.needs_cases or any(map(CALL.fullmatch, options.asked)))


@dataclass(frozen=True)
class _Question:
    criteria: Sequence[Criterion]
    formulas: Sequence[Formula]
    tests: Sequence[RowTest]

    @property
    def names(self) -> list[str]:
        return [name for name, _ in self.criteria]

    @property
    def signs(self) -> list[int]:
        return [sign for _, sign in self.criteria]

    def is_derived(self, name: str) -> bool:
        return any(fold(formula.name) == fold(name) for formula in self.formulas)

    def tests_of_candidates(self, sheet: Sheet) -> list[RowTest]:
        """Those on what exists only once the rows are reduced."""
        return [
            test
            for test in self.tests
            if self.is_derived(test.name) or call_in(sheet, test.name) or _is_count(sheet, test.name)
        ]

    def signs_by_name(self, sheet: Sheet, late: Sequence[RowTest]) -> dict[str, int]:
        """Each column of the data whose numbers are needed, and which way is better for it."""
        signs = dict(self.criteria)
        for test in late:
            signs.setdefault(test.name, test.better_sign)
        for formula in reversed(self.formulas):
            own_sign = next((sign for name, sign in signs.items() if fold(name) == fold(formula.name)), 0)
            for name, sign in formula.operand_signs.items():
                signs.setdefault(name, sign * own_sign)
        return {name: sign for name, sign in signs.items() if not self.is_derived(name) and not _is_count(sheet, name)}


def _is_count(sheet: Sheet, name: str) -> bool:
    return fold(name) == "count" and sheet.having("count") is None


def _row_by_row(sheet: Sheet, question: _Question, options: ReadOptions) -> Selection:
    needs: list[str] = [option(role) for role in ("case", "cluster") if getattr(options, role)]
    names = [*options.asked, *(test.name for test in question.tests)]
    needs += [quote(name) for name in names if not sheet.has(name) and call_in(sheet, name)]
    if needs:
        advice = f"name their column with {option('candidate')}"
        raise InvalidInput(f"{needs[0]} is about a candidate's several rows; {advice}")
    if question.formulas:
        early = [test for test in question.tests if not question.is_derived(test.name)]
        wanted = np.zeros(len(sheet), np.bool_)
        wanted[select(sheet, [], options, early).indices] = True
        for formula in question.formulas:
            formula.add_to(sheet, wanted, options)
    return select(sheet, question.names, options)


def _by_case(sheet: Sheet, question: _Question, options: ReadOptions) -> Selection:
    candidate = str(options.candidate)
    if options.case is None:
        options = replace(options, case=case_column(sheet, candidate, options))
        if options.case is not None:
            sheet.notes.append(f"the cases are those of the column {quote(options.case)}")
    if not options.has_listed_candidates:
        unify_names(sheet, candidate, options, options.case)
    if options.case is not None and not options.has_listed_cases:
        unify_cases(sheet, options.case, candidate)
    late = question.tests_of_candidates(sheet)
    late += [
        test for test in question.tests if test not in late and _is_meant_for_candidates(sheet, test, question, options)
    ]
    early = [test for test in question.tests if test not in late]
    data = select(sheet, [], replace(options, id=candidate), early)
    reduced, first_rows = reduced_table(data, question.signs_by_name(sheet, late), options)
    rows = _candidates(reduced, question, late, replace(options, id=options.id or data.id_column))
    lost = [Skipped(index=int(first_rows[each["index"]]), reason=each["reason"] + LEFT_OUT) for each in rows.skipped]
    skipped = sorted([*data.skipped, *lost], key=itemgetter("index"))
    return replace(rows, skipped=skipped, reduced_from=replace(data, skipped=skipped))


def _is_meant_for_candidates(sheet: Sheet, test: RowTest, question: _Question, options: ReadOptions) -> bool:
    """A test that drops a criterion's bad results flatters whoever has them, and so is seldom meant for the rows."""
    if test.kind != "number":
        return False
    at = sheet.find(test.name)
    signs = [sign for name, sign in question.signs_by_name(sheet, []).items() if at in sheet.places_of([name])]
    if not signs or (test.better_sign and test.better_sign not in signs):
        return False
    on_means = f"mean({test.name}) {test.sign} {test.text}"
    doubt = Doubt(
        f"{option('where')} tests {quote(sheet.names[at])}, which is also a criterion",
        assuming("where-on-rows", "as a test of each row"),
        Interpretation("where-on-candidates", "as a test of each candidate", option("where", on_means)),
    )
    return options.choose(doubt) == "where-on-candidates"


def _of_export(sheet: Sheet, question: _Question, options: ReadOptions) -> Selection:
    """However the question is put, an export's figures come from its cases in the same way."""
    assert sheet.case_table is not None
    if not _wants_candidates(options):
        return _checked(_row_by_row(_whole_cases(sheet), question, options), question, options)
    options = replace(
        options, case=options.case or "case", cluster=options.cluster or sheet.case_table.evaluation.cluster
    )
    is_grouped_by_cases = options.group_by is not None and not all(map(sheet.has, options.group_by.split(",")))
    if is_grouped_by_cases or not _names_each_candidate(sheet, options.candidate):
        # Several candidates are pooled, or each is split. Their figures are tested as they would be otherwise.
        pooled = replace(options, candidate=options.candidate or "id")
        figures = [test for test in question.tests if sheet.has(test.name) and is_a_figure(sheet, test.name)]
        tests = [test._replace(name=f"mean({test.name})") if test in figures else test for test in question.tests]
        return _by_case(_whole_cases(sheet), replace(question, tests=tests), pooled)
    options = replace(options, id=options.id or options.candidate or "id")
    late = question.tests_of_candidates(sheet)
    case_tests = [test for test in question.tests if test not in late and is_about_cases(sheet, test)]
    tests = [test for test in question.tests if test not in case_tests]
    late += [test for test in tests if test not in late and is_a_figure(sheet, test.name)]
    eligible = select(sheet, [], options, [test for test in tests if test not in late])
    reduced = reduced_export(eligible, question.signs_by_name(sheet, late), case_tests, options)
    return _candidates(reduced, question, tests, options)


def _whole_cases(sheet: Sheet) -> Sheet:
    """The sheet of an export's cases, which must have those of every run that counts."""
    assert sheet.case_table is not None
    evaluation = sheet.case_table.evaluation
    cases = sheet.case_table.sheet
    cases.notes = list(sheet.notes)
    for candidate in evaluation.candidates:
        if candidate.failure:
            cases.notes.append(f"{quote(candidate.id)} is left out: {candidate.failure}")
        elif not candidate.cases:
            raise InvalidInput(f"{candidate.source.label} holds only totals, and no cases; {evaluation.cases_advice}")
    for name, reasons in sheet.case_table.totals_only.items():
        counting = [reason for owner, reason in reasons.items() if not evaluation.candidates[owner].failure]
        if counting:
            cases.unusable[name] = f"{quote(name)} is needed by case, but {counting[0]}"
    return cases


def _names_each_candidate(sheet: Sheet, column: str | None) -> bool:
    if column is None:
        return True
    if not all(map(sheet.has, column.split(","))):
        return False
    counting = np.array([row for row in range(len(sheet)) if row not in sheet.excluded], np.intp)
    return len(sheet.labels(column, counting)[1]) == len(counting)


def _candidates(reduced: Reduced, question: _Question, tests: Sequence[RowTest], options: ReadOptions) -> Selection:
    for formula in question.formulas:
        formula.renamed(reduced.titles).add_to(reduced.sheet, np.ones(len(reduced.sheet), np.bool_), options)
    tests = [test._replace(name=reduced.titles.get(test.name, test.name)) for test in tests]
    titles = [reduced.titles.get(name, name) for name in question.names]
    rows = select(reduced.sheet, titles, options, tests)
    warnings = list(dict.fromkeys([*reduced.warnings, *rows.warnings]))
    return _checked(replace(rows, cases=reduced.cases, warnings=warnings), question, options)


def _checked(rows: Selection, question: _Question, options: ReadOptions) -> Selection:
    check_directions(rows.sheet, rows.names, question.signs, options)
    return with_zeros_settled(rows, question.signs, options)
