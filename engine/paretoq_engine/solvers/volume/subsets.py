"""The k boxes of a front that cover most."""

import heapq
import math
from collections import deque
from collections.abc import Sequence

from paretoq_engine.solvers.context import SolverContext
from paretoq_engine.solvers.volume.rational import Corner, Exact, uncovered


def best_in_plane(corners: Sequence[Corner], count: int, context: SolverContext) -> list[int]:
    """An optimal subset of distinct, non-dominated corners in two dimensions. O(n log n + k n).

    Dynamic programming with an upper envelope of lines: Bringmann, Friedrich and Klitzke, "Two-dimensional subset
    selection for hypervolume and epsilon-indicator", 2014.
    """
    order = sorted(range(len(corners)), key=corners.__getitem__)
    widths, heights = ([corners[at][d] for at in order] for d in (0, 1))
    # area[i] is the most that `size` boxes cover when box i is the widest of them.
    area = [width * height for width, height in zip(widths, heights, strict=True)]
    before: list[list[int]] = []
    for size in range(2, count + 1):
        grown = list(area)
        links = [0] * len(order)
        lines: deque[int] = deque()
        for box in range(size - 1, len(order)):
            while len(lines) > 1 and _hidden(lines[-2], lines[-1], box - 1, area, widths):
                lines.pop()
            lines.append(box - 1)
            height = heights[box]
            while len(lines) > 1 and area[lines[1]] - area[lines[0]] > (widths[lines[1]] - widths[lines[0]]) * height:
                lines.popleft()
            links[box] = lines[0]
            grown[box] = area[lines[0]] + (widths[box] - widths[lines[0]]) * height
        area = grown
        before.append(links)
        context.report(size / count)
    chosen = [max(range(count - 1, len(order)), key=area.__getitem__)]
    for links in reversed(before):
        chosen.append(links[chosen[-1]])
    return [order[box] for box in chosen]


def _hidden(a: int, b: int, c: int, area: list[Exact], widths: list[Exact]) -> bool:
    return (area[b] - area[a]) * (widths[c] - widths[b]) <= (area[c] - area[b]) * (widths[b] - widths[a])


def greedy(corners: Sequence[Corner], count: int, context: SolverContext) -> list[int]:
    """Add the box that covers most anew. What a box adds only falls, so stale gains are bounds (Minoux, 1978)."""
    queue = [(-math.prod(corner), at, 0) for at, corner in enumerate(corners)]
    heapq.heapify(queue)
    chosen: list[int] = []
    while len(chosen) < count:
        _, at, as_of = heapq.heappop(queue)
        if as_of == len(chosen):
            chosen.append(at)
            context.report(len(chosen) / count)
        else:
            heapq.heappush(queue, (-uncovered(corners[at], [corners[other] for other in chosen]), at, len(chosen)))
    return chosen
