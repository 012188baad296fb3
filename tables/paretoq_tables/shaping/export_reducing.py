"""The figures of an evaluation's candidates: from their cases, or else as the export states them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from paretoq_engine.exact.columns import Flags, Ints
from paretoq_specs.errors import InvalidInput, quote
from paretoq_specs.options import option
from paretoq_tables.exports.case_table import CaseTable, ResultCells
from paretoq_tables.options import ReadOptions
from paretoq_tables.shaping.conditions import RowTest
from paretoq_tables.shaping.missing import Field
from paretoq_tables.shaping.reducing import Reduced, Reduction, call_in, competing
from paretoq_tables.shaping.selection import Selection, select
from paretoq_tables.sheet import Sheet


def is_about_cases(sheet: Sheet, test: RowTest) -> bool:
    """Whether a test names a column that only the cases have."""
    assert sheet.case_table is not None
    return not sheet.has(test.name) and sheet.case_table.sheet.has(test.name)


def is_a_figure(sheet: Sheet, name: str) -> bool:
    """Whether a column is a result, and not a detail of the candidates. It can be tested only once it is settled."""
    assert sheet.case_table is not None
    cases = sheet.case_table.sheet
    column = sheet.names[sheet.find(name)]
    at = cases.having(column)
    return column in sheet.case_table.totals_only or (at is not None and isinstance(cases.columns[at], ResultCells))


def reduced_export(
    eligible: Selection, signs: Mapping[str, int], case_tests: Sequence[RowTest], options: ReadOptions
) -> Reduced:
    """`eligible` are the candidates that no test of their details has turned away."""
    sheet = eligible.sheet
    table = sheet.case_table
    assert table is not None
    ids = eligible.ids_at(range(len(sheet)))
    is_competing = np.isin(np.arange(len(sheet)), eligible.indices) & competing(ids, options)
    groups = sheet.labels(options.group_by, np.arange(len(sheet)))[0] if options.group_by else np.zeros(len(sheet), int)
    field = Field(sheet.label, groups, is_competing, ids.__getitem__)

    titles = {}
    by_case = {}
    totals_only = {}
    for name, sign in signs.items():
        call = call_in(sheet, name)
        column = _column_named(sheet, table, call[1] if call else name)
        titles[name] = f"{call[0]}({column})" if call else column
        _check_conditions(table, column, field, options)
        reason = _why_totals_only(table, column, is_competing)
        if reason is None:
            by_case[titles[name]] = sign
        elif case_tests or (call and call[0] != "mean"):
            raise InvalidInput(f"{option('where') if case_tests else quote(name)} needs results by case, but {reason}")
        else:
            titles[name] = column
            totals_only[column] = reason

    tested = select(table.sheet, [], options, case_tests)
    rows = _rows_in_use(tested, table, np.isin(table.owners, eligible.indices), list(by_case))
    reduction = Reduction(rows, table.owners[rows.indices], field, by_case, options)
    columns = dict(zip(sheet.names, sheet.columns, strict=True))
    warnings = [*eligible.warnings, *rows.warnings, *reduction.warnings]
    if case_tests:  # the figures that were not asked for are those of all cases
        columns = {name: cells for name, cells in columns.items() if not is_a_figure(sheet, name)}
        warnings.append(f"{option('where')} left out {tested.filtered:,} of {len(table.sheet):,} results by case")
    columns |= reduction.figures()
    if options.where:
        columns.setdefault("count", reduction.count_cells())
    reduced = replace(sheet, names=list(columns), columns=list(columns.values()))
    reduced.aliases = reduction.aliases | sheet.aliases
    reduced.partial = _partial_runs(table, list(totals_only), field)
    return Reduced(reduced, titles, replace(reduction.cases, totals_only=totals_only), warnings)


def _column_named(sheet: Sheet, table: CaseTable, name: str) -> str:
    holder = table.sheet if not sheet.has(name) and table.sheet.has(name) else sheet
    return holder.names[holder.find(name)]


def _why_totals_only(table: CaseTable, column: str, is_competing: Flags) -> str | None:
    for owner, reason in table.totals_only.get(column, {}).items():
        if is_competing[owner]:
            return reason
    evaluation = table.evaluation
    at = table.sheet.having(column)
    if at is not None and isinstance(table.sheet.columns[at], ResultCells):
        return None
    for owner in np.flatnonzero(is_competing).tolist():
        if at is None or not evaluation.candidates[owner].cases:
            label = evaluation.candidates[owner].source.label
            return f"{label} has no {quote(column)} by case; {evaluation.cases_advice}"
    return None if at is not None else f"no candidate counts that has {quote(column)} by case"


def _rows_in_use(rows: Selection, table: CaseTable, is_eligible: Flags, titles: Sequence[str]) -> Selection:
    """Without the cases of other tasks, to which none of the criteria applies."""
    columns = [table.sheet.columns[at] for at in table.sheet.places_of(titles)]
    due = [cells.due for cells in columns if isinstance(cells, ResultCells)]
    in_use = is_eligible & np.any(due, axis=0) if due else is_eligible
    return rows.take(np.flatnonzero(in_use[rows.indices]))


def _check_conditions(table: CaseTable, column: str, field: Field, options: ReadOptions) -> None:
    """Figures of different tasks do not compare. Nor do those at different shots, unless each model ran all of them."""
    evaluation = table.evaluation
    if "comparable" in options.assume:
        return
    for members in _members_of_groups(field):
        candidates = [evaluation.candidates[at] for at in members.tolist()]
        candidates = [each for each in candidates if column in each.conditions]
        examples = {each.conditions[column]: each.id for each in reversed(candidates)}
        by_model = defaultdict(set)
        for each in candidates:
            by_model[each.details["model"]].add(each.conditions[column])
        is_sweep = evaluation.condition_column == "shots" and all(own == examples.keys() for own in by_model.values())
        if len(examples) > 1 and not is_sweep:
            first, second = [f"{quote(id)} on {condition}" for condition, id in reversed(examples.items())][:2]
            apart = option("group_by", evaluation.condition_column)
            raise InvalidInput(
                f"{field.label}: {quote(column)} was measured for {first}, and for {second}. Compare like with like, "
                f"with {apart} or {option('where')}, or all together with {option('assume', 'comparable')}"
            )


def conditions_of(rows: Selection) -> set[str]:
    """What the criteria were measured under, for each of an export's candidates that count."""
    table = rows.sheet.case_table
    candidates = [table.evaluation.candidates[index] for index in rows.indices.tolist()] if table else []
    each_ones = ([each.conditions[name] for name in rows.names if name in each.conditions] for each in candidates)
    return {max(conditions, key=len) for conditions in each_ones if conditions}


def _partial_runs(table: CaseTable, columns: Sequence[str], field: Field) -> dict[int, str]:
    """The candidates with a stated figure that rests on fewer cases than a rival's."""
    partial = {}
    for column in columns:
        sizes = np.array([each.sizes.get(column, 0) for each in table.evaluation.candidates])
        for members in _members_of_groups(field):
            most = sizes[members].max()
            for at in members[(sizes[members] > 0) & (sizes[members] < most)].tolist():
                partial[at] = f"its {column} rests on {sizes[at]:,} cases, and another's on {most:,}"
    return partial


def _members_of_groups(field: Field) -> list[Ints]:
    groups = np.unique(field.groups[field.competing])
    return [np.flatnonzero(field.competing & (field.groups == group)) for group in groups]
