"""The kinds of policy, in which candidates and groups go by their numbers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal, NamedTuple

import numpy as np

from paretoq_engine.exact.columns import Doubles
from paretoq_engine.measures.combining.outcomes import Outcomes

# From the simplest on.
Kind = Literal["single", "mixture", "route", "cascade"]
Shares = Mapping[int, Fraction]


class Call(NamedTuple):
    """By case: the chance that a candidate is called, and by criterion and case, what it then adds to the result."""

    candidate: int
    chances: Doubles
    adds: Doubles


@dataclass(frozen=True)
class Routing:
    """A single candidate and a mixture have no routes, so all their cases take the default."""

    kind: Kind
    default: Shares
    routes: Mapping[int, Shares] = field(default_factory=dict)

    def calls(self, outcomes: Outcomes) -> Iterator[Call]:
        groups = max(int(outcomes.groups.max()), *self.routes, 0) + 1
        table = np.zeros((groups, outcomes.size))
        table[:, list(self.default)] = list(map(float, self.default.values()))
        table[list(self.routes)] = 0
        for group, shares in self.routes.items():
            for candidate, share in shares.items():
                table[group, candidate] = share
        for candidate in np.flatnonzero(table.any(axis=0)).tolist():
            yield Call(candidate, table[outcomes.groups, candidate], outcomes.values[:, candidate])


@dataclass(frozen=True)
class Cascade:
    steps: Sequence[int]
    kind: Kind = "cascade"

    def calls(self, outcomes: Outcomes) -> Iterator[Call]:
        chances = np.ones(outcomes.count)
        for candidate in self.steps[:-1]:
            yield Call(candidate, chances, outcomes.kept[:, candidate])
            chances = chances * outcomes.escalating[candidate] / outcomes.certain
        yield Call(self.steps[-1], chances, outcomes.values[:, self.steps[-1]])


Policy = Routing | Cascade


def results_of(policy: Policy, outcomes: Outcomes) -> Doubles:
    """By criterion and case. Where the policy draws lots, it is the expected result."""
    return np.asarray(sum(call.chances * call.adds for call in policy.calls(outcomes)))
