"""Which candidates are beaten beyond noise, from their stored results by case."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from paretoq_engine.exact.aggregates import codes_of
from paretoq_engine.exact.columns import Ints
from paretoq_engine.exact.meanings import scale_of
from paretoq_engine.frontiers.candidates import Candidates
from paretoq_engine.frontiers.cases import Cases, aggregate_of, labels_of, present, row_count
from paretoq_engine.frontiers.settings import FrontierSettings
from paretoq_engine.measures.confidence import MOST_CANDIDATES, MOST_PAIRED, Evidence
from paretoq_engine.measures.criteria import Epsilon
from paretoq_engine.measures.dominance import compared
from paretoq_engine.measures.gaps import missing_results
from paretoq_engine.measures.trials import Design, Measured, uneven_cases_warnings
from paretoq_engine.solvers.context import SolverContext
from paretoq_specs.errors import quote
from paretoq_specs.limits import ACCEPTED


@dataclass(frozen=True)
class Judgement:
    """`verdicts` is by id. `shipped_rivals` are the rows that surely beat the shipped candidate."""

    verdicts: dict[str, dict[str, Any]] = field(default_factory=dict)
    shipped_rivals: list[int] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def judged(
    settings: FrontierSettings, candidates: Candidates, ranks: Ints, risk: float, context: SolverContext
) -> Judgement:
    cases = _comparable(settings, candidates, ranks)
    warnings = [*_left_out(candidates, cases), *_gaps(candidates, cases)]
    if not cases:
        return Judgement(warnings=warnings)

    # The evidence numbers the candidates by their place in this list, where the shipped one comes first.
    rows = list(cases)
    is_missing_settled = settings.source is not None and "missing" in settings.source.reading
    criteria = measured_criteria(settings, list(cases.values()), allow_for_gaps=not is_missing_settled)
    evidence = Evidence(criteria, settings.epsilon or [Epsilon()] * len(criteria), risk, context)
    design = _design(list(cases.values()))
    counts = design.distinct(design.cases).tolist()
    intervals = evidence.intervals()

    shipped = candidates.row_of(settings.shipped or "")
    shipped_rivals = {rows[at] for at in evidence.surely_beating(0)} if rows[0] == shipped else set()
    costs = candidates.table.costs()
    unjudged = np.setdiff1d(np.arange(len(candidates)), rows)

    def is_dominated_by_unjudged(row: int) -> bool:
        better, worse = compared(costs, unjudged, row)
        return bool((better & ~worse).any())

    verdicts = {}
    for at, verdict in enumerate(evidence.verdicts(forecast=False)):
        row = rows[at]
        rivals = shipped_rivals if row == shipped else set()
        if verdict.is_decided and verdict.beaten:
            rivals.add(rows[verdict.rival])
        rival = min(rivals, key=lambda each: (ranks[each], each), default=None)
        if rival is not None:
            word = "beaten"
        elif verdict.is_decided and (ranks[row] == 1 or not is_dominated_by_unjudged(row)):
            word = "on_front"
        else:
            word = "undecided"
        verdicts[candidates.ids[row]] = {
            "id": candidates.ids[row],
            "verdict": word,
            "beaten_by": None if rival is None else candidates.ids[rival],
            "count": counts[at],
            "intervals": dict(zip(settings.names, intervals[at], strict=True)),
        }

    if not settings.source:  # whose reader has said so
        warnings += _unpaired(candidates, cases)
    warnings += uneven_cases_warnings(design, [candidates.ids[row] for row in rows])
    return Judgement(verdicts, sorted(shipped_rivals), warnings)


def _unpaired(candidates: Candidates, cases: dict[int, Cases]) -> Iterator[str]:
    ids = [candidates.ids[row] for row in cases if "ids" not in cases[row]]
    if ids and len(cases) > 1:
        yield (
            f"the cases of {len(ids):,} of {len(cases):,} candidates, such as {quote(ids[0])}, have no ids "
            "and are taken as independent; verdicts are sharper where they are paired"
        )


def measured_criteria(settings: FrontierSettings, all_cases: list[Cases], allow_for_gaps: bool) -> list[Measured]:
    """Candidates are numbered as in `all_cases`, and must all be reduced in the same way."""
    design = _design(all_cases)
    criteria = []
    for name, sign in zip(settings.names, settings.criteria.signs, strict=True):
        kept, column = present([cell for each in all_cases for cell in each["results"][name]], ACCEPTED)
        gaps = missing_results(design, kept, np.arange(len(design.owners))) if allow_for_gaps else None
        how = aggregate_of(all_cases[0], name)
        criteria.append(Measured(column, design.take(kept), sign, how, scale_of(name, sign, column.doubles), gaps=gaps))
    return criteria


def _comparable(settings: FrontierSettings, candidates: Candidates, ranks: Ints) -> dict[int, Cases]:
    """By row: the shipped candidate and then the best ranked, as many as can be judged, all reduced in the same way."""
    found = {row: candidate["cases"] for row, candidate in candidates.having("cases")}
    rows = sorted(found, key=lambda row: (candidates.ids[row] != settings.shipped, ranks[row]))
    ways = {row: [aggregate_of(found[row], name) for name in settings.names] for row in rows}
    kept: dict[int, Cases] = {}
    labels: set[Hashable] = set()
    for row in [row for row in rows if ways[row] == ways[rows[0]]][:MOST_CANDIDATES]:
        labels.update(labels_of(found[row]) or ())
        if (len(kept) + 1) * len(labels) > MOST_PAIRED:
            break
        kept[row] = found[row]
    return kept


def _left_out(candidates: Candidates, cases: dict[int, Cases]) -> Iterator[str]:
    count = len(candidates) - len(cases)
    if count:
        first = next(id for row, id in enumerate(candidates.ids) if row not in cases)
        yield (
            f"{count:,} of {len(candidates):,} candidates, such as {quote(first)}, have no verdict and are never said "
            f"to beat another; give up to {MOST_CANDIDATES} their results by case, with the same aggregates"
        )


def _gaps(candidates: Candidates, cases: dict[int, Cases]) -> Iterator[str]:
    gaps = [
        (cells.count(None) / len(cells), cells.count(None), row, name)
        for row, each in cases.items()
        for name, cells in each["results"].items()
        if None in cells
    ]
    if not gaps:
        return
    _, missing, row, name = max(gaps)
    others = len({other for _, _, other, _ in gaps}) - 1
    yield (
        f"{quote(candidates.ids[row])} has no {quote(name)} in {missing:,} of its {row_count(cases[row]):,} rows, "
        "and is measured on the rest" + (f"; other candidates with gaps: {others:,}" if others else "")
    )


def _with_known_clusters(all_cases: list[Cases]) -> list[Cases]:
    """A candidate that names no clusters takes those that the others give its cases, so that it is still paired."""
    known = {label for cases in all_cases if "clusters" in cases for label in labels_of(cases) or ()}
    cluster_of = {id: str(cluster) for cluster, id in known}
    if not known or len(cluster_of) < len(known):  # the ids start anew in each cluster
        return all_cases

    def completed(cases: Cases) -> Cases:
        if "clusters" in cases or "ids" not in cases:
            return cases
        return {**cases, "clusters": [cluster_of.get(str(id), f"case {id}") for id in cases["ids"]]}

    return list(map(completed, all_cases))


def _design(all_cases: list[Cases]) -> Design:
    """A row with no id is a case of its own, and a case with no cluster is a unit of its own."""
    all_cases = _with_known_clusters(all_cases)
    labels: list[Hashable] = []
    units: list[Hashable] = []
    for owner, cases in enumerate(all_cases):
        own: Sequence[Hashable] = labels_of(cases) or [(owner, row) for row in range(row_count(cases))]
        labels += own
        units += map(str, cases["clusters"]) if "clusters" in cases else own
    owners = np.repeat(np.arange(len(all_cases)), list(map(row_count, all_cases)))
    named = any("ids" in cases for cases in all_cases)
    return Design(owners, codes_of(labels)[0] if named else None, codes_of(units)[0])
