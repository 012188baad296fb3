"""The results of two candidates side by side, whether they are from one table or from two."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from paretoq_engine.exact.aggregates import codes_of, paired_codes
from paretoq_engine.exact.columns import joined
from paretoq_specs.errors import InvalidInput, quote
from paretoq_specs.options import option
from paretoq_tables.options import ReadOptions
from paretoq_tables.shaping.cases import CaseResults, Labels, Measure
from paretoq_tables.shaping.missing import Field, with_missing_settled
from paretoq_tables.shaping.reducing import with_weights_applied
from paretoq_tables.shaping.selection import Selection


class Side(NamedTuple):
    """One candidate: its place among the rows that count."""

    rows: Selection
    position: int

    @property
    def id(self) -> str:
        return self.rows.id_of(self.position)

    @property
    def row_index(self) -> int:
        return int(self.rows.indices[self.position])

    def cases(self) -> CaseResults:
        """As they were run, with a measure for each criterion in turn."""
        assert self.rows.cases is not None
        self.rows.measures()  # which refuses a criterion that has no results by case
        as_run = self.rows.cases.as_run or self.rows.cases
        own = replace(as_run, measures={name: as_run.measures[name] for name in self.rows.names})
        return own.take(np.flatnonzero(own.owners == self.row_index))


def paired_cases(first: Side, second: Side, options: ReadOptions) -> CaseResults:
    """The candidates are 0 and 1, and the measures have the first's names. Missing results follow the user's rule."""
    one = first.cases()
    other = second.cases()
    labels = _joined_labels(one.labels, other.labels)
    cases = labels["case"].codes if "case" in labels else None
    clusters = labels["cluster"].codes if "cluster" in labels else None
    if cases is not None and clusters is not None:
        cases = np.unique(paired_codes(clusters, cases), return_inverse=True)[1]
    if (
        cases is not None
        and options.missing is None
        and not np.isin(cases[: len(one.owners)], cases[len(one.owners) :]).any()
    ):
        advice = f"run them on the same, or take theirs as two samples with {option('missing', 'ignore')}"
        raise InvalidInput(f"{quote(first.id)} and {quote(second.id)} have no case in common; {advice}")
    measures = zip(one.measures.items(), other.measures.values(), strict=True)
    both = CaseResults(
        np.repeat([0, 1], [len(one.owners), len(other.owners)]),
        cases,
        clusters,
        labels,
        {name: _joined_measures(own, theirs) for (name, own), theirs in measures},
        groupings=_joined_labels(one.groupings, other.groupings),
    )
    field = Field(
        first.rows.sheet.label, np.zeros(2, np.int64), np.ones(2, np.bool_), [first.id, second.id].__getitem__
    )
    rule = replace(options, missing=options.missing or "ignore", is_gate=False)
    return with_weights_applied(with_missing_settled(both, field, rule))


def _joined_labels(one: dict[str, Labels], other: dict[str, Labels]) -> dict[str, Labels]:
    """Those that both have. Equal texts get one number."""
    found = {}
    for name in one:
        if name in other:
            texts = [each.texts[code] for each in (one[name], other[name]) for code in each.codes.tolist()]
            found[name] = Labels(*codes_of(texts))
    return found


def _joined_measures(one: Measure, other: Measure) -> Measure:
    sides = (one, other)
    weights = [np.ones(len(each.present)) if each.weights is None else each.weights for each in sides]
    due = [np.ones_like(each.present) if each.due is None else each.due for each in sides]
    return replace(
        one,
        column=joined([one.column, other.column]),
        present=np.concatenate([one.present, other.present]),
        due=np.concatenate(due),
        weights=None if one.weights is None and other.weights is None else np.concatenate(weights),
        is_attribute=one.is_attribute and other.is_attribute,
        is_measured=one.is_measured or other.is_measured,
    )
