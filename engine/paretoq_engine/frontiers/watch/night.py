"""One generation beside the one before, as the watch looks at them."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from paretoq_engine.frontiers.candidates import Candidates, StoredCandidate
from paretoq_engine.frontiers.changes import Before
from paretoq_engine.frontiers.settings import FrontierSettings
from paretoq_engine.frontiers.standing import Standing
from paretoq_engine.frontiers.watch.memory import Intervals, Mark
from paretoq_engine.frontiers.watch.yardstick import Yardstick
from paretoq_engine.solvers.effort import Effort
from paretoq_specs.frontier_models import CandidateVerdict, Generation


@dataclass(frozen=True)
class Night:
    """`candidates` still have their cases. `verdicts` is by id, and None where the frontier is not judged."""

    settings: FrontierSettings
    now: str
    candidates: Candidates
    standing: Standing
    verdicts: Mapping[str, Mapping[str, Any]] | None
    aged_out: Collection[str]
    previous: Generation | None
    before: Before
    effort: Effort

    @cached_property
    def yardstick(self) -> Yardstick:
        return Yardstick(self.settings)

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

    def mark_now(self, id: str) -> Mark | None:
        ranked = self.standing.candidates
        row = ranked.row_of(id)
        if row is None:
            return None
        return Mark(values=ranked[row]["values"], intervals=self.intervals_now(id), verdict=self.verdict(id))

    def marks_before(self, ids: Iterable[str]) -> dict[str, Mark]:
        """For those that the generation before had."""
        wanted = set(ids)
        solutions = self.before.solutions
        values = {id: solutions[id] for id in wanted if id in solutions}
        values |= self.before.values_of(sorted(wanted - values.keys()))
        marks = {}
        for id, own in values.items():
            judged = self._verdicts_before.get(id)
            verdict = judged.verdict if judged else None
            if own.keys() == set(self.settings.names):  # or the criteria have changed since
                marks[id] = Mark(values=own, intervals=self.intervals_before(id), verdict=verdict)
        return marks

    def has_moved(self, id: str, marks: Mapping[str, Mark]) -> bool:
        """Whether it has come, gone, or moved by more than noise since these marks were taken."""
        now = self.mark_now(id)
        return now is None or id not in marks or self.yardstick.has_moved(marks[id], now)

    def plainly_beats(self, rival: str, id: str, marks: Mapping[str, Mark]) -> bool:
        one = self.mark_now(rival)
        other = self.mark_now(id)
        if one is None or other is None or not {rival, id} <= marks.keys():
            return False
        return self.yardstick.plainly_beats(one, other, (marks[rival], marks[id]))

    def is_as_last_judged(self) -> bool:
        """Whether tonight's candidates are those that the generation before judged, with the same values."""
        if self.previous is None or self.previous.candidate_count != len(self.candidates):
            return False
        marks = self.marks_before(self._verdicts_before)
        tonight = {id: self.mark_now(id) for id in self._verdicts_before}
        return all(mark and id in marks and mark.values == marks[id].values for id, mark in tonight.items())

    @cached_property
    def _verdicts_before(self) -> dict[str, CandidateVerdict]:
        return {each.id: each for each in self.previous.verdicts} if self.previous else {}
