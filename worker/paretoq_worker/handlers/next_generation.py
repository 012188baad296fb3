"""What a recomputation reads of its frontier, and the generation that it makes of that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Connection

from paretoq_engine.frontiers.candidates import Candidates, StoredCandidate
from paretoq_engine.frontiers.changes import PreviousGeneration, Values
from paretoq_engine.frontiers.findings import findings_of
from paretoq_engine.frontiers.generation import Past, compute
from paretoq_engine.frontiers.ranking import Ranking
from paretoq_engine.frontiers.settings import FrontierSettings
from paretoq_engine.frontiers.watch.night import Night
from paretoq_engine.frontiers.watch.state import WatchState
from paretoq_engine.solvers.context import SolverContext
from paretoq_frontiers import candidates, generations, history, watches
from paretoq_frontiers.rankings import StoredRanking
from paretoq_frontiers.records import FrontierRecord
from paretoq_runtime.settings import load_settings
from paretoq_specs import jsontext
from paretoq_specs.frontier_models import Generation
from paretoq_specs.times import milliseconds_of, stamp
from paretoq_stores import Stores
from paretoq_stores.owners import has_several_owners
from paretoq_tables.for_frontiers.files import kept_units, solutions_of
from paretoq_worker.handlers.event_texts import messages_of
from paretoq_worker.handlers.source import Sourced, read_source
from paretoq_worker.handlers.source_folder import folder_of

_DAY_MS = 86_400_000
_LINES_SHOWN = 100


@dataclass(frozen=True)
class FrontierInputs:
    """`leaders` are the first two fronts of the generation before, from the first."""

    frontier: FrontierRecord
    settings: FrontierSettings
    now_ms: int
    stored: list[Candidates]
    archive: list[StoredCandidate]
    previous: Generation | None
    leaders: Candidates
    watch_state: WatchState


@dataclass(frozen=True)
class NextGeneration:
    """`archive` is JSON, `units` are those of the source's files, and `messages` are for webhooks, by type of event."""

    document: dict[str, Any]
    ranking: Ranking
    archive: bytes
    carry: dict[str, Any]
    watch_state: WatchState
    units: Mapping[str, str]
    messages: Mapping[str, bytes]


def read_inputs(connection: Connection, frontier: FrontierRecord, now_ms: int) -> FrontierInputs:
    settings = FrontierSettings(frontier.settings)
    ranking = StoredRanking(connection, frontier)
    ranks = ranking.ranks
    leaders = [
        Candidates.of_lines(lines, settings)
        for rank in (1, 2)
        for lines in ranking.ranked_lines(np.flatnonzero(ranks == rank))
    ]
    latest = jsontext.loads(generations.latest(connection, frontier))
    return FrontierInputs(
        frontier=frontier,
        settings=settings,
        now_ms=now_ms,
        stored=[Candidates.of_lines(lines, settings) for lines in candidates.lines(connection, frontier)],
        archive=jsontext.loads(ranking.archive()),
        previous=Generation(**latest) if latest else None,
        leaders=Candidates.joined(leaders, settings),
        watch_state=watches.read(connection, frontier),
    )


class Current(NamedTuple):
    """The candidates that count now, the ids that are too old, and what the source gave."""

    candidates: Candidates
    aged_out: set[str]
    sourced: Sourced


def current_candidates(inputs: FrontierInputs, stores: Stores) -> Current:
    sourced = _sourced(inputs, stores) if inputs.settings.source else Sourced()
    current, aged_out = _current([*inputs.stored, *sourced.candidates], inputs.settings, inputs.now_ms)
    return Current(sourced.marked(current), aged_out, sourced)


def next_generation(inputs: FrontierInputs, trigger: str, stores: Stores, context: SolverContext) -> NextGeneration:
    frontier = inputs.frontier
    settings = inputs.settings
    current, aged_out, sourced = current_candidates(inputs, stores)
    past = Past(inputs.previous, frontier.pinned_reference, inputs.archive, inputs.leaders)
    computed = compute(settings, current.without_cases(), past, context.part(0, 0.9))
    night = Night(
        settings=settings,
        now=stamp(inputs.now_ms),
        candidates=current,
        ranking=computed.ranking,
        verdicts=None,
        aged_out=aged_out,
        previous=inputs.previous,
        before=_before(inputs, stores),
        context=context.part(0.9, 1),
    )
    findings = findings_of(night, [each.id for each in computed.figures.solutions], inputs.watch_state)
    warnings = [*sourced.warnings, *sourced.gone(frontier.carry.get("files", [])), *findings.fields["warnings"]]
    document = {
        "generation": frontier.latest_generation + 1,
        "created_at": night.now,
        "trigger": trigger,
        **vars(computed.figures),
        **findings.fields,
        "skipped": sourced.skipped[:_LINES_SHOWN],
        "warnings": warnings[-_LINES_SHOWN:],
    }
    tasks = sorted(sourced.tasks) or frontier.carry.get("tasks")
    carry = {"reference": computed.figures.reference, "files": sourced.files, "tasks": tasks}
    return NextGeneration(
        document=document,
        ranking=computed.ranking,
        archive=jsontext.dumps(computed.archive),
        carry={name: value for name, value in carry.items() if value},
        watch_state=inputs.watch_state,
        units=sourced.units,
        messages=messages_of(frontier.name, document, findings.alerts),
    )


def _sourced(inputs: FrontierInputs, stores: Stores) -> Sourced:
    settings = load_settings()
    folder = folder_of(inputs.frontier.owner, settings, has_several_owners(stores, settings))
    solutions = solutions_of(inputs.settings, inputs.frontier.candidate_count, inputs.previous)
    units = kept_units(inputs.settings, solutions)
    # Those of the source's last files or, before it had any, those of the files that were added.
    earlier_tasks = inputs.frontier.carry.get("tasks") or (inputs.settings.reading or {}).get("tasks", [])
    return read_source(folder, inputs.settings, settings, inputs.stored, units, earlier_tasks)


def _before(inputs: FrontierInputs, stores: Stores) -> PreviousGeneration:
    def values_of(ids: Sequence[str]) -> Mapping[str, Values]:
        """A generation's history can only go once there is a later one, and then this one is not stored."""
        if not ids or not inputs.leaders:  # there are none after a change of criteria
            return {}
        with stores.reading() as connection:
            return history.latest_values(connection, inputs.frontier, ids)

    solutions = inputs.previous.solutions if inputs.previous else []
    return PreviousGeneration({each.id: each.values for each in solutions}, inputs.leaders, values_of)


def _current(parts: list[Candidates], settings: FrontierSettings, now_ms: int) -> tuple[Candidates, set[str]]:
    """The last of each id that is young enough, in order of id, and the ids that were too old."""
    aged_out: set[str] = set()
    if settings.max_age_days:
        aged_out = {id for part in parts for id in part.ids}
        parts = [_since(part, now_ms - settings.max_age_days * _DAY_MS) for part in parts]
        aged_out.difference_update(*(part.ids for part in parts))
    joined = Candidates.joined(parts, settings)
    if not joined.is_in_order():
        joined = joined.take(joined.rows_by_id())
    return joined, aged_out


def _since(part: Candidates, oldest_ms: float) -> Candidates:
    times = (datetime.fromisoformat(part[row]["measured_at"]) for row in range(len(part)))
    return part.take([row for row, time in enumerate(times) if milliseconds_of(time) >= oldest_ms])
