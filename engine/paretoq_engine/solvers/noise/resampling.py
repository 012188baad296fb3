"""How often each candidate is on the front when the units are drawn again, with replacement."""

from collections.abc import Sequence

import numpy as np

from paretoq_engine.solvers.context import Doubles, Ints, SolverContext, spans
from paretoq_engine.solvers.noise.samples import Sample
from paretoq_engine.solvers.noise.verdicts import Claims, Noisy
from paretoq_engine.solvers.stages import Terms, stage_of_range

RESAMPLES = 500
_BLOCK_CELLS = 2_000_000
# Values are at most 1 in size, and sums that differ only by their rounding must tie.
_ROUNDING = 1e-12


def front_shares(
    known: Sequence[Claims], noisy: Sequence[tuple[Sample, Noisy]], seed: int, context: SolverContext
) -> Doubles:
    """`noisy` holds each sample with its epsilon. A block's draws depend only on the seed and on its place."""
    units = max((int(sample.units.max()) + 1 for sample, _ in noisy), default=1)
    longest = max((len(rows) for sample, _ in noisy for rows in sample.rows), default=1)

    def block(span: tuple[int, int]) -> Ints:
        random = np.random.default_rng([seed, span[0]])
        count = span[1] - span[0]
        draws = np.stack([np.bincount(random.integers(units, size=units), minlength=units) for _ in range(count)], 1)
        weights = draws.astype(np.float64)
        values = [_resampled(sample, weights) for sample, _ in noisy]
        on_front = []
        for at in range(count):
            gaps = [
                (np.subtract.outer(each[:, at], each[:, at]), epsilon.amount + epsilon.share * np.abs(each[:, at]))
                for each, (_, epsilon) in zip(values, noisy, strict=True)
            ]
            claims = [*known, *(Claims(gap < -step - _ROUNDING, gap <= step + _ROUNDING) for gap, step in gaps)]
            ahead, within = zip(*claims, strict=True)
            on_front.append(~(np.any(ahead, axis=0) & np.all(within, axis=0)).any(axis=0))
        return np.asarray(np.sum(on_front, axis=0))

    blocks = spans(RESAMPLES, max(10, RESAMPLES * max(units, longest) // _BLOCK_CELLS))
    inputs = [seed, *(sample.values for sample, _ in noisy)]
    size = len(noisy[0][0].estimates if noisy else known[0][0])

    def run(own: range) -> Terms:
        return Terms(0, block(blocks[own.start]).astype(np.float64))

    return context.sums(stage_of_range("resampling", inputs, size, range(len(blocks)), 1, run)) / RESAMPLES


def _resampled(sample: Sample, draws: Doubles) -> Doubles:
    """By candidate and resample. One that a resample misses altogether keeps its estimate."""
    found = np.repeat(sample.estimates[:, None], draws.shape[1], axis=1)
    for at, rows in enumerate(sample.rows):
        counts = draws[sample.units[rows]]
        values = sample.values[rows]
        if sample.share is None:
            total = np.einsum("r,rb->b", sample.weights[rows], counts)
            np.divide(
                np.einsum("r,rb->b", sample.weights[rows] * values, counts), total, out=found[at], where=total > 0
            )
        else:
            passed = np.cumsum(counts, axis=0)
            place = sample.share * (passed[-1] - 1)
            low, high = (values[(passed > end(place)).argmax(axis=0)] for end in (np.floor, np.ceil))
            found[at] = np.where(passed[-1] > 0, low + (high - low) * (place % 1), found[at])
    return found
