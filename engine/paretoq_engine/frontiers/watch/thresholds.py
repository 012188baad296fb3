"""How far a value must move from one night to another, for that to be more than noise."""

import math
from fractions import Fraction

import numpy as np

from paretoq_engine.exact.meanings import is_time, scale_of
from paretoq_engine.exact.numbers import exact, nearest_double
from paretoq_engine.frontiers.settings import FrontierSettings
from paretoq_engine.frontiers.watch.state import Measurement
from paretoq_engine.measures.criteria import Epsilon

# The jitter that is allowed for where a criterion has neither cases nor an epsilon. docs/watch.md states them.
_SHARE_OF_SCALE = Fraction(7, 100)
_MOST_OF_A_SCORE = Fraction(1, 2)
_SHARE_OF_AMOUNT = Fraction(1, 4)
_LEAST_OF_A_RATE = Fraction(2, 100)
# On a busy night every case is slower at once, which their spread does not show.
_SHARE_OF_TIME = Fraction(1, 10)


class NoiseThresholds:
    """A criterion is given by its position."""

    def __init__(self, settings: FrontierSettings) -> None:
        self._names = settings.names
        self._signs = settings.criteria.signs
        given = settings.document.get("epsilon")
        self._given = {
            at: epsilon
            for at, epsilon in enumerate(settings.epsilon or ())
            if not isinstance(given, dict) or self._names[at] in given
        }

    def epsilon(self, at: int) -> Epsilon:
        """What does not count beside the noise of the cases."""
        return self._given.get(at, Epsilon(share=_SHARE_OF_TIME) if is_time(self._names[at]) else Epsilon())

    def tolerance(self, at: int, old: Measurement) -> Fraction:
        """What does not count where the noise is unknown."""
        value = self._value(at, old)
        if at in self._given:
            return _size(self._given[at], value)
        scale = scale_of(self._names[at], self._signs[at], np.array([nearest_double(value)]))
        if scale and self._signs[at] < 0:
            return min(_SHARE_OF_SCALE * int(scale[1]), _MOST_OF_A_SCORE * value)
        return max(_SHARE_OF_AMOUNT * abs(value), _LEAST_OF_A_RATE if scale else Fraction(0))

    def loss(self, at: int, old: Measurement, new: Measurement) -> Fraction:
        """By how much the new value is the worse."""
        return self._signs[at] * (self._value(at, new) - self._value(at, old))

    def allowance(self, at: int, old: Measurement, new: Measurement) -> Fraction:
        """The part of a move that is disregarded, apart from any noise that intervals show."""
        if old.intervals and new.intervals:
            return _size(self.epsilon(at), self._value(at, old))
        return self.tolerance(at, old)

    def is_beyond_noise(self, at: int, old: Measurement, new: Measurement) -> bool:
        """Whichever way it moved. Two intervals' margins combine as independent errors do."""
        excess = abs(self.loss(at, old, new)) - self.allowance(at, old, new)
        if excess <= 0 or not (old.intervals and new.intervals):
            return excess > 0
        lower, higher = sorted((old, new), key=lambda measurement: self._value(at, measurement))
        return excess > math.hypot(self._margin(at, lower, end=1), self._margin(at, higher, end=0))

    def has_moved(self, old: Measurement, new: Measurement) -> bool:
        return any(self.is_beyond_noise(at, old, new) for at in range(len(self._names)))

    def beats(self, one: Measurement, other: Measurement) -> bool:
        leads = [self.loss(at, one, other) for at in range(len(self._names))]
        return min(leads) >= 0 and max(leads) > 0

    def plainly_beats(self, one: Measurement, other: Measurement, were: tuple[Measurement, Measurement]) -> bool:
        """So that no jitter could turn it round. A tie counts only if the two `were` tied there before."""
        open_criteria = [at for at in range(len(self._names)) if self.loss(at, one, other) or self.loss(at, *were)]
        return self.beats(one, other) and all(self.is_beyond_noise(at, other, one) for at in open_criteria)

    def _value(self, at: int, measurement: Measurement) -> Fraction:
        return exact(measurement.values[self._names[at]])

    def _margin(self, at: int, measurement: Measurement, end: int) -> float:
        bound = (measurement.intervals or {}).get(self._names[at], [None, None])[end]
        return math.inf if bound is None else abs(bound - nearest_double(self._value(at, measurement)))


def _size(epsilon: Epsilon, value: Fraction) -> Fraction:
    return epsilon.amount + epsilon.share * abs(value)
