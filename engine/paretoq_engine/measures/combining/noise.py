"""The noise in a policy's held-out results: its intervals, and whether it surely gains on another."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from paretoq_engine.exact.columns import Doubles, Ints
from paretoq_engine.exact.meanings import Range
from paretoq_engine.measures.combining.held_out import Scored
from paretoq_engine.solvers.context import SolverContext
from paretoq_engine.solvers.noise.means import Means
from paretoq_engine.solvers.noise.samples import Sample

# The folds share most of their training cases. Where the search follows noise, that doubles the variance of a gain.
_WORTH_OF_A_CASE = 0.5
# Among near equals, held-out results can be unlucky. So the policy to beat gets back this share of its optimism.
_BENEFIT_OF_DOUBT = 0.5
# A gain of less than this share of a result may be the rounding of doubles.
_ROUNDING = 1e-10


@dataclass(frozen=True, eq=False)
class Noise:
    """`units` is by case. `scales` is by criterion: what one result can be, if that is known."""

    units: Ints
    scales: Sequence[Range | None]
    confidence: float

    def estimate(self, scored: Scored) -> Doubles:
        """By criterion, and never beyond what a result can be."""
        return np.array([np.clip(mean, *self._ends(scored.results[:, at], at)) for at, mean in enumerate(scored.means)])

    def intervals(self, scored: Scored) -> Doubles:
        """By criterion, the low and the high end. Either may be infinite."""
        intervals = []
        for at, estimate in enumerate(self.estimate(scored)):
            if scored.is_fixed[at] and self.scales[at] is None:
                intervals.append(np.array([estimate, estimate]))
                continue
            by_split = scored.results[:, at]
            means, size = self._means_of(by_split, at)
            lows, highs = means.intervals((1 - self.confidence) / 2)
            margins = np.array([by_split.mean() - size * lows.mean(), size * highs.mean() - by_split.mean()])
            # The optimism is that of the search at large. This policy may have none of it, or twice as much.
            below, above = np.hypot(margins, scored.optimism[at])
            least, most = self._ends(by_split, at)
            least = max(least, 0) if by_split.min() >= 0 else least  # an amount such as a cost
            intervals.append(np.clip([estimate - below, estimate + above], least, most))
        return np.array(intervals)

    def surely_gains(self, one: Scored, other: Scored, criterion: int, sign: int, comparisons: int) -> bool:
        """The risk is divided over so many comparisons."""
        level = (1 - self.confidence) / comparisons
        better, worse = (0, 1) if sign > 0 else (1, 0)
        bounds = []
        for pair in zip(one.results[:, criterion], other.results[:, criterion], strict=True):
            means, size = self._means_of(np.array(pair), criterion)
            bounds.append(size * means.differences(level, _WORTH_OF_A_CASE)[better, worse])
        benefit_of_doubt = _BENEFIT_OF_DOUBT * max(-sign * other.optimism[criterion], 0)
        shift = sign * (one.shift[criterion] - other.shift[criterion]) + benefit_of_doubt
        return bool(np.mean(bounds) + shift < -_ROUNDING * np.abs(one.results[:, criterion]).max())

    def _ends(self, results: Doubles, criterion: int) -> Range:
        scale = self.scales[criterion]
        if scale is None:
            return -np.inf, np.inf
        return min(scale[0], float(results.min())), max(scale[1], float(results.max()))

    def _means_of(self, results: Doubles, criterion: int) -> tuple[Means, float]:
        """Of several rows of results by case. They are in units of their largest size, which comes second."""
        rows, count = results.shape
        size = float(np.abs(results).max()) or 1.0
        lowest, highest = self._ends(results, criterion)
        sample = Sample(
            values=results.ravel() / size,
            owners=np.repeat(np.arange(rows), count),
            units=np.tile(self.units, rows),
            weights=np.full(results.size, 1 / count),
            estimates=results.mean(axis=1) / size,
            lowest=np.full(rows, lowest / size),
            highest=np.full(rows, highest / size),
            two_valued=bool(np.isin(results, (lowest, highest)).all()),
            cases=np.tile(np.arange(count), rows),
        )
        return Means(sample, SolverContext()), size
