"""The rounds of a race. Each follows from the results that the rounds before it asked for, and from nothing else.

So a race that starts again from the same results takes the same way, however often anybody has looked at them.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from paretoq_engine.exact.columns import Doubles, Flags, Ints
from paretoq_engine.measures.racing.evidence import Evidence
from paretoq_engine.measures.racing.results import Results
from paretoq_engine.measures.racing.rules import Rules
from paretoq_engine.solvers.racing.allocation import Allocation, allocate
from paretoq_engine.solvers.racing.checkpoints import Caution, checkpoints_of, tests_that_matter


class Race:
    def __init__(self, results: Results, rules: Rules) -> None:
        self.results = results
        self.rules = rules
        size, pool_size = results.is_run.shape
        self._checkpoints = checkpoints_of(pool_size)
        # The checkpoint that each candidate is asked to reach in this round.
        self._levels: Ints = np.zeros(size, np.int64)
        # Whether no further result is needed, or could help.
        self.is_over = False
        # Both are of the last round that is complete.
        self.evidence: list[Evidence] = []
        self.allocation: Allocation | None = None

    def _is_asked(self) -> Flags:
        """By candidate and place: what this round and those before it have asked for."""
        counts = self._checkpoints[self._levels]
        return np.arange(self._checkpoints[-1]) < counts[:, None]

    @property
    def evaluations(self) -> int:
        """How many results it has asked for and got."""
        return int(np.count_nonzero(self._is_asked() & self.results.is_run))

    def totals(self) -> Doubles:
        """Those results, summed by criterion."""
        return np.asarray(np.nansum(self.results.values[:, self._is_asked()], axis=1))

    @property
    def is_done(self) -> bool:
        return self.is_over and self.allocation is not None and bool(self.allocation.is_proven.all())

    def next_pairs(self, on_round: Callable[[], None] = lambda: None) -> tuple[Ints, Ints]:
        """Plays every round whose results are in. Gives the candidates and places that the next one lacks, by place."""
        while True:
            places, candidates = np.nonzero((self._is_asked() & ~self.results.is_run).T)
            if len(places) or self.is_over:
                return candidates, places
            with np.errstate(all="ignore"):  # a bound that is infinite or NaN proves nothing
                self._end_round()
            on_round()

    def _end_round(self) -> None:
        if self.evidence:
            for each in self.evidence:
                each.advance(self._levels)
        else:
            criteria = range(len(self.rules.criteria))
            self.evidence = [Evidence(self.results, at, self.rules, self._checkpoints) for at in criteria]
        caution = self._caution()
        claims = [each.claims(caution) for each in self.evidence]
        self.allocation = self._doubting_unmeasured(allocate(claims, self._levels, self._sums_of_ranks()))
        levels = self._levels + self.allocation.must_go_on
        if self.rules.missing == "shared":  # one that lacks results decides which cases count, even once it is beaten
            lacks_results = np.any([each.sample.missing_counts for each in self.evidence], axis=0)
            levels[lacks_results] = levels.max()
        self.is_over = np.array_equal(levels, self._levels)
        self._levels = levels

    def _doubting_unmeasured(self, allocation: Allocation) -> Allocation:
        """Whatever the rule for missing results, no answer rests on a candidate that has no result for a criterion."""
        is_unmeasured = np.any([each.sample.has_no_result for each in self.evidence], axis=0)
        if is_unmeasured.all():  # the evaluation is broken, and running it further would only cost money
            nobody = ~is_unmeasured
            return replace(allocation, is_proven=nobody, must_go_on=nobody)
        is_doubted = is_unmeasured & allocation.is_member
        rests_on_doubted = is_doubted | (is_doubted[allocation.rivals] & ~allocation.is_member)
        has_cases_left = self._levels < len(self._checkpoints) - 1
        return replace(
            allocation,
            is_proven=allocation.is_proven & ~rests_on_doubted,
            must_go_on=allocation.must_go_on | (is_doubted & has_cases_left),
        )

    def _caution(self) -> Caution:
        size = len(self._levels)
        dominated = 0 if self.allocation is None else int(self.allocation.is_dominated.sum())
        tests = tests_that_matter(size, len(self.evidence), size - dominated)
        return Caution.of(1 - self.rules.confidence, tests, self._checkpoints)

    def _sums_of_ranks(self) -> Doubles:
        """A candidate that dominates another has the lower sum."""
        means = [each.means() for each in self.evidence]
        ranks = np.array([np.sort(each).searchsorted(each) for each in means], np.float64)
        return np.asarray(ranks.sum(axis=0))
