"""Work that is a sum of independent terms, and so can be stopped, shared out and taken up anywhere.

What a step finds and leaves depends on its task alone, never on a clock, and the terms are added exactly. So the
sums are the same to the last bit however the tasks were shared out.
"""

import math
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Doubles = NDArray[np.float64]
# A row of numbers. The first is its guessed share of the stage's work, and the rest mean what the stage says.
Task = Doubles
_FIRST_TASKS = 200


class Terms(NamedTuple):
    """To be added to the sums from `start` on. Runs of several either never overlap, or hold whole numbers."""

    start: int
    values: Doubles


@dataclass(frozen=True)
class Stage:
    """`step` does a fraction of a second of a task, and returns what it found and the tasks that are left of it.

    `name` and `inputs` tell this stage from any other that a job, or another release, could come to.
    """

    name: str
    inputs: Sequence[Any]
    size: int
    tasks: Sequence[Task]
    step: Callable[[Task], tuple[Terms, Sequence[Task]]]


def stage_of_range(
    name: str, inputs: Sequence[Any], size: int, items: range, at_once: int, run: Callable[[range], Terms]
) -> Stage:
    """For items that each take little time."""

    def step(task: Task) -> tuple[Terms, Sequence[Task]]:
        own = range(int(task[1]), int(task[2]))
        return run(own[:at_once]), range_tasks(own[at_once:], 2, len(items))

    pieces = min(_FIRST_TASKS, -(-len(items) // at_once))
    return Stage(name, [*inputs, items.start, items.stop], size, range_tasks(items, pieces, len(items)), step)


def range_tasks(items: range, pieces: int, total: int, padding: int = 0) -> list[Task]:
    """Tasks of a share, a start and an end, and then `padding` zeros."""
    length = max(-(-len(items) // max(pieces, 1)), 1)
    tasks = np.zeros((-(-len(items) // length), 3 + padding))
    tasks[:, 1] = items[::length]
    tasks[:, 2] = np.minimum(tasks[:, 1] + length, items.stop)
    tasks[:, 0] = (tasks[:, 2] - tasks[:, 1]) / total
    return list(tasks)


def advance(
    stage: Stage, tasks: Sequence[Task], threads: int, go_on: Callable[[float], bool]
) -> tuple[list[Terms], list[Task]]:
    """What was found, and what is left. After each step, `go_on` hears the share that this call has done."""
    found: list[Terms] = []
    left = list(tasks[::-1])
    changed = threading.Condition()
    busy = 0
    done = 0.0
    going = True

    def work() -> None:
        nonlocal busy, done, going
        try:
            while True:
                with changed:
                    while going and busy and not left:
                        changed.wait()
                    if not (left and going):
                        return
                    task = left.pop()
                    busy += 1
                terms, more = stage.step(task)
                with changed:
                    found.append(terms)
                    left.extend(more)
                    busy -= 1
                    done = done + task[0] - sum(each[0] for each in more)
                    going = go_on(done) and going
                    changed.notify_all()
        finally:  # also when one thread fails or is interrupted
            with changed:
                going = False
                changed.notify_all()

    with ThreadPoolExecutor(threads) as pool:
        helpers = [pool.submit(work) for _ in range(threads - 1)]
        work()
    for helper in helpers:
        helper.result()
    return found, left


def totals(found: Iterable[Terms], size: int) -> Doubles:
    sums = np.zeros(size)
    single = defaultdict(list)
    for start, values in found:
        if len(values) == 1:
            single[start].append(float(values[0]))
        else:
            sums[start : start + len(values)] += values
    for at, terms in single.items():
        sums[at] = math.fsum([sums[at], *terms])
    return sums


def condensed(found: Iterable[Terms]) -> list[Terms]:
    """The same exact sums in fewer terms: those of one sum become its nearest double, and then what each leaves out."""
    kept = []
    single = defaultdict(list)
    for each in found:
        if len(each.values) == 1:
            single[each.start].append(float(each.values[0]))
        else:
            kept.append(each)
    for at, terms in single.items():
        while nearest := math.fsum(terms):
            kept.append(Terms(at, np.array([nearest])))
            terms.append(-nearest)
    return kept
