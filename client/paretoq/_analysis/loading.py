"""From the caller's data and arguments to the table that a tool takes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from paretoq._analysis.arguments import (
    Columns,
    Options,
    Tests,
    column_of,
    names_of,
)
from paretoq._analysis.arrays import ArrayProblem
from paretoq._analysis.problems import Problem
from paretoq._analysis.reading_arguments import DOUBTS, read_options
from paretoq._display.phrases import listed
from paretoq_engine.exact.rows import check_size
from paretoq_specs.errors import InvalidInput
from paretoq_specs.options import option
from paretoq_tables.for_frontiers.candidates import warnings_on
from paretoq_tables.options import ReadOptions, no_progress
from paretoq_tables.reading import read_sheet
from paretoq_tables.shaping.shaped import Criterion, asking_for, shaped
from paretoq_tables.sheet import Sheet

_SIGNS = {"minimize": 1, "maximize": -1}


def load(
    data: Any,
    maximize: Columns,
    minimize: Columns,
    id: Columns,
    where: Tests,
    options: Options,
    *,
    group_by: Columns = None,
    base_units: bool = False,
    needs_cases: bool = False,
    is_gate: bool = False,
    compared: Sequence[str] = (),
) -> Problem:
    """With no criteria named, an optimiser's own are taken, and all columns of a table without a header minimised."""
    more = names_of(maximize)
    less = names_of(minimize)
    needs = {
        "base_units": base_units,
        "group_by": column_of(group_by),
        "needs_cases": needs_cases,
        "is_gate": is_gate,
        "compared": compared,
    }
    read = partial(_problem, more, less, id, where, options, needs)
    is_plain = id is None and where is None and options.keys() <= {DOUBTS} and not any(needs.values())
    array = ArrayProblem.of(data, more, less, read) if is_plain else None
    return array or read(data)


def load_array(data: Any, maximize: Columns, minimize: Columns) -> ArrayProblem | None:
    """As `load` with no other argument, if the data is a plain array of doubles."""
    more = [] if maximize is None else names_of(maximize)
    less = [] if minimize is None else names_of(minimize)
    return ArrayProblem.of(data, more, less, partial(_problem, more, less, None, None, {}, {}))


def _problem(
    more: list[str], less: list[str], id: Columns, where: Tests, options: Options, needs: dict[str, Any], data: Any
) -> Problem:
    criteria = [*((name, -1) for name in more), *((name, 1) for name in less), *_listed_criteria(options)]
    how = replace(read_options(id, where, options), **needs)
    return replace(_read(data, criteria, how), ordered=not (more and less))


def _read(data: Any, criteria: Sequence[Criterion], how: ReadOptions) -> Problem:
    how = asking_for([name for name, _ in criteria], how)
    sheet = read_sheet(data, how)
    criteria = criteria or list(sheet.goals.items())
    if not criteria:
        if sheet.has_header:
            flags = f"{option('maximize', 'COL')} and {option('minimize', 'COL')}"
            raise InvalidInput(sheet.hint or f"name the criteria with {flags}; {sheet.label} has {listed(sheet.names)}")
        criteria = [(name, 1) for name in sheet.names if name != sheet.set_column]
    return problem_of(data, sheet, criteria, how)


def problem_of(data: Any, sheet: Sheet, criteria: Sequence[Criterion], how: ReadOptions) -> Problem:
    if not len(sheet) and not sheet.typed:
        raise InvalidInput(sheet.hint or f"{sheet.label} has a header, and no rows")
    try:
        rows = shaped(sheet, criteria, how)
    except InvalidInput as error:
        for remark in sheet.notes:  # what was assumed in reading may be the cause
            error.add_note(remark)
        raise
    check_size(len(rows), len(criteria), sheet.limits)
    problem = Problem(
        data, rows, [sign for _, sign in criteria], replace(how, progress=no_progress), warnings_on(rows, how)
    )
    # An optimiser whose trials are all unfinished or infeasible has no best yet, which is no fault of the data.
    if rows.are_all_skipped and not sheet.goals:
        raise problem.refusal(rows.why_none_counts())
    return problem


def _listed_criteria(options: Options) -> list[tuple[str, int]]:
    try:
        return [(str(each["name"]), _SIGNS[each["direction"]]) for each in options.get("criteria") or ()]
    except (KeyError, TypeError):
        form = '[{"name": COLUMN, "direction": "maximize" or "minimize"}]'
        raise InvalidInput(f"{option('criteria')} must be of the form {form}") from None
