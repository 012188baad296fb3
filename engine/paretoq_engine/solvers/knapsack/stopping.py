"""A search that cannot go on says how far it came."""

import time

from paretoq_engine.solvers.context import Ints, SolverContext


class Unfinished(Exception):
    """`best` is the best choice known, and none is worth more than `ceiling`. Each layer restates both in its terms."""

    def __init__(self, best: Ints, ceiling: int, out_of_time: bool) -> None:
        self.best = best
        self.ceiling = ceiling
        self.out_of_time = out_of_time


def check_time(context: SolverContext) -> None:
    if time.monotonic() > context.deadline:
        raise TimeoutError
