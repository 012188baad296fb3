"""Results that a candidate lacks: an empty cell, or a case that another candidate ran and it did not."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from paretoq_engine.exact.aggregates import distinct_codes
from paretoq_engine.exact.columns import Flags, Ints
from paretoq_specs.errors import InvalidInput, LimitExceeded, quote
from paretoq_specs.options import option
from paretoq_tables.doubts import Doubt, Interpretation
from paretoq_tables.options import ReadOptions
from paretoq_tables.shaping.cases import CaseResults, Measure


@dataclass(frozen=True, eq=False)
class Field:
    """The candidates, by index: the group of each, whether it takes part in the answer, and its id."""

    label: str
    groups: Ints
    competing: Flags
    id_of: Callable[[int], str]


def missing_doubt(fact: str, can_share: bool) -> Doubt:
    interpretations = [
        Interpretation("ignore", "with missing results ignored", option("missing", "ignore")),
        Interpretation("worst", "with each as the worst seen", option("missing", "worst")),
        Interpretation("shared", "on the cases that all have", option("missing", "shared")),
    ]
    return Doubt(fact, *(interpretations if can_share else interpretations[:2]))


def is_about_missing(doubt: Doubt) -> bool:
    return doubt.kind[0] == "ignore"


def with_missing_settled(cases: CaseResults, field: Field, options: ReadOptions) -> CaseResults:
    """The results under the rule that the user gave, or else under the one to try."""
    if _is_complete(cases, len(field.groups)):
        return cases
    field = replace(field, competing=field.competing & _has_every_measure(cases, len(field.groups)))
    gaps = {
        title: _Gaps(cases, measure, field) for title, measure in cases.measures.items() if not measure.is_attribute
    }
    gaps = {title: each for title, each in gaps.items() if each.counts.any()}
    if not gaps:
        return cases
    given_rule = "ignore" if options.is_gate else options.missing
    rule = given_rule or options.choose(missing_doubt(_fact(gaps, field), cases.cases is not None))
    if rule == "worst":
        return _filled_with_worst(cases, gaps, field, options)
    if rule == "shared":
        return _on_shared_cases(cases, gaps, field)
    left_out = {
        title: {owner: int(each.counts[owner]) for owner in np.flatnonzero(each.counts).tolist()}
        for title, each in gaps.items()
    }
    return replace(cases, left_out=left_out)


def _is_complete(cases: CaseResults, candidates: int) -> bool:
    """Whether every candidate has every result of every case, which is usual and quick to see."""
    if cases.cases is None or not all(measure.present.all() for measure in cases.measures.values()):
        return False
    return bool((cases.counts(candidates) == cases.cases.max(initial=0) + 1).all())


def _has_every_measure(cases: CaseResults, candidates: int) -> Flags:
    """One that has no value at all for a criterion is skipped, so the cases that it lacks concern nobody."""
    complete = np.ones(candidates, np.bool_)
    for measure in cases.measures.values():
        complete &= np.bincount(cases.owners[measure.present], minlength=candidates) > 0
    return complete


class _Gaps:
    """What the competing candidates lack of one measure.

    A slot is a case within a group, and it is due if any candidate of the group has a result for it. Without cases
    only an empty cell is a gap, except in a sum: there the nth rows of the candidates are taken for one case.
    """

    def __init__(self, cases: CaseResults, measure: Measure, field: Field) -> None:
        self._owners = cases.owners
        self._field = field
        size = len(field.groups)
        competing = field.competing[cases.owners]
        self._has_result = competing & measure.present
        self.slots = _slots(cases, measure, field)
        if self.slots is None:
            self.empty = competing & ~measure.present & (True if measure.due is None else measure.due)
            self.counts = np.bincount(cases.owners[self.empty], minlength=size)
            self.totals = np.bincount(cases.owners, minlength=size)
            return
        self._width = int(self.slots.max(initial=0)) + 1
        self._slot_groups = np.zeros(self._width, np.int64)
        self._slot_groups[self.slots] = field.groups[cases.owners]
        self.due = np.zeros(self._width, np.bool_)
        self.due[self.slots[self._has_result]] = True
        if measure.due is not None:
            self.due[self.slots[competing & measure.due]] = True
        self.empty = competing & ~measure.present & self.due[self.slots]
        due_by_group = np.bincount(self._slot_groups[self.due], minlength=int(field.groups.max(initial=0)) + 1)
        listed_owners = self._pairs(self._has_result | self.empty) // self._width
        self._unlisted = (due_by_group[field.groups] - np.bincount(listed_owners, minlength=size)) * field.competing
        self.counts = self._unlisted + np.bincount(cases.owners[self.empty], minlength=size)
        self.totals = self.counts + np.bincount(cases.owners[self._has_result], minlength=size)

    def _pairs(self, rows: Flags) -> Ints:
        """One number for each candidate and slot that these rows have."""
        assert self.slots is not None
        return distinct_codes(self._owners[rows] * self._width + self.slots[rows])

    def unlisted(self) -> tuple[Ints, Ints]:
        """For each due slot that a candidate has no row for: that candidate, and another's row of the slot."""
        owners = [np.zeros(0, np.int64)]
        templates = [np.zeros(0, np.int64)]
        if self.slots is not None:
            row_of_slot = np.zeros(self._width, np.int64)
            row_of_slot[self.slots] = np.arange(len(self.slots))
            for owner in np.flatnonzero(self._unlisted).tolist():
                lacking = self.due & (self._slot_groups == self._field.groups[owner])
                lacking[self.slots[self._owners == owner]] = False
                templates.append(row_of_slot[lacking])
                owners.append(np.full(len(templates[-1]), owner))
        return np.concatenate(owners), np.concatenate(templates)

    def unshared_rows(self) -> Flags:
        """The rows of the due slots for which some candidate has no result."""
        assert self.slots is not None
        having = np.bincount(self._pairs(self._has_result) % self._width, minlength=self._width)
        competitors = np.bincount(self._field.groups, self._field.competing)[self._slot_groups]
        unshared: Flags = (self.due & (having < competitors))[self.slots]
        return unshared


