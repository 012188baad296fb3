"""A column that groups the cases into families. Verdicts that take such cases as independent are too sure."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from paretoq_engine.exact.aggregates import distinct_codes, paired_codes
from paretoq_engine.exact.columns import Doubles, Ints
from paretoq_specs.errors import quote
from paretoq_specs.options import option
from paretoq_tables.doubts import Doubt, Interpretation, assuming
from paretoq_tables.exports.case_table import ResultCells
from paretoq_tables.options import ReadOptions
from paretoq_tables.shaping.cases import CaseResults, Labels
from paretoq_tables.shaping.ids import is_words
from paretoq_tables.shaping.roles import is_about_runs
from paretoq_tables.shaping.selection import Selection

# Fewer groups than this are the fixed parts of a suite, such as its benchmarks, and no sample of families.
_FEWEST_FAMILIES = 6
_FEWEST_EFFECTIVE_FAMILIES = 5
_MOST_OFFERED = 3
_FIRST_LOOK = 20
# Families count as alike unless they differ by this many standard errors more than independent cases would.
_LEAST_EXCESS = 0.5


def groupings_of(rows: Selection, cases: CaseResults, options: ReadOptions) -> dict[str, Labels]:
    """By name: the columns that put the cases into groups, in the same way for every candidate."""
    sheet = rows.sheet
    roles = [
        name
        for role in (options.candidate, options.case, options.group_by)
        if role
        for name in (role, *role.split(","))
    ]
    taken = set(sheet.places_of([*options.asked, *roles]))
    found = {}
    for at, name in enumerate(sheet.names):
        cells = sheet.columns[at]
        if at in taken or isinstance(cells, ResultCells) or is_about_runs(name):
            continue
        first_cells = cells[:_FIRST_LOOK]
        is_text = is_words(first_cells)
        if is_text or not any("." in cell.removesuffix(".0") for cell in first_cells):
            labels = Labels(*sheet.labels(name, rows.indices))
            if len(labels.texts) >= _FEWEST_FAMILIES and _groups_cases(labels.codes, cases, is_text):
                found[name] = labels
    return found


def _groups_cases(groups: Ints, cases: CaseResults, is_text: bool) -> bool:
    count = int(groups.max()) + 1
    if cases.cases is not None:
        case_count = len(np.unique(cases.cases))
        return len(distinct_codes(paired_codes(cases.cases, groups))) == case_count and 2 * count <= case_count
    pairs, firsts, sizes = np.unique(paired_codes(cases.owners, groups), return_index=True, return_counts=True)
    # A column of whole numbers may be a result. It is a label only if each candidate has the same of each.
    is_balanced = (
        len(pairs) == count * len(np.unique(cases.owners))
        and len(set(zip(groups[firsts], sizes, strict=True))) == count
    )
    return bool(sizes.mean() >= 2) and (is_text or is_balanced)


def families_in(cases: CaseResults) -> list[str]:
    """The groupings in which the candidates differ from group to group by more than from case to case, most first."""
    excesses = {name: _excess(cases, labels.codes) for name, labels in cases.groupings.items()}
    return sorted((name for name in excesses if excesses[name] > _LEAST_EXCESS), key=excesses.__getitem__, reverse=True)


def with_clusters_settled(cases: CaseResults, label: str, options: ReadOptions) -> CaseResults:
    """Where the verdicts are the same either way, the intervals shown are those in clusters, which are the wider."""
    by_family = {f"by {name}": name for name in families_in(cases)[:_MOST_OFFERED]}
    if not by_family:
        return cases
    doubt = Doubt(
        f"{label}: the column {quote(next(iter(by_family.values())))} puts the cases into groups of like results",
        *(
            Interpretation(key, f"in clusters by {quote(name)}", option("cluster", name))
            for key, name in by_family.items()
        ),
        assuming("independent", "as independent cases"),
    )
    choice = options.choose(doubt)
    return cases if choice == "independent" else replace(cases, clusters=cases.groupings[by_family[choice]].codes)


def in_families(rows: Selection, options: ReadOptions) -> Selection:
    """For a frontier, whose verdicts come later and so cannot be tried both ways. It takes the safer."""
    names = [] if rows.cases is None or "independent" in options.assume else families_in(rows.cases)
    if rows.cases is None or not names:
        return rows
    cases = replace(rows.cases, labels={**rows.cases.labels, "cluster": rows.cases.groupings[names[0]]})
    warning = (
        f"the cases are judged in clusters by {quote(names[0])}, since results in one are alike; "
        f"{option('assume', 'independent')} turns that off"
    )
    return replace(rows, cases=cases, warnings=[*rows.warnings, warning])


def _excess(cases: CaseResults, groups: Ints) -> float:
    """By how many standard errors the variance between groups passes that of independent cases, on any criterion."""
    sizes = np.bincount(groups)
    sizes = sizes[sizes > 0]
    if len(sizes) < _FEWEST_FAMILIES or sizes.sum() ** 2 / (sizes**2).sum() < _FEWEST_EFFECTIVE_FAMILIES:
        return 0
    candidates = len(np.unique(cases.owners))
    standard_error = math.sqrt(2 / (max(candidates - 1, 1) * (len(sizes) - 1)))
    return (max(_variance_ratios(cases, groups), default=1) - 1) / standard_error


def _variance_ratios(cases: CaseResults, groups: Ints) -> Iterator[float]:
    for measure in cases.measures.values():
        rows = np.flatnonzero(measure.present)
        owners = cases.owners[rows]
        values = measure.column.doubles[rows] / max(float(np.abs(measure.column.doubles[rows]).max()), 1e-300)
        means = np.bincount(owners, values) / np.maximum(np.bincount(owners), 1)
        deviations = values - means[owners]
        units = rows if cases.cases is None else cases.cases[rows]
        within = _variance_of_differences(deviations, owners, units)
        if within > 1e-20:
            yield _variance_of_differences(deviations, owners, groups[rows]) / within


def _variance_of_differences(deviations: Doubles, owners: Ints, units: Ints) -> float:
    """What the units add to the variance of the candidates' differences. A unit's own difficulty cancels."""
    _, firsts, cells = np.unique(paired_codes(owners, units), return_index=True, return_inverse=True)
    totals = np.bincount(cells, deviations)
    candidates = len(np.unique(owners))
    shared = np.bincount(units[firsts], totals) ** 2 / candidates if candidates > 1 else np.zeros(1)
    return float((totals**2).sum() - shared.sum())
