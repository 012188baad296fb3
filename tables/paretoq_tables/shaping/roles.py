"""Signs that a table has a row for each candidate and case, and the columns that say which."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from paretoq_engine.exact.aggregates import distinct_codes, paired_codes
from paretoq_engine.exact.columns import Ints
from paretoq_specs.errors import quote
from paretoq_specs.options import option
from paretoq_tables.bulk import are_distinct
from paretoq_tables.cells.number_columns import KnownCells
from paretoq_tables.doubts import Doubt, Interpretation, assuming
from paretoq_tables.options import ReadOptions
from paretoq_tables.shaping.ids import is_words, natural_ids
from paretoq_tables.shaping.selection import Selection
from paretoq_tables.sheet import Sheet, are_case_names, fold

_CANDIDATE_NAMES = ("candidate", "model", "model_name", "model_id", "agent", "system", "method", "variant", "provider")
_CASE_WORDS = "case|testcase|test|task|question|sample|instance|example|problem|item|doc|query"
# These name one test, even where a candidate ran it several times. A `task` may also be a family of tests.
_SURELY_A_CASE = re.compile(rf"case|testcase|(?:{_CASE_WORDS})(?:id|idx|index|no|number)")
_MAYBE_A_CASE = re.compile(rf"(?:{_CASE_WORDS})(?:name)?|id|qid|idx")
# One candidate's third run has nothing to do with another's, and nobody lacks a result for having run less often.
_NO_CASE = re.compile(r"^(?:run|seed|trial|rep|epoch|attempt|file|status|note)|date|time")
_CASE_NOUNS = ("question", "sample", "instance", "example", "problem")
_OWN_FILE = "results of"
_FIRST_LOOK = 20


def candidate_column(rows: Selection, options: ReadOptions) -> str | None:
    """The column by which to reduce the rows, where most of them share a name and that is the reading to try."""
    name = _repeating_column(rows, options)
    if name is None:
        return None
    sheet = rows.sheet
    codes, texts = sheet.labels(name, rows.indices)
    counts = np.bincount(codes)
    commonest = f"{counts.max():,} rows are {quote(texts[counts.argmax()])}"
    has_files = sheet.origins and name != "file"
    by_file = f"or {option('candidate', 'file')}, if each file is a candidate" if has_files else ""
    each_row = assuming("rows-are-candidates", "with each row as a candidate")
    doubt = Doubt(
        f"{sheet.label}, column {quote(name)}: most rows share their name with another ({commonest})",
        each_row._replace(aside=f"or {option('id', 'a,b')}, to name the rows apart"),
        Interpretation("by-case", "as several results of each candidate", option("candidate", name), by_file),
    )
    return name if options.choose(doubt) == "by-case" else None


def _repeating_column(rows: Selection, options: ReadOptions) -> str | None:
    sheet = rows.sheet
    known = [sheet.names[at] for at in map(sheet.having, _CANDIDATE_NAMES) if at is not None]
    has_cases = any(_SURELY_A_CASE.fullmatch(fold(name)) or fold(name) in _CASE_NOUNS for name in sheet.names)
    ids_repeat = rows.id_column is not None and _most_repeat(rows, rows.id_column, options)
    if options.id is not None or not (ids_repeat or has_cases):
        return rows.id_column if ids_repeat else None
    # The column that repeats may be that of the cases, and ids that do not may only number the results.
    for name in known:
        if name not in rows.names and _most_repeat(rows, name, options):
            return name
    return rows.id_column if ids_repeat else None


def _most_repeat(rows: Selection, name: str, options: ReadOptions) -> bool:
    sheet = rows.sheet
    if are_distinct(sheet.columns[sheet.names.index(name)]):
        return False
    codes, texts = sheet.labels(name, rows.indices)
    is_named = np.array(list(map(bool, texts)), np.bool_)[codes]
    apart = options.group_by or sheet.set_column
    if apart is not None:
        if sheet.find(name) in sheet.places_of([apart, *apart.split(",")]):  # it names the groups, not the rows
            return False
        codes = paired_codes(sheet.labels(apart, rows.indices)[0], codes)
    counts = np.unique(codes[is_named], return_counts=True)[1]
    return bool(2 * counts[counts > 1].sum() > len(rows))


def candidate_of_own_file(sheet: Sheet, options: ReadOptions) -> str | None:
    """For a file that stands for one side of a gate: the column to reduce by, or None if its rows are candidates.

    Rows that are all cases of one unnamed candidate get a column with the file's name.
    """
    every_row = np.arange(len(sheet))
    taken = sheet.places_of([*options.asked, *(options.group_by or "").split(",")])
    groups = sheet.labels(options.group_by, every_row)[0] if options.group_by else np.zeros(len(sheet), np.int64)
    if len(sheet) == len(np.unique(groups)) and options.case is None:
        return None
    for at in map(sheet.having, (*_CANDIDATE_NAMES, "name")):
        if at is not None and at not in taken and at not in sheet.places_of([options.case or ""]):
            names, texts = sheet.labels(sheet.names[at], every_row)
            if len(distinct_codes(paired_codes(groups, names))) < len(sheet):
                return sheet.names[at] if len(texts) == 1 or options.case or _has_cases(sheet, taken) else None
            if not are_case_names(texts):
                return None
    ids = [at for at in natural_ids(sheet, taken) if len(set(sheet.columns[at])) > 1]
    if options.case is None and ids and not _has_cases(sheet, taken) and not are_case_names(sheet.columns[ids[0]]):
        return None
    sheet.names.append(_OWN_FILE)
    sheet.columns.append([Path(sheet.label).name] * len(sheet))
    return _OWN_FILE


def _has_cases(sheet: Sheet, taken: Sequence[int]) -> bool:
    names = (fold(name.rpartition(".")[2]) for at, name in enumerate(sheet.names) if at not in taken)
    return any(name != "id" and (_SURELY_A_CASE.fullmatch(name) or _MAYBE_A_CASE.fullmatch(name)) for name in names)


def case_column(sheet: Sheet, candidate: str, options: ReadOptions) -> str | None:
    """The column whose values come again from one candidate to the next, as the names of tests do."""
    roles = [candidate, options.group_by, options.cluster]
    taken = {sheet.find_or_join(name) for role in roles if role for name in (role, *_parts(sheet, role))}
    taken |= set(sheet.places_of(options.asked))
    every_row = np.arange(len(sheet))
    owners = sheet.labels(candidate, every_row)[0]
    is_lone = not owners.any()
    for role in filter(None, (options.group_by, options.cluster)):
        owners = np.unique(paired_codes(sheet.labels(role, every_row)[0], owners), return_inverse=True)[1]
    likeliness = {at: _likeliness(sheet, at) for at in range(len(sheet.names)) if at not in taken}
    for at in sorted(filter(likeliness.get, likeliness), key=likeliness.__getitem__, reverse=True):
        codes, texts = sheet.labels(sheet.names[at], every_row)
        if all(texts) and _names_cases(owners, codes, likeliness[at], is_lone):
            return sheet.names[at]
    return None


def _parts(sheet: Sheet, role: str) -> list[str]:
    return [name for name in map(str.strip, role.split(",")) if sheet.having(name) is not None]


def is_about_runs(name: str) -> bool:
    return bool(_NO_CASE.search(fold(name.rpartition(".")[2])))


def _likeliness(sheet: Sheet, at: int) -> int:
    """From 3 for a column that is called what cases are, to 0 for one that cannot name them."""
    name = fold(sheet.names[at].rpartition(".")[2])
    if isinstance(sheet.columns[at], KnownCells) or is_about_runs(sheet.names[at]):
        return 0
    if _SURELY_A_CASE.fullmatch(name):
        return 3
    if _MAYBE_A_CASE.fullmatch(name):
        return 2
    first_cells = sheet.columns[at][:_FIRST_LOOK]
    if not is_words(first_cells):
        return 0
    return 2 if are_case_names(first_cells) else 1


def _names_cases(owners: Ints, codes: Ints, likeliness: int, is_lone: bool) -> bool:
    may_repeat = likeliness == 3
    pairs, firsts = np.unique(paired_codes(owners, codes), return_index=True)
    if len(pairs) < len(codes) and not may_repeat:
        return False
    candidates_of_case = np.bincount(codes[firsts])
    if is_lone:  # it may be set against another file's
        return likeliness > 1
    if may_repeat:
        return bool(candidates_of_case.max(initial=0) > 1)
    # Dates and remarks may coincide now and then. Tests are shared by most of the candidates that ran fewest.
    shared_rows = np.bincount(owners, candidates_of_case[codes] > 1)
    return bool(2 * (shared_rows == np.bincount(owners)).sum() >= len(shared_rows) > 1)
