"""One generation beside the one before, as the watch looks at them."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from paretoq_engine.frontiers.candidates import Candidates, StoredCandidate
from paretoq_engine.frontiers.changes import PreviousGeneration
from paretoq_engine.frontiers.ranking import Ranking
from paretoq_engine.frontiers.settings import FrontierSettings
from paretoq_engine.frontiers.watch.state import Intervals, Measurement
from paretoq_engine.frontiers.watch.thresholds import NoiseThresholds
from paretoq_engine.solvers.context import SolverContext
from paretoq_specs.frontier_models import CandidateVerdict, Generation


@dataclass(frozen=True)
class Night:
    """`candidates` still have their cases. `verdicts` is by id, and None where the frontier is not judged."""

    settings: FrontierSettings
    now: str
    candidates: Candidates
    ranking: Ranking
    verdicts: Mapping[str, Mapping[str, Any]] | None
    aged_out: Collection[str]
    previous: Generation | None
    before: PreviousGeneration
    context: SolverContext

    @cached_property
    def thresholds(self) -> NoiseThresholds:
        return NoiseThresholds(self.settings)

    def candidate(self, id: str) -> StoredCandidate | None:
        row = self.candidates.row_of(id)
        return None if row is None else self.candidates[row]

    def verdict(self, id: str) -> str | None:
        return (self.verdicts or {}).get(id, {}).get("verdict")

    def intervals_now(self, id: str) -> Intervals | None:
        return (self.verdicts or {}).get(id, {}).get("intervals")

    def intervals_before(self, id: str) -> Intervals | None:
        verdict = self._verdicts_before.get(id)
        return verdict.intervals if verdict else None

    def measurement_now(self, id: str) -> Measurement | None:
        ranked = self.ranking.candidates
        row = ranked.row_of(id)
        if row is None:
            return None
        return Measurement(values=ranked[row]["values"], intervals=self.intervals_now(id), verdict=self.verdict(id))

    def measurements_before(self, ids: Iterable[str]) -> dict[str, Measurement]:
        """For those that the generation before had."""
        wanted = set(ids)
        solutions = self.before.solutions
        values = {id: solutions[id] for id in wanted if id in solutions}
        values |= self.before.values_of(sorted(wanted - values.keys()))
        measurements = {}
        for id, own in values.items():
            judged = self._verdicts_before.get(id)
            verdict = judged.verdict if judged else None
            if own.keys() == set(self.settings.names):  # or the criteria have changed since
                measurements[id] = Measurement(values=own, intervals=self.intervals_before(id), verdict=verdict)
        return measurements

    def has_moved(self, id: str, measurements: Mapping[str, Measurement]) -> bool:
        """Whether it has come, gone, or moved by more than noise since these measurements."""
        now = self.measurement_now(id)
        return now is None or id not in measurements or self.thresholds.has_moved(measurements[id], now)

    def plainly_beats(self, rival: str, id: str, measurements: Mapping[str, Measurement]) -> bool:
        one = self.measurement_now(rival)
        other = self.measurement_now(id)
        if one is None or other is None or not {rival, id} <= measurements.keys():
            return False
        return self.thresholds.plainly_beats(one, other, (measurements[rival], measurements[id]))

    def is_as_last_judged(self) -> bool:
        """Whether tonight's candidates are those that the generation before judged, with the same values."""
        if self.previous is None or self.previous.candidate_count != len(self.candidates):
            return False
        measurements = self.measurements_before(self._verdicts_before)
        tonight = {id: self.measurement_now(id) for id in self._verdicts_before}
        return all(
            measurement and id in measurements and measurement.values == measurements[id].values
            for id, measurement in tonight.items()
        )

    @cached_property
    def _verdicts_before(self) -> dict[str, CandidateVerdict]:
        return {each.id: each for each in self.previous.verdicts} if self.previous else {}
