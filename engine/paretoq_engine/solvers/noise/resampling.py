"""How often each candidate is on the front when the units are drawn again, with replacement."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from paretoq_engine.solvers.context import Doubles, Flags, Ints, SolverContext, spans
from paretoq_engine.solvers.noise.samples import Sample
from paretoq_engine.solvers.noise.verdicts import Claims, Noisy
from paretoq_engine.solvers.stages import Terms, stage_of_range

RESAMPLES = 500
_BLOCK_CELLS = 2_000_000
_PAIRS_AT_ONCE = 50_000
# Values are at most 1 in size, and sums that differ only by their rounding must tie.
_ROUNDING = 1e-12


def front_shares(
    known: Sequence[Claims], noisy: Sequence[tuple[Sample, Noisy]], seed: int, context: SolverContext
) -> Doubles:
    """`noisy` holds each sample with its epsilon. A block's draws depend only on the seed and on its place."""
    size = len(noisy[0][0].estimates if noisy else known[0][0])
    units = max((int(sample.units.max()) + 1 for sample, _ in noisy), default=1)
    longest = max((len(rows) for sample, _ in noisy for rows in sample.rows), default=1)

    def block(span: tuple[int, int]) -> Ints:
        random = np.random.default_rng([seed, span[0]])
        count = span[1] - span[0]
        draws = np.stack([np.bincount(random.integers(units, size=units), minlength=units) for _ in range(count)], 1)
        weights = draws.astype(np.float64)
        values = [_resampled(sample, weights) for sample, _ in noisy]
        epsilons = [epsilon for _, epsilon in noisy]
        times_on_front = np.zeros(size, np.int64)
        at_once = max(1, _PAIRS_AT_ONCE // size**2)
        for start in range(0, count, at_once):
            end = min(start + at_once, count)
            is_beaten = _beaten(known, [each[:, start:end].T for each in values], epsilons)
            times_on_front += np.broadcast_to(~is_beaten, (end - start, size)).sum(axis=0)
        return times_on_front

    blocks = spans(RESAMPLES, max(10, RESAMPLES * max(units, longest) // _BLOCK_CELLS))
    inputs = [seed, *(sample.values for sample, _ in noisy)]

    def run(own: range) -> Terms:
        return Terms(0, block(blocks[own.start]).astype(np.float64))

    return context.sums(stage_of_range("resampling", inputs, size, range(len(blocks)), 1, run)) / RESAMPLES


def _beaten(known: Sequence[Claims], values: Sequence[Doubles], epsilons: Sequence[Noisy]) -> Flags:
    """By resample and candidate, as each of `values` is."""
    claims = list(known)
    for each, epsilon in zip(values, epsilons, strict=True):
        rivals = each[:, :, None]
        own = each[:, None, :]
        gaps = rivals - own
        allowed = epsilon.amount + epsilon.share * np.abs(own)
        claims.append(Claims(gaps < -allowed - _ROUNDING, gaps <= allowed + _ROUNDING))
    ahead, within = zip(*claims, strict=True)
    beats = reduce(np.logical_or, ahead) & reduce(np.logical_and, within)
    return np.asarray(beats.any(axis=-2))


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
