"""The numbers of cases at which a race looks at its results, and the share of the risk that each look may take."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from paretoq_engine.solvers.context import Ints

FIRST_CHECKPOINT = 32
# Long steps waste cases, and short ones add looks. Steps that grow with the root of the cases so far waste least.
_STEP = 0.08


def checkpoints_of(pool_size: int) -> Ints:
    """Ascending. The last is the whole pool."""
    counts = [min(FIRST_CHECKPOINT, pool_size)]
    while counts[-1] < pool_size:
        step = math.ceil(_STEP * math.sqrt(counts[-1] * pool_size))
        step = int(np.clip(step, FIRST_CHECKPOINT // 4, counts[-1]))
        counts.append(min(counts[-1] + step, pool_size))
    return np.array(counts)


@dataclass(frozen=True)
class Caution:
    """`z` is the threshold of one test at one look. An event is ruled out once its chance is under exp(-surprise)."""

    z: float
    surprise: float

    @classmethod
    def of(cls, risk: float, tests: int, checkpoints: Ints) -> "Caution":
        """By Bonferroni's bound. The last checkpoint takes no risk, since nothing is unknown there."""
        risk_of_a_test = risk / max(tests, 1)
        looks = max(len(checkpoints) - 1, 1)
        return cls(-NormalDist().inv_cdf(risk_of_a_test / looks), -math.log(risk_of_a_test))


def tests_that_matter(size: int, width: int, contenders: int) -> int:
    """How many tests could make an answer wrong, with at most `contenders` candidates on the true front.

    A wrong answer has a false claim that someone covers a candidate on that front, which one test refutes. Or it has a
    false claim that a dominated candidate is safe from its dominator there, which takes a test on each criterion.
    As candidates are proven to be dominated the count falls, as in Holm's procedure.
    """
    by_front = max(front * (size - 1) + width * (size - front) for front in (1, contenders))
    # Nor can more go wrong than one test for each pair and criterion.
    return min(by_front, width * size * (size - 1) // 2)
