"""The totals of every cascade of up to three different candidates.

On a case, a candidate escalates with some chance. Its `kept` value is what it adds to the result when another step
follows: all of a cost, but of a score only the part that is not escalated. The last step adds its whole value.
"""

from functools import lru_cache

import numpy as np

from paretoq_engine.solvers.combining.goals import Numbers
from paretoq_engine.solvers.context import Doubles, Ints

# Doubles add whole numbers exactly up to 2^53. A total has three terms.
_EXACT_BITS = 51


@lru_cache(maxsize=1)
def _cascades(size: int) -> list[Ints]:
    """For each length from 1 to 3, a row for each cascade."""
    first, second, third = np.ogrid[:size, :size, :size]
    differ = first != second
    triples = np.argwhere(differ & (first != third) & (second != third))
    return [np.arange(size)[:, None], np.argwhere(differ[:, :, 0]), triples]


def steps_at(place: int, size: int) -> list[int]:
    """The cascade that has this place among the totals. The shorter ones come first."""
    for of_one_length in _cascades(size):
        if place < len(of_one_length):
            break
        place -= len(of_one_length)
    return list(of_one_length[place].tolist())


def totals_of(values: Doubles, kept: Doubles, escalating: Doubles, certain: int = 1) -> Doubles:
    """Each array is by candidate and case. The chances are out of `certain`, and the totals come times its square."""
    _, pairs, triples = _cascades(len(values))
    as_first = kept.sum(axis=1) * certain**2
    as_middle = escalating @ kept.T * certain
    as_second_and_last = escalating @ values.T * certain
    as_third = np.array([(escalating * chances) @ values.T for chances in escalating])
    of_pairs = as_first[:, None] + as_second_and_last
    of_triples = as_first[:, None, None] + as_middle[:, :, None] + as_third
    return np.concatenate([values.sum(axis=1) * certain**2, of_pairs[*pairs.T], of_triples[*triples.T]])


def exact_totals_of(values: Numbers, kept: Numbers, escalating: Ints, certain: int) -> Numbers:
    """For integers of any size. They are cut into digits so short that doubles add them up with no rounding."""
    digit_bits = _EXACT_BITS - (values.shape[1] * certain**2).bit_length()
    chances = escalating.astype(np.float64)
    both = np.array([values, kept])
    shifts = range(0, int(np.abs(both).max()).bit_length() + 1, digit_bits)
    totals: Numbers = np.zeros(1, object)
    for shift in shifts:
        digits = both >> shift
        if shift != shifts[-1]:  # the highest digit keeps the sign
            digits &= (1 << digit_bits) - 1
        digit_values, digit_kept = digits.astype(np.float64)
        of_digit = totals_of(digit_values, digit_kept, chances, certain)
        totals = totals + (of_digit.astype(np.int64).astype(object) << shift)
    return totals
