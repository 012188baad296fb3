"""Results with a row for each candidate and case, as arrays."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from paretoq_engine.exact.aggregates import distinct_codes
from paretoq_engine.exact.columns import Column, Doubles, Flags, Ints
from paretoq_specs.errors import InvalidInput
from paretoq_specs.options import option
from paretoq_tables.sheet import Sheet


def needs_cases(what: str) -> InvalidInput:
    advice = f"name their column with {option('candidate')}, and that of the tests with {option('case')}"
    return InvalidInput(f"{what} needs several rows for each candidate; {advice}")


class Labels(NamedTuple):
    """For each row the number of its text, and those texts."""

    codes: Ints
    texts: list[str]


@dataclass(frozen=True, eq=False)
class Measure:
    """One column's numbers, whether each row has one, and how they are reduced."""

    column: Column
    present: Flags
    how: str
    # 1 if less is better, -1 if more is, and 0 if the question does not say.
    sign: int = 0
    # The rows that should have a number even if no candidate has one for their case.
    due: Flags | None = None
    # What each row counts for in a mean, where an export says so.
    weights: Doubles | None = None
    # Whether it describes the candidate, as a joined price does, so that no case can be missing from it.
    is_attribute: bool = False
    # Whether a tool measured it case by case, so that it has noise even if it never varies.
    is_measured: bool = False

    def take(self, rows: Ints) -> "Measure":
        due = None if self.due is None else self.due[rows]
        weights = None if self.weights is None else self.weights[rows]
        return replace(self, column=self.column.take(rows), present=self.present[rows], due=due, weights=weights)


@dataclass(frozen=True, eq=False)
class CaseResults:
    """For each row: the index of its candidate, and the numbers of its case and cluster. `measures` is by title."""

    owners: Ints
    cases: Ints | None
    clusters: Ints | None
    # The rows' "case" and "cluster" as they are written, and a "title" where a case's name would tell people nothing.
    labels: dict[str, Labels]
    measures: dict[str, Measure] = field(default_factory=dict)
    # By title: why a figure that an export states has no results by case behind it.
    totals_only: dict[str, str] = field(default_factory=dict)
    # By title and candidate: how many results its figure leaves out.
    left_out: dict[str, dict[int, int]] = field(default_factory=dict)
    # By name: other columns that put the cases into groups.
    groupings: dict[str, Labels] = field(default_factory=dict)
    # The results before missing ones were settled and weights applied.
    as_run: "CaseResults | None" = None
    # The table that held the results, and each one's row there.
    sheet: Sheet | None = None
    sheet_rows: Ints | None = None

    def take(self, rows: Ints) -> "CaseResults":
        return replace(
            self,
            owners=self.owners[rows],
            cases=None if self.cases is None else self.cases[rows],
            clusters=None if self.clusters is None else self.clusters[rows],
            sheet_rows=None if self.sheet_rows is None else self.sheet_rows[rows],
            labels={role: Labels(codes[rows], texts) for role, (codes, texts) in self.labels.items()},
            groupings={name: Labels(codes[rows], texts) for name, (codes, texts) in self.groupings.items()},
            measures={title: measure.take(rows) for title, measure in self.measures.items()},
        )

    def counts(self, candidates: int) -> Ints:
        """How many cases each candidate has rows for."""
        if self.cases is None:
            return np.bincount(self.owners, minlength=candidates)
        width = int(self.cases.max(initial=0)) + 1
        pairs = distinct_codes(self.owners * width + self.cases)
        return np.diff(pairs.searchsorted(np.arange(candidates + 1) * width))
