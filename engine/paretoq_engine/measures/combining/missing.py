"""Results that a policy needs and the table lacks: an empty cell, or a case that a candidate did not run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from paretoq_engine.exact.columns import Flags
from paretoq_engine.measures.combining.outcomes import Runs


@dataclass(frozen=True, eq=False)
class Gaps:
    """`is_empty` is by criterion and row, and `is_untested` by row. `shape` counts the candidates and the cases."""

    runs: Runs
    is_empty: Flags
    is_untested: Flags
    shape: tuple[int, int]

    def _has_row(self, rows: Flags) -> Flags:
        has_row = np.zeros(self.shape, np.bool_)
        has_row[self.runs.owners[rows], self.runs.cases[rows]] = True
        return has_row

    def _is_unlisted(self) -> Flags:
        return ~self._has_row(np.ones_like(self.is_untested))

    def is_lacking(self) -> Flags:
        """By candidate and case."""
        return self._is_unlisted() | self._has_row(self.is_empty.any(axis=0) | self.is_untested)

    def filled_with_worst(self, signs: Sequence[int]) -> Runs:
        """Each takes the worst value of its criterion. A result that could not be tested escalates."""
        runs = self.runs
        owners, cases = np.nonzero(self._is_unlisted())
        are_new = np.ones(len(owners), np.bool_)
        columns = []
        for column, sign, is_empty in zip(runs.columns, signs, self.is_empty, strict=True):
            worst = np.where(is_empty, -np.inf, sign * column.keys).argmax()
            needs_filling = np.concatenate([is_empty, are_new])
            columns.append(column.take(np.where(needs_filling, worst, np.arange(len(needs_filling)))))
        return replace(
            runs,
            columns=columns,
            owners=np.concatenate([runs.owners, owners]),
            cases=np.concatenate([runs.cases, cases]),
            escalates=np.concatenate([runs.escalates | self.is_untested, are_new]),
        )
