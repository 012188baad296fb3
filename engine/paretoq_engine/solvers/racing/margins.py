"""How far the mean of a whole pool may lie above that of its first cases.

A margin is the larger of two. One is that of a score test, with the correction for drawing without replacement. The
other is what cases of a kind that has not come up yet could add.

Where a mean leaves missing results out, `presence` is the share of the cases that it rests on. Each of those then
weighs more, and so does each case that has not come up.
"""

from dataclasses import dataclass

import numpy as np

from paretoq_engine.solvers.context import Doubles, Ints


@dataclass(frozen=True)
class Moments:
    """Of the first `count` cases. The variance and the third moment are central ones."""

    count: Ints
    mean: Doubles
    variance: Doubles
    third: Doubles

    @classmethod
    def of_sums(cls, count: Ints, sums: Doubles, squares: Doubles, cubes: Doubles) -> "Moments":
        mean = sums / count
        mean_square = squares / count
        variance = np.maximum(mean_square - mean * mean, 0)
        third = cubes / count - mean * (3 * mean_square - 2 * mean * mean)
        return cls(count, mean, variance, third)


def uncertainty(count: Ints, pool_size: int) -> Doubles:
    """The variance of a mean of so many cases, over that of one case."""
    return np.asarray((pool_size - count) / (count * max(pool_size - 1, 1)))


def score_margin(moments: Moments, pool_size: int, z: float, presence: Doubles) -> Doubles:
    """The variance is what the pool would have if its mean lay at the bound, so it grows with the skew.

    That makes the margin m the root of m^2 = z^2 u (variance + m third / variance + m^2), for the uncertainty u.
    """
    weight = z * z * uncertainty(moments.count, pool_size)
    skew = np.where(moments.variance > 0, np.maximum(moments.third, 0) / moments.variance, 0)
    linear = weight * skew
    leading = 1 - weight / presence
    root = (linear + np.sqrt(linear * linear + 4 * leading * weight * moments.variance)) / (2 * leading)
    return np.where(leading > 0, root, np.inf)


def hidden_share(count: Ints, pool_size: int, surprise: float) -> Doubles:
    """The largest share of the pool of which not one case need be among the first `count`."""
    left = 1 - count / pool_size
    hidden_cases = surprise / -np.log(left)
    return np.asarray(np.minimum(hidden_cases / pool_size, left))


def share_not_run(count: Ints, pool_size: int, presence: Doubles) -> Doubles:
    """The most that the other cases can weigh in the mean."""
    left = pool_size - count
    return np.asarray(left / (left + count * presence))