def _slots(cases: CaseResults, measure: Measure, field: Field) -> Ints | None:
    if cases.cases is not None:
        numbers = cases.cases
    elif measure.how == "sum":
        order = np.argsort(cases.owners, kind="stable")
        numbers = np.empty(len(order), np.int64)
        numbers[order] = np.arange(len(order)) - np.searchsorted(cases.owners[order], cases.owners[order])
    else:
        return None
    if not field.groups.any():
        return numbers
    width = int(numbers.max(initial=0)) + 1
    return np.unique(field.groups[cases.owners] * width + numbers, return_inverse=True)[1]


def _fact(gaps: dict[str, _Gaps], field: Field) -> str:
    """It names the candidate that lacks the largest share."""
    shares = {title: each.counts / np.maximum(each.totals, 1) for title, each in gaps.items()}
    title = max(shares, key=lambda each: shares[each].max())
    owner = int(shares[title].argmax())
    lacks = f"{gaps[title].counts[owner]:,} of {gaps[title].totals[owner]:,} results for {quote(title)}"
    fact = f"{field.label}: {quote(field.id_of(owner))} lacks {lacks}"
    others = int(np.any([each.counts for each in gaps.values()], axis=0).sum()) - 1
    if others == 1:
        return f"{fact}, and 1 other candidate lacks some"
    return f"{fact}, and {others:,} other candidates lack some" if others else fact


def _on_shared_cases(cases: CaseResults, gaps: dict[str, _Gaps], field: Field) -> CaseResults:
    """Each column by itself: a failure that has no cost must still count against the score."""
    if cases.cases is None:
        raise InvalidInput(
            f"{option('missing', 'shared')} needs the column of the cases; name it with {option('case')}"
        )
    measures = dict(cases.measures)
    for title, each in gaps.items():
        measures[title] = replace(measures[title], present=measures[title].present & ~each.unshared_rows())
    in_use = np.any([measure.present for measure in measures.values() if not measure.is_attribute], axis=0)
    shared = replace(cases, measures=measures).take(np.flatnonzero(in_use))
    if (field.competing & ~_has_every_measure(shared, len(field.groups))).any():
        raise InvalidInput("there is no case for which every candidate has results")
    return shared


def _filled_with_worst(cases: CaseResults, gaps: dict[str, _Gaps], field: Field, options: ReadOptions) -> CaseResults:
    if len(cases.owners) + max(int(each.counts.sum()) for each in gaps.values()) > options.limits.max_rows:
        raise LimitExceeded(
            f"with the missing results there would be over {options.limits.max_rows:,} rows; raise PARETOQ_MAX_ROWS"
        )
    for title in gaps:
        # A measure's new rows may serve the next one too, so each looks at the results as they are by then.
        owners, templates = _Gaps(cases, cases.measures[title], field).unlisted()
        cases = _with_empty_rows(cases, owners, templates)
        filled = _filled(cases, cases.measures[title], field)
        cases = replace(cases, measures={**cases.measures, title: filled})
    return cases


def _with_empty_rows(cases: CaseResults, owners: Ints, templates: Ints) -> CaseResults:
    """Each new row is of its template's case, and has no result."""
    count = len(cases.owners)
    grown = cases.take(np.concatenate([np.arange(count), templates]))
    grown.owners[count:] = owners
    for measure in grown.measures.values():
        measure.present[count:] = False
    return grown


def _filled(cases: CaseResults, measure: Measure, field: Field) -> Measure:
    """Each empty cell takes the worst value of its group. A column with no direction has no worst, and stays."""
    if not measure.sign:
        return measure
    gaps = _Gaps(cases, measure, field)
    groups = field.groups[cases.owners]
    seen = np.flatnonzero(measure.present)
    worst_last = seen[np.argsort(measure.sign * measure.column.keys[seen], kind="stable")]
    worst_of_group = np.zeros(int(groups.max()) + 1, np.int64)
    worst_of_group[groups[worst_last]] = worst_last
    sources = np.where(gaps.empty, worst_of_group[groups], np.arange(len(groups)))
    weights = measure.weights
    if weights is not None and gaps.slots is not None:  # a case weighs what it does for those who ran it
        weight_of_slot = np.ones(int(gaps.slots.max()) + 1)
        weight_of_slot[gaps.slots[seen]] = weights[seen]
        weights = np.where(gaps.empty, weight_of_slot[gaps.slots], weights)
    return replace(measure, column=measure.column.take(sources), present=measure.present | gaps.empty, weights=weights)
