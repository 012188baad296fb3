"""Criteria scaled from 0 for the worst row to 1 for the best, and their weighted sum."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from paretoq_engine.exact.tables import Bounds, Table
from paretoq_engine.solvers.context import Doubles

PLACES = 4


class Fitness(NamedTuple):
    """As results show it, rounded."""

    normalized: dict[str, float]
    fitness: float


class FitnessScale:
    def __init__(self, signs: Sequence[int], bounds: Bounds, weights: Sequence[Fraction]) -> None:
        self._weights = weights
        self._spans = [
            (high, low - high) if sign > 0 else (low, high - low)
            for sign, (low, high) in zip(signs, bounds, strict=True)
        ]

    def normalized(self, values: Sequence[Fraction]) -> list[Fraction]:
        return [
            (value - worst) / span if span else Fraction(1, 2)
            for value, (worst, span) in zip(values, self._spans, strict=True)
        ]

    def fitness(self, normalized: Sequence[Fraction]) -> Fraction:
        return sum((weight * value for weight, value in zip(self._weights, normalized, strict=True)), Fraction(0))

    def fitness_of(self, values: Sequence[Fraction]) -> Fraction:
        return self.fitness(self.normalized(values))

    def shown(self, names: Sequence[str], values: Sequence[Fraction]) -> Fitness:
        normalized = self.normalized(values)
        return Fitness(
            {name: float(round(value, PLACES)) for name, value in zip(names, normalized, strict=True)},
            float(round(self.fitness(normalized), PLACES)),
        )

    def scores(self, table: Table) -> Doubles:
        """Every row's fitness, in doubles."""
        total = np.zeros(len(table))
        for column, weight, (worst, span) in zip(table.columns, self._weights, self._spans, strict=True):
            total += float(weight) * (column.scaled(worst, span) if span else 0.5)
        return total
