"""A Monte Carlo estimate of hypervolume, with Wilson's 95% interval.

It samples whichever is smaller: the bounding box, or all boxes laid side by side, where a sample counts only in the
first box that holds it (Karp, Luby and Madras, "Monte-Carlo approximation algorithms for enumeration problems",
1989). At least one sample in n then hits, however thin the front is.

Cost: O(m n / error^2) hits and misses to look up, at worst.
"""

import math
from functools import partial

import numpy as np

from paretoq_engine.solvers.context import Doubles, Ints, SolverContext
from paretoq_engine.solvers.kernels import kernel
from paretoq_engine.solvers.stages import Terms, stage_of_range
from paretoq_engine.solvers.volume.boxtree import LEAF, BoxTree

_Z = 1.959963984540054
_BATCH = 4096
_BATCHES_A_ROUND = 4


def estimate(gains: Doubles, seed: int, relative_error: float, context: SolverContext) -> tuple[float, float, float]:
    """The estimate and its interval's ends. Each batch has its own stream, so threads do not change the answer."""
    tree = BoxTree.of(gains)
    sizes = np.cumsum(tree.points[: len(tree.order)].prod(axis=1))
    envelope = min(float(sizes[-1]), float(tree.corners[1].prod()))
    batch_hits = partial(_batch_hits, tree, sizes if envelope == sizes[-1] else None, seed)
    counts: list[float] = []
    hits = 0
    batches = 0
    done = 0.0

    def run(first: int, own: range) -> Terms:
        return Terms(own.start - first, np.array(list(map(batch_hits, own)), np.float64))

    while True:
        more = max(_BATCHES_A_ROUND, min(batches // 4, 64))
        if batches + more > len(counts):
            # Most of what will be needed is drawn ahead, in a stage that is worth sharing out.
            expected = batches / done if done else math.inf
            ahead = range(len(counts), max(batches + more, int(min(0.95 * expected, 16 * batches))))
            stage = stage_of_range(
                "sampling",
                [tree.points, seed],
                len(ahead),
                ahead,
                min(1 + len(ahead) // 400, 8),
                partial(run, ahead.start),
            )
            counts += context.part(ahead.start / expected, min(ahead.stop / expected, 1)).sums(stage).tolist()
        hits += int(sum(counts[batches : batches + more]))
        batches += more
        samples = batches * _BATCH
        centre = (hits + _Z**2 / 2) / (samples + _Z**2)
        spread = _Z * math.sqrt(hits * (1 - hits / samples) + _Z**2 / 4) / (samples + _Z**2)
        # Half the error asked for, so that the estimate itself is within it all but once in 10,000 times.
        done = (relative_error / 2 * hits / samples / spread) ** 2
        if done >= 1:
            share = hits / samples
            return share * envelope, (centre - spread) * envelope, max(centre + spread, share) * envelope


def _batch_hits(tree: BoxTree, sizes: Doubles | None, seed: int, batch: int) -> int:
    random = np.random.default_rng([seed, batch])
    unit = random.random((_BATCH, tree.points.shape[1]))
    if sizes is None:
        return int((_first_holders(tree.points, tree.corners, unit * tree.corners[1]) >= 0).sum())
    boxes = np.searchsorted(sizes, random.random(_BATCH) * sizes[-1])
    return int((_first_holders(tree.points, tree.corners, unit * tree.points[boxes]) == boxes).sum())


@kernel
def _first_holders(points: Doubles, corners: Doubles, samples: Doubles) -> Ints:
    holders = np.empty(len(samples), np.int64)
    leaves = len(corners) // 2
    width = points.shape[1]
    for at in range(len(samples)):
        node = 1
        holder = -1
        while node and holder < 0:
            holds = True
            for d in range(width):
                holds &= corners[node, d] > samples[at, d]
            if holds and node < leaves:
                node *= 2
                continue
            if holds:
                for point in range((node - leaves + 1) * LEAF - 1, (node - leaves) * LEAF - 1, -1):
                    holds = True
                    for d in range(width):
                        holds &= points[point, d] > samples[at, d]
                    holder = point if holds else holder
            while node & 1:
                node >>= 1
            node += node > 0
        holders[at] = holder
    return holders
