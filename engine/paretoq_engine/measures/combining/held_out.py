"""Cross-validation: each case is scored by the policy that a search found without that case's fold.

Near a limit the folds find quite different policies, and the mean of their results would describe none of them.
So the folds measure how much a search flatters what it finds, and that is taken off the figures of the policy itself.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from paretoq_engine.exact.columns import Doubles, Flags, Ints
from paretoq_engine.measures.combining.outcomes import Outcomes
from paretoq_engine.measures.combining.policies import Policy, results_of
from paretoq_engine.measures.combining.search import Searches
from paretoq_engine.solvers.combining.goals import Goal
from paretoq_engine.solvers.context import SolverContext

FOLDS = 10
# With few cases the figures depend on how they were split, so several splits are averaged.
_SPLITS_IF_FEW = 3
_FEW_CASES = 3000
# Two sums of the same doubles differ by less than this share.
_ROUNDING = 1e-11


class Question(NamedTuple):
    """`policy` is what the search for this goal found on all the cases."""

    policy: Policy
    goal: Goal


@dataclass(frozen=True, eq=False)
class Scored:
    """`results` are the held-out ones, by split, criterion and case. The others are by criterion.

    `optimism` is how far the folds' means on the cases that they were found on lie above those on the held-out cases.
    """

    results: Doubles
    own_means: Doubles
    optimism: Doubles
    # Whether it is like a list price: the same on every case for each candidate, and so for the policy.
    is_fixed: Flags

    @classmethod
    def of(
        cls, policy: Policy, outcomes: Outcomes, results: Doubles | None = None, optimism: Doubles | None = None
    ) -> "Scored":
        """With no `results`, the policy was not found on these cases, and so all its own are held out."""
        own = results_of(policy, outcomes)
        is_fixed = outcomes.is_constant & (np.ptp(own, axis=1) == 0)
        optimism = np.where(is_fixed, 0.0, 0.0 if optimism is None else optimism)
        return cls(own[None] if results is None else results, own.mean(axis=1), optimism, is_fixed)

    @property
    def means(self) -> Doubles:
        return self.own_means - self.optimism

    @property
    def shift(self) -> Doubles:
        """From the mean of the held-out results to `means`."""
        return np.asarray(self.means - self.results.mean(axis=(0, 2)))


def splits_of(outcomes: Outcomes, seed: int) -> list[Ints]:
    """In each split, the fold of each case. A unit stays whole, and each group is dealt evenly to the folds."""
    _, firsts, units = np.unique(outcomes.units, return_index=True, return_inverse=True)
    chance = np.random.default_rng(seed)
    splits: list[Ints] = []
    for _ in range(_SPLITS_IF_FEW if outcomes.count <= _FEW_CASES else 1):
        turns_of_groups = chance.permutation(int(outcomes.groups.max()) + 1)
        in_turn = np.lexsort([chance.random(len(firsts)), turns_of_groups[outcomes.groups[firsts]]])
        splits.append((in_turn.argsort() % FOLDS)[units])
    return splits


def cross_validated(
    searches: Searches, questions: Sequence[Question], splits: Sequence[Ints], context: SolverContext
) -> list[Scored]:
    outcomes = searches.outcomes
    folds = [(at, split == fold) for at, split in enumerate(splits) for fold in np.unique(split)]
    results = np.zeros((len(questions), len(splits), len(outcomes.values), outcomes.count))
    training_totals = np.zeros((len(questions), len(outcomes.values)))
    for number, (split, is_held_out) in enumerate(folds):
        search = searches.without(is_held_out)
        for at, (policy, goal) in enumerate(questions):
            on_all = results_of(search.best(policy.kind, goal).policy, outcomes)
            np.copyto(results[at, split], on_all, where=is_held_out)
            training_totals[at] += on_all.sum(axis=1, where=~is_held_out)
        context.report((number + 1) / len(folds))
    training_means = training_totals / sum(np.count_nonzero(~is_held_out) for _, is_held_out in folds)
    held_out_means = results.mean(axis=(1, 3))
    is_same = np.isclose(training_means, held_out_means, rtol=_ROUNDING, atol=0)
    gaps = np.where(is_same, 0, training_means - held_out_means)
    scored = []
    for (policy, goal), held_out, gap in zip(questions, results, gaps, strict=True):
        # Where held-out cases did better, that was luck, and it is not added.
        optimism = np.where(np.array(goal.signs) * gap < 0, gap, 0)
        scored.append(Scored.of(policy, outcomes, held_out, optimism))
    return scored
