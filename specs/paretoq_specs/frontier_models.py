"""What the frontier routes answer."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from paretoq_specs.cells import Cell
from paretoq_specs.models import Job, JobError, Status, Wire

Distance = float | Literal["Infinity"]
Missing = Literal["absent", "stale", "too_old"]


class Candidate(Wire):
    id: str
    values: dict[str, Cell]
    metadata: dict[str, Any]
    measured_at: datetime
    cases: dict[str, Any] | None = Field(None, description="Its results by case, if it was given so.")
    stale: str | None = Field(None, description="Why a newer evaluation gave no values.")


class RankedCandidate(Candidate):
    """`rank` and `crowding` are those of the latest generation, or null if the candidate was not in it."""

    rank: int | None
    crowding: Distance | None


class CandidateDetail(RankedCandidate):
    """The counts are of the whole lists, however few of their ids were asked for."""

    dominated_by: list[str]
    dominates: list[str]
    dominated_by_count: int | None = None
    dominates_count: int | None = None


class Ranked(Wire):
    id: str
    rank: int


class StandingCandidate(RankedCandidate):
    """With the values that were ranked. Each list goes by rank, and each count is of the whole list."""

    beaten_by: list[Ranked]
    beats: list[Ranked]
    beaten_by_count: int
    beats_count: int


class Solution(Wire):
    id: str
    values: dict[str, Cell]
    normalized: dict[str, float]
    fitness: float
    crowding: Distance
    contribution: float | None = Field(description="Null where the frontier's method is an estimate.")
    metadata: dict[str, Any]


class Change(Wire):
    """`by` is who beats it now, or who beat it before it was uncovered."""

    id: str
    change: Literal["entered", "left"]
    reason: str = Field(description="new, improved, uncovered, beaten, worsened, removed, aged_out, trimmed or unknown")
    by: str | None = None
    old: dict[str, Cell] | None = None
    new: dict[str, Cell] | None = None
    was_trimmed: bool = Field(default=False, description="It entered the solutions, but was on the front already.")
    beyond_noise: bool | None = Field(default=None, description="False if it may be noise. Null if not judged.")


class Rival(Wire):
    id: str
    on_front: bool
    differences: dict[str, Cell] = Field(description="Its values less those of the shipped candidate.")


class Regression(Wire):
    """The shipped candidate's value when it was shipped, and now. With cases, both are over those that both ran."""

    criterion: str
    old: Cell
    new: Cell


class Shipped(Wire):
    id: str
    status: Literal["on_front", "beaten", "undecided", "absent"]
    on_front: bool | None = Field(description="Null while undecided.")
    values: dict[str, Cell] | None
    beaten_by: list[Rival] = Field(description="Up to 20, front members first.")
    beaten_by_count: int
    shipped_at: datetime | None = Field(None, description="When the values were taken that it is compared with.")
    regressions: list[Regression] = Field(default_factory=list)
    missing: Missing | None = None

    @property
    def troubles(self) -> list[str]:
        found = {"missing": self.missing, "regressed": self.regressions, "beaten": self.status == "beaten"}
        return [trouble for trouble, is_so in found.items() if is_so]


class CandidateVerdict(Wire):
    id: str
    verdict: Literal["on_front", "beaten", "undecided"]
    beaten_by: str | None
    count: int
    intervals: dict[str, list[float | None]]


class Stale(Wire):
    id: str
    measured_at: datetime
    reason: str


class _GenerationFigures(Wire):
    generation: int
    created_at: datetime
    trigger: Literal["manual", "schedule"]
    candidate_count: int
    front_size: int
    reference: dict[str, Cell] | None
    hypervolume: float
    interval: list[float] | None = Field(None, min_length=2, max_length=2, description="An estimate's 95% interval.")
    improvement: float | None
    stalled_for: int
    gain_outside_reference: bool = Field(False, description="The front advanced where the volume does not reach.")
    others_entered: int = Field(0, description="How many entered the front, and are not solutions.")
    others_left: int = Field(0, description="How many left the front, and were not solutions.")
    shipped: Shipped | None = None
    confidence: float | None = None
    risk: float | None = Field(None, description="The part of 1 - confidence that this generation's verdicts take.")


class Generation(_GenerationFigures):
    solutions: list[Solution]
    trimmed: list[str]
    entered: list[str]
    left: list[str]
    outside_reference: list[str]
    skipped: list[str]
    warnings: list[str]
    changes: list[Change]
    other_changes: list[Change] = Field([], description="Of those that are no solutions: up to 200 each way.")
    verdicts: list[CandidateVerdict]
    stale: list[Stale]


class GenerationDiff(Wire):
    """Each change is that of its `generation`. `moved` has `id`, `old` and `new` for each of the later one's solutions
    whose values differ from those in the earlier one, or from those that it entered with."""

    old: int
    new: int
    changes: list[Change]
    moved: list[dict[str, Any]]
    hypervolumes: tuple[float, float]
    improvement: float | None
    shipped: tuple[Shipped | None, Shipped | None]


class GenerationSummary(_GenerationFigures):
    solutions_count: int
    trimmed_count: int
    entered_count: int
    left_count: int


class GenerationPage(Wire):
    generations: list[Generation | GenerationSummary]
    next_cursor: str | None


class Pruned(Wire):
    deleted: int = Field(description="How many generations went.")
    oldest_generation: int | None


class HistoryEntry(Wire):
    """A candidate as one generation ranked it."""

    generation: int
    created_at: datetime
    values: dict[str, Cell]
    rank: int
    intervals: dict[str, list[float | None]] | None = Field(None, description="If it was judged.")


class HistoryPage(Wire):
    history: list[HistoryEntry]
    next_cursor: str | None


class LastRun(Wire):
    job_id: str
    trigger: Literal["manual", "schedule"]
    status: Status
    created_at: datetime
    finished_at: datetime | None
    error: JobError | None


class _FrontierState(Wire):
    """The settings are further fields."""

    name: str
    criteria: list[dict[str, str]]
    candidate_count: int
    created_at: datetime
    next_run_at: datetime | None
    last_run: LastRun | None
    oldest_generation: int | None = Field(description="The lowest number that has not been pruned.")
    changed_since_generation: bool | None = Field(None, description="Of its stored candidates. Null where unknown.")


class Frontier(_FrontierState):
    latest: Generation | None


class FrontierSummary(_FrontierState):
    latest: GenerationSummary | None


class FrontierList(Wire):
    frontiers: list[FrontierSummary]


class CandidatesAdded(Wire):
    added: int
    replaced: int
    candidate_count: int
    job: Job | None


class CandidateList(Wire):
    candidates: list[Candidate]


class RankedList(Wire):
    """`total` counts the candidates before any thinning, or those that were found."""

    candidates: list[RankedCandidate]
    total: int


def volumes_overlap(volume: float, interval: list[float] | None, other: Generation) -> bool:
    """Whether estimates are too close to show which way the volume went."""
    low, high = interval or [volume] * 2
    other_low, other_high = other.interval or [other.hypervolume] * 2
    return volume != other.hypervolume and low <= other_high and other_low <= high
