"""A generation, from its candidates and what the generation before left behind."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np

from paretoq_engine.exact.columns import Ints
from paretoq_engine.exact.numbers import as_cell
from paretoq_engine.exact.tables import Table, stacked
from paretoq_engine.frontiers.archive import updated_archive
from paretoq_engine.frontiers.candidates import Candidates, StoredCandidate
from paretoq_engine.frontiers.ranking import Ranking
from paretoq_engine.frontiers.settings import FrontierSettings
from paretoq_engine.frontiers.trim import trimmed_rows
from paretoq_engine.measures.boxes import Boxes
from paretoq_engine.measures.crowding import Crowding, spelled
from paretoq_engine.measures.epsilon import thinned, tolerances
from paretoq_engine.measures.fitness import FitnessScale
from paretoq_engine.solvers.context import SolverContext
from paretoq_engine.solvers.dominance.fronts import front_ranks, on_front
from paretoq_engine.solvers.dominance.points import Points, points_of
from paretoq_specs.cells import Cell
from paretoq_specs.frontier_models import Generation, volumes_overlap

# A change this small is the rounding of the sum, not a gain.
_NOISE = 1e-13


@dataclass(frozen=True)
class ComputedSolution:
    id: str
    values: dict[str, Cell]
    normalized: dict[str, float]
    fitness: float
    crowding: float | str
    contribution: float | None
    metadata: dict[str, Any]


@dataclass(frozen=True)
class Figures:
    """What a generation says of its candidates. Its job adds its number, its time and what set it off."""

    candidate_count: int
    front_size: int
    solutions: list[ComputedSolution]
    trimmed: list[str]
    entered: list[str]
    left: list[str]
    reference: dict[str, Cell] | None
    outside_reference: list[str]
    hypervolume: float
    interval: list[float] | None
    improvement: float | None
    stalled_for: int
    gain_outside_reference: bool


@dataclass(frozen=True)
class Past:
    """`leaders` are the first fronts of the generation before."""

    generation: Generation | None
    pinned: dict[str, Cell] | None
    archive: list[StoredCandidate]
    leaders: Candidates | None = None


@dataclass(frozen=True)
class Computed:
    figures: Figures
    archive: list[StoredCandidate]
    ranking: Ranking


@dataclass(frozen=True)
class _Measured:
    """What needs a reference point. `kept`, `trimmed` and `outside` are rows."""

    volume: float = 0.0
    interval: list[float] | None = None
    solutions: list[ComputedSolution] = field(default_factory=list)
    kept: Ints = field(default_factory=lambda: np.zeros(0, int))
    trimmed: Ints = field(default_factory=lambda: np.zeros(0, int))
    outside: Ints = field(default_factory=lambda: np.zeros(0, int))


def compute(settings: FrontierSettings, candidates: Candidates, past: Past, context: SolverContext) -> Computed:
    """The candidates must be in order of id."""
    table = candidates.table
    points = points_of(table.costs(), context)
    ranks = front_ranks(table.costs(), context.part(0, 0.2))
    crowding = Crowding(table, points, ranks[points.first_row])
    ranking = Ranking(candidates, ranks, spelled(crowding.distances))
    front = np.flatnonzero(ranks == 1)

    bounds = table.bounds()
    wanted = settings.reference_with(past.pinned)
    wanted.check_volume_fits(bounds)
    reference = wanted.point(bounds)
    pinned = dict(zip(settings.names, map(as_cell, reference), strict=True)) if reference else None
    measured = _measure(settings, ranking, points, reference, context) if candidates and reference else _Measured()

    improvement, stalled_for = _trend(measured.volume, measured.interval, pinned, past.generation)
    gain_outside = _has_advanced(table.take(np.intersect1d(front, measured.outside)), past.leaders)
    if gain_outside:  # which the volume cannot see
        improvement = improvement or None
        stalled_for = 0

    before = {solution.id for solution in past.generation.solutions} if past.generation else set()
    now = {solution.id for solution in measured.solutions}
    figures = Figures(
        candidate_count=len(candidates),
        front_size=len(front),
        solutions=measured.solutions,
        trimmed=[candidates.ids[row] for row in measured.trimmed.tolist()],
        entered=sorted(now - before),
        left=sorted(before - now),
        reference=pinned,
        outside_reference=[candidates.ids[row] for row in measured.outside.tolist()],
        hypervolume=measured.volume,
        interval=measured.interval,
        improvement=improvement,
        stalled_for=stalled_for,
        gain_outside_reference=gain_outside,
    )
    archive = updated_archive(past.archive, [candidates[row] for row in measured.kept.tolist()], settings)
    return Computed(figures, archive, ranking)


def _measure(
    settings: FrontierSettings, ranking: Ranking, points: Points, reference: list[Fraction], context: SolverContext
) -> _Measured:
    table = ranking.candidates.table
    is_on_front = ranking.ranks == 1
    boxes = Boxes(table.take(np.flatnonzero(is_on_front)), reference)
    interval = None
    if settings.estimate:
        volume, *interval = boxes.estimate(0, settings.relative_error, context.part(0.2, 0.4))
    else:
        volume = boxes.volume(context.part(0.2, 0.4))

    is_kept = is_on_front
    if settings.epsilon is not None:
        is_kept = thinned(table, points, is_on_front, tolerances(table, settings.epsilon), context.part(0.4, 0.5))
    kept = np.flatnonzero(is_kept)
    trimmed = kept[trimmed_rows(table.take(kept), settings, reference, context.part(0.5, 0.8))]
    kept = np.setdiff1d(kept, trimmed)

    solutions = _solutions(settings, table, ranking, kept, reference, context.part(0.8, 1))
    return _Measured(volume, interval, solutions, kept, trimmed, Boxes(table, reference).outside)


def _solutions(
    settings: FrontierSettings,
    table: Table,
    ranking: Ranking,
    kept: Ints,
    reference: list[Fraction],
    context: SolverContext,
) -> list[ComputedSolution]:
    scale = FitnessScale(table.signs, table.bounds(), settings.weights)
    shares: list[float | None] = [None] * len(kept)
    if not settings.estimate:
        # Removing one leader can only bring back rows of the second front, so the others change no contribution.
        near = np.flatnonzero(ranking.ranks <= 2)
        shares = Boxes(table.take(near), reference).contributions(context)[np.searchsorted(near, kept)].tolist()
    own = table.take(kept)
    points = points_of(own.costs(), context)
    crowding = spelled(Crowding(own, points, np.ones(len(points), np.int32)).distances)
    solutions = []
    for row, distance, share in zip(kept.tolist(), crowding, shares, strict=True):
        each = ranking.candidates[row]
        shown = scale.shown(settings.names, table.row(row))
        solutions.append(ComputedSolution(each["id"], each["values"], *shown, distance, share, each["metadata"]))
    return sorted(solutions, key=lambda solution: -solution.fitness)


def _has_advanced(rows: Table, leaders: Candidates | None) -> bool:
    """Whether any of these rows is neither equalled nor beaten by one of the leaders."""
    if not leaders or not len(rows):
        return False
    both = stacked([leaders.table, rows]).costs()
    points = list(zip(*(column.tolist() for column in both), strict=True))
    known = set(points[: len(leaders)])
    return any(points[row] not in known for row in np.flatnonzero(on_front(both, SolverContext())).tolist())


def _trend(
    volume: float, interval: list[float] | None, reference: object, previous: Generation | None
) -> tuple[float | None, int]:
    """The improvement, and the generations in a row without one."""
    if previous is None or previous.reference != reference:
        return None, 0
    gain = volume - previous.hypervolume
    if abs(gain) <= _NOISE * volume:
        gain = 0.0
    if volumes_overlap(volume, interval, previous):
        return None, previous.stalled_for + 1
    improvement = min(gain / previous.hypervolume, 1e300) if previous.hypervolume else None
    return improvement, 0 if gain > 0 else previous.stalled_for + 1
