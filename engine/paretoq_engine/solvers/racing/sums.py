"""The moments of every pair's differences, on the cases that both have run.

The powers of a difference expand into sums of each candidate alone, and three sums of products. In those, a case that
has not been run is 0, so they need adding to only at the cases that are new.
"""

import numpy as np

from paretoq_engine.solvers.context import Doubles, Ints
from paretoq_engine.solvers.racing.margins import Moments


class Side:
    """A value for each candidate and case, with the sums of its first three powers up to each checkpoint."""

    def __init__(self, size: int, checkpoints: Ints) -> None:
        self._checkpoints = checkpoints
        self.values = np.zeros((size, checkpoints[-1]))
        self._sums = np.zeros((3, size, len(checkpoints)))

    def replace(self, candidates: Ints, values: Doubles) -> None:
        """`values` ends at a checkpoint."""
        width = values.shape[1]
        squares = values * values
        self.values[candidates, :width] = values
        starts = [0, *self._checkpoints[self._checkpoints < width]]
        for power, terms in enumerate((values, squares, squares * values)):
            self._sums[power, candidates, : len(starts)] = np.add.reduceat(terms, starts, axis=1).cumsum(axis=1)

    def sums(self, candidates: Ints, levels: Ints) -> Doubles:
        """By power. A level is the number of a checkpoint."""
        return self._sums[:, candidates, levels]


class PairSums:
    """Each candidate has two sides: its results as they count in a claim about it, and as they count as a rival's."""

    def __init__(self, size: int, checkpoints: Ints) -> None:
        self._checkpoints = checkpoints
        self.own = Side(size, checkpoints)
        self.rival = Side(size, checkpoints)
        self._products = np.zeros((3, size, size))

    def replace(self, candidates: Ints, own: Doubles, rival: Doubles) -> None:
        width = own.shape[1]
        differs = (own != self.own.values[candidates, :width]) | (rival != self.rival.values[candidates, :width])
        places = np.flatnonzero(differs.any(axis=0))
        before = self._factors_at(places)
        self.own.replace(candidates, own)
        self.rival.replace(candidates, rival)
        after = self._factors_at(places)
        for products, (old_left, old_right), (left, right) in zip(self._products, before, after, strict=True):
            products[candidates, :] += _sums_of_products(left[candidates] - old_left[candidates], right)
            products[:, candidates] += _sums_of_products(old_left, right[candidates] - old_right[candidates])

    def _factors_at(self, places: Ints) -> list[tuple[Doubles, Doubles]]:
        """Of each of the three products."""
        own = self.own.values.take(places, axis=1)
        rival = self.rival.values.take(places, axis=1)
        return [(own, rival), (own * own, rival), (own, rival * rival)]

    def differences(self, levels: Ints, factors: Doubles) -> Moments:
        """Of each candidate's results less its rival's, once those are multiplied by the rival's factor."""
        everyone = np.arange(len(levels))
        shared = np.minimum.outer(levels, levels)
        own, own_squared, own_cubed = self.own.sums(everyone[:, None], shared)
        rival, rival_squared, rival_cubed = self.rival.sums(everyone[None, :], shared)
        product, with_own_squared, with_rival_squared = self._products
        sums = own - factors * rival
        squares = own_squared - 2 * factors * product + factors**2 * rival_squared
        cubes = own_cubed - 3 * factors * with_own_squared + 3 * factors**2 * with_rival_squared
        cubes -= factors**3 * rival_cubed
        return Moments.of_sums(self._checkpoints[shared], sums, squares, cubes)


def _sums_of_products(left: Doubles, right: Doubles) -> Doubles:
    """Not by BLAS, whose threads wait for each other for a long time on a machine that the evaluations keep busy."""
    return np.asarray(np.einsum("ik,jk->ij", left, right))
