"""Hypervolume and contributions without rounding, on integers or fractions.

The split is that of Quick Hypervolume II (Jaszkiewicz, "Improved quick hypervolume algorithm", 2018): take the
largest box away, and cut what is left into one box a dimension. With few boxes in many dimensions that makes
far more pieces than the boxes have subsets, so those are summed by inclusion and exclusion, which is safe when exact.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from operator import sub

Exact = int | Fraction
Corner = tuple[Exact, ...]

_FEW_BOXES = 20


def uncovered(corner: Corner, others: Sequence[Corner]) -> Exact:
    """The part of the box from the origin to `corner` that lies in none of the other boxes."""
    total: Exact = 0
    pending: list[tuple[Corner, Corner, Sequence[Corner]]] = [((0,) * len(corner), corner, others)]
    while pending:
        low, high, inside = pending.pop()
        if not inside:
            total += math.prod(map(sub, high, low))
            continue
        clipped = list({tuple(map(min, other, high)) for other in inside})
        if len(clipped) <= min(len(corner) - 2, _FEW_BOXES):
            total += _by_subsets(tuple(map(sub, high, low)), [tuple(map(sub, other, low)) for other in clipped])
            continue
        sizes = [math.prod(map(sub, other, low)) for other in clipped]
        pivot = clipped[sizes.index(max(sizes))]
        beyond = {d: [other for other in clipped if other[d] > edge] for d, edge in enumerate(pivot) if edge < high[d]}
        for d, reaching in sorted(beyond.items(), key=lambda side: len(side[1])):
            pending.append(((*low[:d], pivot[d], *low[d + 1 :]), high, reaching))
            high = (*high[:d], pivot[d], *high[d + 1 :])
    return total


def _by_subsets(corner: Corner, others: Sequence[Corner]) -> Exact:
    """`uncovered` for boxes within the corner's: each takes away what the later ones leave of it. O(m 2^n)."""
    if corner in others:
        return 0
    total = math.prod(corner)
    for at, other in enumerate(others):
        total -= _by_subsets(other, [tuple(map(min, other, later)) for later in others[at + 1 :]])
    return total


def volume(corners: Sequence[Corner]) -> Exact:
    if not corners:
        return 0
    envelope = tuple(max(sides) for sides in zip(*corners, strict=True))
    return math.prod(envelope) - uncovered(envelope, corners)


def contributions(corners: Sequence[Corner]) -> list[Exact]:
    return [uncovered(corner, [*corners[:at], *corners[at + 1 :]]) for at, corner in enumerate(corners)]
