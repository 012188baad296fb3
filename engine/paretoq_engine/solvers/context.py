"""The threads and memory that a solver may use, and where it reports progress."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from paretoq_engine.solvers.stages import Stage, advance, totals

Doubles = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(slots=True)
class SolverContext:
    threads: int = 1
    # Takes the share of the work that is done.
    report: Callable[[float], None] = lambda _: None
    memory_bytes: int = 4 << 30
    # A worker sets this, to work out a stage's sums with the help of other workers.
    splitter: Callable[[Stage, "SolverContext"], Doubles] | None = None
    # Where `report`'s 0 and 1 lie in the whole job's progress.
    span: tuple[float, float] = (0, 1)
    # On the monotonic clock. A solver that has something to show before its end stops by itself then.
    deadline: float = math.inf

    def part(self, start: float, end: float) -> "SolverContext":
        """The context for a step that takes the work from `start` to `end`."""
        low, high = self.span
        span = low + (high - low) * start, low + (high - low) * end
        return replace(self, report=lambda done: self.report(start + (end - start) * done), span=span)

    def sums(self, stage: Stage) -> Doubles:
        if self.splitter:
            return self.splitter(stage, self)

        def go_on(done: float) -> bool:
            self.report(done)
            return True

        terms, _ = advance(stage, stage.tasks, self.threads, go_on)
        return totals(terms, stage.size)

    def map(self, function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """Results in the order of `items`, so that nothing built on them depends on the thread count."""
        results = []
        pool = ThreadPoolExecutor(self.threads) if self.threads > 1 and len(items) > 1 else None
        try:
            for result in (pool.map if pool else map)(function, items):
                results.append(result)
                self.report(len(results) / len(items))
        finally:
            if pool:
                pool.shutdown(cancel_futures=True)
        return results


def spans(count: int, pieces: int, least: int = 1) -> list[tuple[int, int]]:
    """`range(count)` cut into about `pieces` runs of at least `least`."""
    step = max(-(-count // pieces), least)
    return [(start, min(start + step, count)) for start in range(0, count, step)]
