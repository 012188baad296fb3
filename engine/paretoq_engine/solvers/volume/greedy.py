"""Boxes taken one by one for what each adds, as `subsets.greedy` takes them, but in doubles wherever those can tell."""

import heapq
from collections.abc import Sequence

import numpy as np

from paretoq_engine.solvers.context import Doubles, SolverContext
from paretoq_engine.solvers.volume import exclusive
from paretoq_engine.solvers.volume.boxtree import BoxTree
from paretoq_engine.solvers.volume.rational import Corner, uncovered

# Each side is right to 1e-11 of itself, so what a box adds is right to well within this share of the box.
_DOUBT = 1e-9


def greedy(gains: Doubles, corners: Sequence[Corner], count: int, context: SolverContext) -> list[int]:
    """`corners` are the same boxes, exactly. The queue holds the most that each could add, which only ever falls."""
    doubts = (_DOUBT * gains.prod(axis=0) + 1e-290).tolist()
    queue = sorted((-(size + doubts[at]), at) for at, size in enumerate(gains.prod(axis=0).tolist()))
    chosen: list[int] = []
    while len(chosen) < count:
        tree = BoxTree.of(np.column_stack([gains[:, chosen], np.zeros(len(gains))]))
        spare = int(tree.order.argmax())
        surely = -1.0
        measured: list[tuple[float, int]] = []
        while queue and -queue[0][0] >= surely:
            at = heapq.heappop(queue)[1]
            tree.points[spare] = gains[:, at]
            added = exclusive.share(tree, spare)
            surely = max(surely, added - doubts[at])
            measured.append((-(added + doubts[at]), at))
        close = sorted(at for most, at in measured if -most >= surely)
        others = [corners[at] for at in chosen]
        chosen.append(max(close, key=lambda at: uncovered(corners[at], others)) if len(close) > 1 else close[0])
        for most, at in measured:
            if at != chosen[-1]:
                heapq.heappush(queue, (most, at))
        context.report(len(chosen) / count)
    return chosen
