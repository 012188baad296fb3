"""What one criterion's results so far show of every pair of candidates."""

from fractions import Fraction

import numpy as np

from paretoq_engine.exact.columns import Doubles, Flags, Ints
from paretoq_engine.exact.numbers import nearest_double
from paretoq_engine.measures.racing.results import Results
from paretoq_engine.measures.racing.rules import Rules
from paretoq_engine.measures.racing.sample import Sample
from paretoq_engine.solvers.racing.allocation import HOPELESS, PROVEN, Claims
from paretoq_engine.solvers.racing.bounds import Bounds, Estimate
from paretoq_engine.solvers.racing.checkpoints import Caution
from paretoq_engine.solvers.racing.margins import uncertainty

# The ease of a claim about which the results say nothing yet.
_UNKNOWN = 0.0


class Evidence:
    """It starts with every candidate at the first checkpoint."""

    def __init__(self, results: Results, at: int, rules: Rules, checkpoints: Ints) -> None:
        self._criterion = rules.criteria[at]
        self._checkpoints = checkpoints
        size = len(results.is_run)
        width = len(rules.criteria)
        risk = 1 - rules.confidence
        self._caution_of_intervals = Caution.of(risk, 2 * width * size, checkpoints)

        self.sample = Sample(results, at, self._criterion, rules.missing)
        self._levels: Ints = np.zeros(size, np.int64)
        self._exact_means: dict[int, tuple[Fraction, Fraction] | None] = {}
        everyone = self.sample.grow(checkpoints[self._levels])
        worst, _ = self.sample.readings(everyone)
        self._bounds = Bounds(np.nan_to_num(worst, posinf=0), checkpoints, risk, width)
        self._take_in(everyone)

    def advance(self, levels: Ints) -> None:
        self._levels = levels
        self._take_in(self.sample.grow(self._checkpoints[levels]))

    def _take_in(self, changed: Ints) -> None:
        worst, best = self.sample.readings(changed)
        self._bounds.replace(changed, worst, best, self.sample.is_asked(changed), self.sample.presence(changed))
        for candidate in changed.tolist():
            self._exact_means.pop(candidate, None)

    def means(self) -> Doubles:
        """Rough ones, of which the lower is the better."""
        return self._bounds.means(self._levels)

    def claims(self, caution: Caution) -> Claims:
        epsilon = self._criterion.epsilon
        plain = self._differences(np.ones(len(self._levels)), caution)
        # Either factor is safe. The one that goes by the rival's sign allows the whole share.
        factors = 1 + float(epsilon.share) * np.sign(self.means())
        loose = self._differences(factors, caution) if epsilon.share else plain
        no_worse = self._ease(plain, 0)
        within = np.maximum(self._ease(loose, nearest_double(epsilon.amount)), no_worse)
        claims = Claims(no_worse.copy(), no_worse, within)
        self._overrule_where_known(claims)
        return claims

    def _ends(self) -> Doubles | None:
        scale = self.sample.scale
        return None if scale is None else np.sort(self._criterion.sign * np.array(scale, np.float64))

    def _differences(self, factors: Doubles, caution: Caution) -> Estimate:
        return self._bounds.differences(self._levels, factors, self._ends(), caution)

    def _ease(self, difference: Estimate, allowed: float) -> Doubles:
        """The uncertainty at which the claim would be proven, if the estimate stayed where it is."""
        lead = (allowed - difference.value) / difference.margin
        shared_counts = self._checkpoints[np.minimum.outer(self._levels, self._levels)]
        ease = uncertainty(shared_counts, int(self._checkpoints[-1])) * lead * np.abs(lead)
        return np.where(lead > 1, PROVEN, np.where(np.isfinite(ease), ease, _UNKNOWN))

    def _is_known(self) -> Flags:
        """Whether no further case can change a candidate's mean."""
        return np.asarray((self._levels == len(self._checkpoints) - 1) | self.sample.is_constant)

    def _means_of(self, candidate: int) -> tuple[Fraction, Fraction] | None:
        if candidate not in self._exact_means:
            self._exact_means[candidate] = self.sample.exact_means(candidate)
        return self._exact_means[candidate]

    def _overrule_where_known(self, claims: Claims) -> None:
        """Known means are compared as fractions, by way of their ranks."""
        known = np.flatnonzero(self._is_known())
        pairs = np.ix_(known, known)
        means = [each for each in map(self._means_of, known.tolist()) if each is not None]
        if len(means) < len(known):
            for ease in claims:
                ease[pairs] = HOPELESS
            return
        epsilon = self._criterion.epsilon
        worst = [at_worst for at_worst, _ in means]
        best = [at_best for _, at_best in means]
        allowed = [mean + epsilon.amount + epsilon.share * abs(mean) for mean in best]
        ranks = {value: rank for rank, value in enumerate(sorted({*worst, *best, *allowed}))}
        own, rival, loose = ([ranks[value] for value in values] for values in (worst, best, allowed))
        claims.better[pairs] = np.where(np.less.outer(own, rival), PROVEN, HOPELESS)
        claims.no_worse[pairs] = np.where(np.less_equal.outer(own, rival), PROVEN, HOPELESS)
        claims.within[pairs] = np.where(np.less_equal.outer(own, loose), PROVEN, HOPELESS)

    def intervals(self) -> Doubles:
        """The low and the high end for each candidate, in the criterion's own terms."""
        ends = np.column_stack(self._bounds.intervals(self._levels, self._ends(), self._caution_of_intervals))
        for candidate in np.flatnonzero(self._is_known()).tolist():
            means = self._means_of(candidate)
            ends[candidate] = np.nan if means is None else list(map(nearest_double, means))
        return np.sort(self._criterion.sign * ends, axis=1)

    def estimates(self) -> Doubles:
        """A mean that is known is the nearest double to the exact one."""
        estimates = self.sample.estimates()
        for candidate in np.flatnonzero(self._is_known()).tolist():
            means = self._means_of(candidate)
            if means is not None and means[0] == means[1]:
                estimates[candidate] = self._criterion.sign * nearest_double(means[0])
        return estimates

    def largest_unseen(self) -> Doubles:
        """Off a scale, how large the results that a candidate has not run are allowed to be. Otherwise NaN."""
        lowest, highest = self._bounds.unseen_ends()
        largest = highest if self._criterion.sign > 0 else -lowest
        return np.where(self._is_known() | (self.sample.scale is not None), np.nan, largest)
