"""A generation's figures, from its candidates and what the generation before left behind."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from paretoq_specs.checks.submission import check_volume_fits
from paretoq_specs.criteria import epsilon_of, reach, weights_of
from paretoq_specs.frontiers.settings import Document, frontier_reference
from paretoq_specs.frontiers.standing import Standing, table_of
from paretoq_specs.numbers import as_cell
from paretoq_specs.settings import ACCEPTED
from paretoq_specs.tables import Table
from paretoq_worker.frontiers.archive import updated_archive
from paretoq_worker.frontiers.trim import trimmed_rows
from paretoq_worker.measures.boxes import Boxes
from paretoq_worker.measures.crowding import Crowding, spelled
from paretoq_worker.measures.epsilon import thinned, tolerances
from paretoq_worker.measures.fitness import Scale
from paretoq_worker.solvers.dominance import front_ranks
from paretoq_worker.solvers.effort import Effort, Ints
from paretoq_worker.solvers.points import points_of

# A change this small is the rounding of the sum, not a gain.
_NOISE = 1e-13


@dataclass(frozen=True)
class Past:
    generation: Document | None
    carry: Document
    archive: list[Document]


@dataclass(frozen=True)
class Computed:
    figures: Document
    carry: Document
    archive: list[Document]
    standing: Standing


def compute(settings: Document, candidates: list[Document], past: Past, effort: Effort) -> Computed:
    names, table = [criterion["name"] for criterion in settings["criteria"]], table_of(candidates, settings)
    points = points_of(table.costs(), effort)
    point_ranks = front_ranks(points, effort.part(0, 0.2))
    ranks = point_ranks[points.of_row]
    standing = Standing(candidates, ranks.tolist(), spelled(Crowding(table, points, point_ranks).distances))
    front = kept = np.flatnonzero(ranks == 1)

    reference = frontier_reference(settings, past.carry, table.bounds())
    volume, solutions, trimmed, outside = 0.0, list[Document](), np.zeros(0, int), np.zeros(0, int)
    if candidates and reference:
        check_volume_fits(reach(reference, table.signs, table.bounds()))
        volume, outside = (
            Boxes(table.take(front), reference).volume(effort.part(0.2, 0.4)),
            Boxes(table, reference).outside,
        )
        if (epsilon := epsilon_of(settings, ACCEPTED)) is not None:
            kept = np.flatnonzero(thinned(table, points, ranks == 1, tolerances(table, epsilon), effort.part(0.4, 0.5)))
        trimmed = kept[trimmed_rows(table.take(kept), settings, reference, effort.part(0.5, 0.8))]
        kept = np.setdiff1d(kept, trimmed)
        solutions = _solutions(settings, table, standing, kept, reference, effort.part(0.8, 1))

    pinned = reference and dict(zip(names, map(as_cell, reference), strict=True))
    before = {solution["id"] for solution in past.generation["solutions"]} if past.generation else set()
    now = {solution["id"] for solution in solutions}
    figures = {
        "candidate_count": len(candidates),
        "front_size": len(front),
        "solutions": solutions,
        "trimmed": [candidates[row]["id"] for row in trimmed.tolist()],
        "entered": sorted(now - before),
        "left": sorted(before - now),
        "reference": pinned,
        "outside_reference": [candidates[row]["id"] for row in outside.tolist()],
        "hypervolume": volume,
        **_trend(volume, pinned, past.generation),
    }
    archive = updated_archive(past.archive, [candidates[row] for row in kept.tolist()], settings)
    return Computed(figures, {"reference": pinned} if pinned else {}, archive, standing)


def _solutions(
    settings: Document, table: Table, standing: Standing, kept: Ints, reference: list[Fraction], effort: Effort
) -> list[Document]:
    names = [criterion["name"] for criterion in settings["criteria"]]
    scale = Scale(table.signs, table.bounds(), weights_of(settings.get("weights"), settings["criteria"], ACCEPTED))
    # Removing one leader can only bring back rows of the second front, so the others change no contribution.
    near = np.flatnonzero(np.array(standing.ranks) <= 2)
    shares = Boxes(table.take(near), reference).contributions(effort)[np.searchsorted(near, kept)]
    own = table.take(kept)
    points = points_of(own.costs(), effort)
    crowding = spelled(Crowding(own, points, np.ones(len(points), np.int32)).distances)
    solutions = [
        {
            "id": (candidate := standing.candidates[row])["id"],
            "values": candidate["values"],
            **scale.shown(names, table.row(row)),
            "crowding": distance,
            "contribution": share,
            "metadata": candidate["metadata"],
        }
        for row, distance, share in zip(kept.tolist(), crowding, shares.tolist(), strict=True)
    ]
    return sorted(solutions, key=lambda solution: -solution["fitness"])


def _trend(volume: float, reference: object, previous: Document | None) -> Document:
    if previous is None or previous["reference"] != reference:
        return {"improvement": None, "stalled_for": 0}
    gain = volume - previous["hypervolume"]
    gain = 0.0 if abs(gain) <= _NOISE * volume else gain
    return {
        "improvement": min(gain / previous["hypervolume"], 1e300) if previous["hypervolume"] else None,
        "stalled_for": 0 if gain > 0 else previous["stalled_for"] + 1,
    }
