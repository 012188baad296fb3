"""One baseline against one challenger: by candidates-check if they have cases, and else by their one row each."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from statistics import NormalDist
from typing import Any, Literal

import numpy as np

from paretoq._analysis.arguments import given
from paretoq._analysis.gate.matching import Pair
from paretoq._analysis.judging import input_by_case
from paretoq._analysis.problems import Problem
from paretoq._analysis.running import Runner
from paretoq._display.verdicts import assumptions
from paretoq_engine.exact.numbers import as_cell, nearest_double
from paretoq_engine.measures.gate import Allowance, Estimate, Requirement, Verdict, overall
from paretoq_tables.shaping.cases import CaseResults
from paretoq_tables.shaping.pairs import paired_cases
from paretoq_tables.shaping.spreads import spread_of

Basis = Literal["cases", "spreads", "exact"]

_TOOL = "candidates-check", "1.0.0"
_SIDES = ["baseline", "challenger"]


@dataclass(frozen=True)
class Comparison:
    pair: Pair
    basis: Basis
    criteria: list[dict[str, Any]]
    # The criteria that were taken to have no noise, and all that was assumed in words.
    constant: Sequence[str] = ()
    assumed: Sequence[str] = ()
    is_clustered: bool = False

    @property
    def verdict(self) -> Verdict:
        return overall([each["verdict"] for each in self.criteria])


@dataclass(frozen=True)
class Gate:
    """`problem` is the baseline's. Each of `pair_count` comparisons takes its share of the risk."""

    problem: Problem
    allowances: Sequence[Allowance]
    confidence: float
    pair_count: int
    runner: Runner

    def compare(self, pair: Pair) -> Comparison:
        if pair.baseline.rows.cases is not None:
            cases = paired_cases(pair.baseline, pair.challenger, self.problem.how)
            if cases.cases is not None or len(cases.owners) > 2 or self._is_measured(cases):
                return self._by_case(pair, cases)
        estimates = [self._of_summaries(pair, at) for at in range(len(self.allowances))]
        basis: Basis = "spreads" if any(each.change for each in estimates) else "exact"
        return Comparison(pair, basis, [self._requirement(at).judged(each) for at, each in enumerate(estimates)])

    @staticmethod
    def _is_measured(cases: CaseResults) -> bool:
        return any(measure.is_measured for measure in cases.measures.values())

    def _by_case(self, pair: Pair, cases: CaseResults) -> Comparison:
        document = input_by_case(self.problem, cases, _SIDES, self.confidence, 1 / self.pair_count)
        epsilon = [f"{as_cell(100 * size)}%" if is_share else as_cell(size) for size, is_share in self.allowances]
        output = self.runner.run(_TOOL, document | {side: side for side in _SIDES} | {"epsilon": epsilon})
        criteria = []
        for name, entry in zip(self.problem.rows.names, output["criteria"], strict=True):
            flipped = {way: list(_names(cases, numbers)) for way, numbers in entry.get("flipped", {}).items()}
            criteria.append(entry | given(name=name, flipped=flipped or None))
        assumed = list(assumptions(output, len(_SIDES)))
        return Comparison(pair, "cases", criteria, output["constant"], assumed, output["clustered"])

    def _of_summaries(self, pair: Pair, at: int) -> Estimate:
        """A spread of any kind is at least the standard error, so taking it for that is safe."""
        before, after = _values(pair, at)
        how = self.problem.how
        spreads = [spread_of(*side, at, how) for side in (pair.baseline, pair.challenger)]
        if spreads == [None, None] or "exact" in how.assume:
            return Estimate(before, after)
        old, new = (math.inf if spread is None else spread for spread in spreads)
        level = (1 - self.confidence) / (2 * len(self.allowances) * self.pair_count)
        deviations = NormalDist().inv_cdf(1 - level)
        margin = deviations * math.hypot(old, new)
        change = nearest_double(after - before)
        value = nearest_double(before)
        return Estimate(
            before, after, (change - margin, change + margin), (value - deviations * old, value + deviations * old)
        )

    def _requirement(self, at: int) -> Requirement:
        problem = self.problem
        return Requirement(problem.rows.names[at], problem.signs[at], self.allowances[at], problem.scale(at))


def _values(pair: Pair, at: int) -> tuple[Fraction, Fraction]:
    before, after = (rows.columns[at].exact(position) for rows, position in (pair.baseline, pair.challenger))
    return before, after


def _names(cases: CaseResults, chosen: list[int]) -> Iterator[str]:
    assert cases.cases is not None
    numbers, firsts = np.unique(cases.cases, return_index=True)
    codes, texts = cases.labels.get("title", cases.labels["case"])
    is_numbered_anew = len(numbers) > len(cases.labels["case"].texts)
    for row in np.sort(firsts[np.isin(numbers, chosen)]).tolist():
        cluster = cases.labels["cluster"] if is_numbered_anew else None
        yield texts[codes[row]] if cluster is None else f"{cluster.texts[cluster.codes[row]]}/{texts[codes[row]]}"
